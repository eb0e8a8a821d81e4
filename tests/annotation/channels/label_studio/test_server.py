"""Against a real Label Studio, started once, with Chromium where people would use a browser."""

import json
import socket

import httpx
import pytest
from label_studio_sdk.projects.client import ProjectsClient

import annotation
from annotation.channels.label_studio.accounts import BY_ANOTHER, EDITED_BY_ANOTHER
from annotation.channels.label_studio.client import TOKEN_VARIABLE
from annotation.channels.label_studio.rating_screens import NO_SCORE
from cli import sqg_data
from sqg_data import Dataset, SqgError
from tests.annotation.ratings.raters import make_inputs, make_study, read_lines, stored, write_lines
from tests.annotation.simulation import exported, progress_of
from tests.helpers import refusal, run


def links(handouts):
    return {handout.person: handout.place for handout in handouts}


def queue_of(link):
    return int(link.split("/")[-2])


def tasks_at(user, link):
    return user.api("GET", f"/api/tasks?project={queue_of(link)}&fields=all")["tasks"]


def choices(**ticked):
    return [
        {"from_name": name, "to_name": "story", "type": "choices", "value": {"choices": values}}
        for name, values in ticked.items()
    ]


def submit(user, task, **ticked):
    return user.api("POST", f"/api/tasks/{task['id']}/annotations", {"result": choices(**ticked)})


def test_all_five_steps_in_a_browser(host, users):
    for name, link in links(annotation.push(host, via="label-studio")).items():
        users[name].open(link)
        for passage in ("p0", "p1"):
            users[name].sees(f"What is {passage}.2?")
            users[name].sees('<script>alert("x")</script>')
            users[name].press("2", *(["1"] if (name, passage) == ("a3", "p1") else []), "0")
            users[name].submit()
    assert (annotation.pull(host).new, annotation.pull(host).new) == (18, 0)
    assert [dispute.item for dispute in annotation.measure_agreement(host).disputed] == ["p1:1"]

    for name, link in links(annotation.push(host)).items():
        user = users[name]
        user.open(link)
        user.sees("Q1. What is")
        user.waits_for_span()
        user.submit()
        user.sees("DELETED: Q2")
        user.waits_for_span()
        user.drag_over("reads dusty")
        user.type_in("rewrite", "What is on the label?")
        user.submit()
    assert annotation.pull(host).new == 4

    manager, link = users["manager"], links(annotation.audit(host, 1, via="label-studio").handouts)["manager"]
    tasks = tasks_at(manager, link)
    wrong = next(task for task in tasks if "p1.1" in task["data"]["turn"] and task["data"]["work"] == "Vote: delete")
    for task in tasks:
        if task != wrong:
            submit(manager, task, verdict=["accept"])
    manager.open(link)
    manager.sees("Vote: delete")
    manager.press("3")
    manager.type_in("feedback", "It is in the passage.")
    manager.submit()
    assert [batch.annotator for batch in annotation.audit(host).batches if batch.standing != "valid"] == ["a3"]

    decisions = exported(host)
    text = next(Dataset(host.with_name("exported")).passages("train")).passage
    assert text[decisions["p0.3"].start : decisions["p0.3"].end] == "reads dusty"
    assert text[decisions["p0.1"].start : decisions["p0.1"].end] == "thing0x1"
    assert decisions["p0.3"].question == "What is on the label?"
    assert (decisions["p1.2"].keep, decisions["p1.2"].decided_by) == (False, "vote:a1+a2")

    users["a3"].open(links(annotation.push(host))["a3"])
    users["a3"].sees("Do again: its batch failed the audit.")
    assert annotation.pull(host).new == 0


def test_an_import_that_timed_out_yet_landed_is_not_sent_twice(project, server, users, token, monkeypatch):
    real_import = ProjectsClient.import_tasks

    def landing_twice_but_late(self, **arguments):
        real_import(self, **arguments)
        real_import(self, **arguments | {"request": arguments["request"][:1]})
        raise httpx.ReadTimeout("late")

    with monkeypatch.context() as patch:
        patch.setattr(ProjectsClient, "import_tasks", landing_twice_but_late)
        assert "did not reply in time" in refusal(sqg_data, "project", "push", project, "--url", server.url)
    handouts = annotation.push(project, via="label-studio")
    assert [handout.new for handout in handouts] == [0, 20, 20]
    assert [len(tasks_at(users["a1"], handout.place)) for handout in handouts] == [4, 4, 4]
    assert links(annotation.push(project)) == links(handouts)


def test_work_by_another_account_is_flagged_and_asked_for_again(project, server, users, token):
    link = links(annotation.push(project, url=server.url))["a1"]
    sound, edited, usurped, _ = tasks_at(users["a1"], link)
    submit(users["a1"], sound, done=["read"])
    vote = submit(users["a1"], edited, done=["read"])
    users["a2"].api(
        "PATCH",
        f"/api/annotations/{vote['id']}",
        {"result": choices(done=["read"], delete=edited["data"]["tasks"].split())},
    )
    submit(users["a2"], usurped, done=["read"])
    pulled = annotation.pull(project)
    assert (pulled.new, pulled.set_aside) == (5, {EDITED_BY_ANOTHER: 5, BY_ANOTHER: 5})
    assert annotation.pull(project).set_aside == {}
    assert [handout.new for handout in annotation.push(project)] == [10, 0, 0]


def test_a_leavers_tasks_are_withdrawn_and_an_export_file_can_be_pulled(project, server, users, token, tmp_path):
    link = links(annotation.push(project, url=server.url))["a1"]
    submit(users["a1"], tasks_at(users["a1"], link)[0], done=["read"])
    annotation.leave(project, ["a1"])
    annotation.push(project)
    assert len(tasks_at(users["a1"], link)) == 1
    export = users["a1"].api("GET", f"/api/projects/{queue_of(link)}/export?exportType=JSON")
    (tmp_path / "export.json").write_text(json.dumps(export))
    assert (annotation.pull(project, [tmp_path / "export.json"]).new, annotation.pull(project).new) == (5, 0)
    assert progress_of(project, "a1").votes_done == 5


@pytest.mark.parametrize(
    ("rubric", "keys", "scores"),
    [
        ("chai-wan", ("1wdz8", "3qsc9"), ([1, 2, 3, 1, 2], [3, 1, 2, 3, 3])),
        ("fei", ("0yh", "5qf"), ([0, 5, 5], [5, 0, 3])),
    ],
)
def test_questions_are_rated_blind_in_a_browser(tmp_path, server, users, token, rubric, keys, scores):
    files, dataset = make_inputs(tmp_path, passages=1, turns=1, filler=' <script>alert("x")</script>')
    question = "<img src=x> did it cost $5 or $story?"
    for file in files:
        write_lines(file, [line | {"question": question} for line in read_lines(file)])
    (handout,) = annotation.create_ratings(
        tmp_path / "study", files, dataset, ["a1"], rubric=rubric, url=server.url
    ).handouts
    rater = users["a1"]
    sent = json.dumps([tasks_at(rater, handout.place), rater.api("GET", f"/api/projects/{queue_of(handout.place)}")])
    assert not [name for name in ("copier", "grapher", "jsonl") if name in sent]

    rater.open(handout.place)
    for series, pressed in enumerate(keys, 1):
        rater.sees(f"Passage 1, series {series}, question 1 of 1")
        rater.sees(question)
        rater.sees('<script>alert("x")</script>')
        rater.waits_for_span()
        rater.press(*pressed)
        rater.submit()
    assert (annotation.pull_ratings(tmp_path / "study").new, annotation.push_ratings(tmp_path / "study")) == (
        len("".join(keys)),
        [],
    )
    assert stored(tmp_path / "study", "SELECT score FROM ratings ORDER BY task, rating") == [
        (score,) for each in scores for score in each
    ]


def test_a_rating_by_another_account_or_without_a_score_is_asked_for_again(tmp_path, server, users, token):
    study, _ = make_study(tmp_path, make_inputs(tmp_path, passages=1), ["a1"], rubric="fei")
    (handout,) = annotation.push_ratings(study, url=server.url)
    sound, usurped, incomplete, _ = tasks_at(users["a1"], handout.place)
    scores = {"fluency": ["5"], "relevancy": ["4"], "answerability": ["0"]}
    submit(users["a1"], sound, **scores)
    submit(users["a2"], usurped, **scores)
    submit(users["a1"], incomplete, **scores | {"fluency": []})
    assert [(each.tasks, each.new) for _ in range(2) for each in annotation.push_ratings(study)] == [(3, 2), (3, 0)]
    for task in tasks_at(users["a1"], handout.place)[3:]:
        submit(users["a1"], task, **scores)
    report = json.loads(run(sqg_data, "ratings", "report", study, "--json").stdout)
    assert (report["unrated"], report["set_aside"]) == (0, {BY_ANOTHER: 3, NO_SCORE: 1})


def test_either_kind_of_token_works_and_none_is_written_down(project, server, users, token, monkeypatch):
    def allow_legacy(allowed):
        users["manager"].api(
            "POST", "/api/jwt/settings", {"api_tokens_enabled": True, "legacy_api_tokens_enabled": allowed}
        )

    said = [run(sqg_data, "project", "push", project, "--url", server.url).output]
    allow_legacy(False)
    try:
        said.append(refusal(sqg_data, "project", "pull", project))
        personal = users["manager"].api("POST", "/api/token/")["token"]
        monkeypatch.setenv(TOKEN_VARIABLE, personal)
        said.append(run(sqg_data, "project", "push", project).output)
    finally:
        allow_legacy(True)
    monkeypatch.setenv(TOKEN_VARIABLE, "0" * 40)
    assert "the token was refused (401)" in refusal(sqg_data, "project", "pull", project)
    assert "legacy tokens are switched off (401)" in said[1]
    written = [file.read_text("latin-1") for file in project.rglob("*") if file.is_file()]
    assert not any(secret in text for secret in (token, personal) for text in said + written)


def test_a_project_has_one_server_and_it_admits_only_the_invited(host, server, project):
    assert httpx.get(f"{server.url}/health", trust_env=False).json() == {"status": "UP"}
    with httpx.Client(base_url=server.url, trust_env=False) as visitor:
        visitor.get("/user/signup/")
        form = {"email": "x@example.com", "password": "uninvited-guest", "how_find_us": "Other"}
        assert (
            visitor.post("/user/signup/", data=form | {"csrfmiddlewaretoken": visitor.cookies["csrftoken"]}).status_code
            == 403
        )
    with pytest.raises(SqgError, match="is in use"), annotation.serve(project, port=httpx.URL(server.url).port):
        pass
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        with pytest.raises(SqgError, match="served already"), annotation.serve(host, port=unused.getsockname()[1]):
            pass
