"""Against a real Label Studio, started once, with Chromium where people would use a browser."""

import json
import os
import signal
import sqlite3
import subprocess
import sys
from collections import Counter, deque
from contextlib import closing
from datetime import timedelta
from pathlib import Path

import httpx
import pytest
from label_studio_sdk.projects.client import ProjectsClient

import annotation
from annotation.channels.label_studio import bookmarks, client
from annotation.channels.label_studio import server as servers
from annotation.channels.label_studio.accounts import BY_ANOTHER, EDITED_BY_ANOTHER
from annotation.channels.label_studio.client import TOKEN_VARIABLE
from annotation.channels.label_studio.rating_screens import NO_SCORE
from cli import sqg_data
from sqg_data import Dataset, SqgError
from tests.annotation.channels.label_studio.gateway import forward, free_port, gateway, tasks_in
from tests.annotation.channels.label_studio.people import BrowserUser
from tests.annotation.gold.crates import SECRET, add_crates
from tests.annotation.ratings.raters import make_inputs, make_study, read_lines, stored, write_lines
from tests.annotation.simulation import exported, progress_of, span_by_sheet, vote_by_sheet
from tests.helpers import make_dataset, make_passage, refusal, run

FILLER = "The village lay in a fold of the hills, and little had changed there for years. " * 60
GOATS = f"{FILLER}Biscuit opened the gate with his nose, and ate the red tulips by the post office. {FILLER}"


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


def open_tasks_at(user, link):
    return [task for task in tasks_at(user, link) if not task["annotations"]]


def exported_span(project):
    decision = exported(project, include_unaudited=True)["p.1"]
    return GOATS[decision.start : decision.end]


@pytest.fixture
def goats(tmp_path):
    """One turn of a long passage, which a1 has voted to keep."""
    dataset = make_dataset(tmp_path / "dataset", [make_passage(GOATS, [("What did he eat?", "red tulips")])])
    annotation.create_project(tmp_path / "project", dataset, ["a1"], votes=1)
    vote_by_sheet(tmp_path / "project")
    return tmp_path / "project"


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

    manager = users["manager"]
    manager.open(links(annotation.adjudicate(host, splits=True, via="label-studio").handouts)["manager"])
    manager.sees("Votes: 2 keep, 1 delete")
    manager.press("1")
    manager.submit()
    assert annotation.adjudicate(host, splits=True).ruled == 1

    for name, link in links(annotation.push(host)).items():
        user, passage = users[name], tasks_at(users[name], link)[0]["data"]["story"].split()[1]
        user.open(link)
        user.sees_marked(f"thing{passage}x1")
        user.submit()
        user.sees("DELETED: Q2")
        user.sees_marked(f"thing{passage}x3")
        user.drag_over("reads dusty")
        user.type_in("rewrite", "What is on the label?")
        user.submit()
    assert annotation.pull(host).new == 4

    link = links(annotation.audit(host, 1, via="label-studio").handouts)["manager"]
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
    users["a3"].sees("its batch failed the audit")
    assert annotation.pull(host).new == 0


def test_the_span_that_is_tinted_is_the_one_stored_after_more_drags_and_after_going_back(goats, server, users, token):
    user = users["a1"]
    user.open(links(annotation.push(goats, url=server.url))["a1"])
    user.sees("Q1. What did he eat?")
    user.sees_marked("red tulips")
    assert user.can_click_submit()
    user.drag_over("ate the red tulips by")
    user.sees_marked("ate the red tulips by")
    user.sees("To drag again, click the text")
    user.drag_over("the gate")  # counts as that click
    user.sees("Drag over words")
    user.sees_marked("ate the red tulips by")
    assert user.page.evaluate("getSelection().toString()") == ""
    user.drag_over("tulips by the post")
    user.sees_marked("tulips by the post")
    user.submit()
    assert (annotation.pull(goats).new, exported_span(goats)) == (1, "tulips by the post")

    user.go_back()
    user.sees_marked("tulips by the post")
    user.drag_over("his nose")
    user.sees_marked("his nose")
    user.submit()
    pulled = annotation.pull(goats)
    assert (pulled.changed, pulled.set_aside, exported_span(goats)) == (1, {}, "his nose")


def test_an_auditor_changes_a_fix_and_takes_it_back(goats, server, users, token):
    span_by_sheet(goats)
    manager, link = users["manager"], links(annotation.audit(goats, 1, url=server.url).handouts)["manager"]
    submit(manager, next(task for task in tasks_at(manager, link) if task["data"]["reversal"]), verdict=["accept"])
    manager.open(link)
    manager.sees_marked("red tulips")
    manager.press("2")
    manager.sees("Nothing is fixed yet")
    assert not manager.can_click_submit()
    manager.drag_over("the gate")
    manager.sees_marked("the gate")
    assert manager.can_click_submit()
    manager.submit()
    annotation.audit(goats)
    assert exported_span(goats) == "the gate"

    manager.go_back()
    manager.sees_marked("the gate")
    manager.drag_over("his nose")
    manager.sees_marked("his nose")
    manager.submit()
    annotation.audit(goats)
    assert exported_span(goats) == "his nose"

    manager.sees_marked("his nose")
    manager.press("1")
    manager.page.wait_for_function("document.querySelector('[name=accept]').checked")
    manager.sees_marked("red tulips")
    manager.submit()
    assert {batch.standing for batch in annotation.audit(goats).batches} == {"valid"}
    assert exported_span(goats) == "red tulips"


def test_a_dataset_is_certified_in_a_browser(tmp_path, server, users, token):
    dataset = make_dataset(tmp_path / "dataset", [make_passage(GOATS, [("What did he eat?", "red tulips")])])
    manager = users["manager"]
    manager.open(links(annotation.certify(dataset, url=server.url).handouts)["manager"])
    manager.sees_marked("red tulips")
    manager.press("2")
    manager.drag_over("the gate")
    manager.submit()
    result = annotation.certify(dataset)
    assert (result.judged, result.accuracy) == (1, 0)
    certified = annotation.export_project(result.project, tmp_path / "certified").dataset
    assert next(certified.passages("train")).turns[0].answer == "the gate"
    assert certified.manifest.certificate.fixed == 1


def test_an_answer_spoilt_in_an_update_stops_counting_and_comes_back_with_the_reason(goats, server, users, token):
    user, link = users["a1"], links(annotation.push(goats, url=server.url))["a1"]
    answer = submit(user, tasks_at(user, link)[0], flag=["no span fits"])
    assert annotation.pull(goats).new == 1
    user.api("PATCH", f"/api/annotations/{answer['id']}", {"result": []})
    assert annotation.pull(goats).set_aside == {"no span was marked": 1}
    assert [handout.new for _ in range(2) for handout in annotation.push(goats)] == [1, 0]
    (again,) = open_tasks_at(user, link)
    assert "no span was marked" in again["data"]["note"]


def test_a_push_keeps_a_draft_and_breaks_no_open_screen(project, server, users, token):
    pages = links(annotation.push(project, url=server.url))
    drafter, reader = users["a1"], users["a2"]
    for name, user in {"a1": drafter, "a2": reader}.items():
        user.open(pages[name])
        user.sees("What is p0.2?")
    with drafter.saving("/drafts"):
        drafter.press("2")
    annotation.leave(project, ["a1", "a2"])
    annotation.push(project)
    assert [len(task["drafts"]) for task in open_tasks_at(drafter, pages["a1"])] == [1]
    assert not open_tasks_at(reader, pages["a2"])

    drafter.open(pages["a1"])
    drafter.page.locator(".turns :checked").wait_for(state="attached")
    for user in (drafter, reader):
        user.press("0")
        user.submit()
        user.page.get_by_text("All tasks in the queue have been completed").wait_for()
    assert annotation.pull(project).new == 10


def test_a_server_behind_https_and_a_path_prefix(goats, host, users, token, certificate, monkeypatch):
    port, data = free_port(), host / servers.DATA_FOLDER
    with gateway(lambda request: forward(request, f"http://127.0.0.1:{port}"), certificate, "/studio") as url:
        # A second process serves the same data, and writes its links as a user's own server would.
        command = [str(servers.install_server()), "start", "--no-browser", "--host", url]
        with servers._running([*command, "--internal-host", "127.0.0.1", "--port", str(port)], data) as started:
            servers._await_start(started[0], port, deque())
            monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
            monkeypatch.setenv(TOKEN_VARIABLE, users["a3"].api("POST", "/api/token/")["token"])
            link = run(sqg_data, "project", "push", goats, "--url", url).stdout.split()[-1]
            assert link.startswith(f"{url}/projects/")
            users["a1"].open(link)
            users["a1"].sees_marked("red tulips")
            users["a1"].drag_over("the gate")
            users["a1"].submit()
            assert (annotation.pull(goats).new, exported_span(goats)) == (1, "the gate")
            users["a1"].page.goto("about:blank")


def test_a_queue_of_the_first_layout_is_brought_up_to_date(make_project, server, users, token):
    project, user = make_project(passages=1, turns=3, annotators=["a1"], votes=1), users["a1"]
    vote_by_sheet(project)
    link = links(annotation.push(project, url=server.url))["a1"]
    first_layout = Path(__file__).with_name("first_span_layout.xml").read_text()
    user.api("PATCH", f"/api/projects/{queue_of(link)}", {"label_config": first_layout})
    done, waiting = tasks_at(user, link)
    for task in (done, waiting):
        data = {name: value for name, value in task["data"].items() if name not in ("layout", "note")}
        user.api("PATCH", f"/api/tasks/{task['id']}", {"data": data})
    submit(user, done, flag=["no span fits"])

    assert annotation.pull(project).new == 1
    assert [handout.new for handout in annotation.push(project)] == [0]
    (refreshed,) = open_tasks_at(user, link)
    assert (refreshed["id"], refreshed["data"].keys()) == (waiting["id"], waiting["data"].keys())
    assert refreshed["data"]["history"].startswith("DELETED: Q1")
    assert 'className="screen"' in user.api("GET", f"/api/projects/{queue_of(link)}")["label_config"]


def test_a_pull_lists_only_what_has_changed(make_project, server, users, token, monkeypatch):
    monkeypatch.setattr(bookmarks, "_COMMIT_DELAY", timedelta(0))
    monkeypatch.setattr(client, "TASKS_PER_REQUEST", 4)
    project, user, listed = make_project(passages=6, turns=1, annotators=["a1"], votes=1), users["a1"], []

    def counting(request):
        reply = forward(request, server.url)
        listed.extend(tasks_in(reply))
        return reply

    with gateway(counting) as url:
        *early, late, _ = tasks_at(user, links(annotation.push(project, url=url))["a1"])
        votes = [submit(user, task, done=["read"]) for task in early]
        assert annotation.pull(project).new == 4
        annotation.push(project)  # a later change, which leaves the early work behind the bookmark
        submit(user, late, done=["read"])
        assert annotation.pull(project).new == 1
        listed.clear()
        changed = choices(done=["read"], delete=[early[0]["data"]["tasks"]])
        user.api("PATCH", f"/api/annotations/{votes[0]['id']}", {"result": changed})
        assert annotation.pull(project).changed == 1
    assert {task["id"] for task in listed} == {early[0]["id"], late["id"]}
    assert [task["id"] for task in listed if "data" in task] == [early[0]["id"]]


class PaidEdition:
    """Limits the rate, has members, and imports in the background: at the second look, with each of `outcomes`."""

    def __init__(self, upstream, outcomes):
        self.calls, self.members = Counter(), []
        self._upstream, self._outcomes, self._imports = upstream, outcomes, []

    def __call__(self, request):
        kind = next((kind for kind in ("/imports/", "/import", "/members") if kind in request.path), None)
        self.calls[kind] += 1
        if kind == "/import" and self.calls[kind] == 1:
            return httpx.Response(429, headers={"Retry-After": "1"})
        if kind == "/import":
            self._imports.append(request)
            return httpx.Response(201, json={"import": len(self._imports)})
        if kind == "/imports/":
            return self._look_at_import()
        if kind == "/members":
            self.members.append(json.loads(request.body)["user"])
            return httpx.Response(201, json={"user": self.members[-1]})
        return forward(request, self._upstream)

    def _look_at_import(self):
        status = "in_progress" if self.calls["/imports/"] % 2 else self._outcomes.pop(0)
        if status == "completed":
            forward(self._imports[-1], self._upstream)
        return httpx.Response(502 if status == "unreachable" else 200, json={"status": status, "error": "Disk full"})


def test_a_paid_edition_is_waited_for_and_gets_each_task_once(make_project, server, users, token):
    project, user = make_project(annotators=["a1"], votes=1), users["a1"]
    edition = PaidEdition(server.url, ["failed", "unreachable", "completed"])
    with gateway(edition) as url:
        assert "could not import tasks (Disk full)" in refusal(sqg_data, "project", "push", project, "--url", url)
        assert "replied 502" in refusal(sqg_data, "project", "push", project, "--url", url)
        (handout,) = annotation.push(project, url=url)
    assert (handout.new, len(tasks_at(user, handout.place)), edition.calls["/import"]) == (0, 4, 3)
    assert set(edition.members) == {user.api("GET", "/api/current-user/whoami")["id"]}
    assert user.api("GET", f"/api/projects/{queue_of(handout.place)}")["is_published"]


def test_a_guessed_account_stops_counting_when_the_rater_signs_up_until_it_is_assigned(
    tmp_path, server, browser, token
):
    study, _ = make_study(tmp_path, make_inputs(tmp_path, passages=1, turns=1), ["late"], rubric="fei")
    link = links(annotation.push_ratings(study, url=server.url))["late"]
    stranger = BrowserUser(browser, server, "stranger@example.com")
    submit(stranger, tasks_at(stranger, link)[0], fluency=["5"], relevancy=["4"], answerability=["0"])
    said = run(sqg_data, "ratings", "pull", study).stderr
    assert "stranger@example.com did tasks of late, and is taken to be theirs" in said
    assert annotation.report_ratings(study).unrated == 1

    BrowserUser(browser, server, "late@example.com")
    assert [(handout.tasks, handout.new) for handout in annotation.push_ratings(study)] == [(2, 1)]
    assert BY_ANOTHER in open_tasks_at(stranger, link)[-1]["data"]["note"]

    run(sqg_data, "ratings", "account", study, "--name", "late", "--email", "Stranger@example.com")
    assert [(handout.tasks, handout.new) for handout in annotation.push_ratings(study)] == [(1, 0)]
    assert len(open_tasks_at(stranger, link)) == 1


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
    assert not open_tasks_at(users["a1"], link)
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
        rater.sees_marked("thing0x1")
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
    with pytest.raises(SqgError, match="served already"), annotation.serve(host, port=free_port()):
        pass


def test_ctrl_c_pulls_before_it_stops_the_server(make_project, host, server):
    project, port = make_project(passages=1, annotators=["solo"], votes=1), free_port()
    (project / servers.DATA_FOLDER).mkdir()
    original, copy = (folder / servers.DATA_FOLDER / "label_studio.sqlite3" for folder in (host, project))
    with closing(sqlite3.connect(original)) as source, closing(sqlite3.connect(copy)) as target:
        source.backup(target)  # a server starts much sooner on tables that exist
    command = [sys.executable, "-u", "-c", "import cli; cli.sqg_data()", "project", "serve", project, f"--port={port}"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, start_new_session=True) as serving:
        try:
            assert any("NAME@example.com" in line for line in serving.stdout)
            url, (handout,) = f"http://127.0.0.1:{port}", annotation.push(project, via="label-studio")
            headers = {"Authorization": f"Token {servers.local_token(project, url)}"}
            with httpx.Client(base_url=url, headers=headers, timeout=None, trust_env=False) as api:
                (task,) = api.get(f"/api/tasks?project={queue_of(handout.place)}").json()["tasks"]
                api.post(f"/api/tasks/{task['id']}/annotations/", json={"result": choices(done=["read"])})
        finally:
            os.killpg(serving.pid, signal.SIGINT)  # as a terminal does
            serving.communicate()
    assert (serving.returncode, progress_of(project, "solo").votes_done) == (0, 5)
    assert not servers._is_listening(port)


def test_qualifying_and_hidden_gold_send_no_truth_and_answers_have_their_guidelines(goats, server, users, token):
    add_crates(goats)
    (rules := goats.with_name("rules.md")).write_text("Mind the <b>straw</b>.")
    annotation.set_guidelines(goats, rules)
    user, sent = users["a1"], []

    def work_at(handout):
        for task in open_tasks_at(user, handout.place):
            sent.append(task)
            if handout.stage == "vote":
                doomed = [option["value"] for option in task["data"]["options"] if option["html"].count("— yes")]
                submit(user, task, done=["read"], delete=doomed)
                continue
            words = task["data"]["answer"].removeprefix("Original answer: ")
            start = task["data"]["story"].index(words)
            value = {"start": start, "end": start + len(words), "text": words, "labels": ["answer"]}
            region = {"from_name": "span", "to_name": "story", "type": "labels", "value": value}
            user.api("POST", f"/api/tasks/{task['id']}/annotations", {"result": [region]})

    practice = annotation.qualify(goats, ["a1"], turns=4, url=server.url).handouts
    user.page.goto(practice[0].place)
    user.page.get_by_text("Mind the <b>straw</b>.").wait_for()
    user.page.get_by_label("Close modal").click()
    user.sees("Practice round.")
    for handout in practice:
        work_at(handout)
    test = annotation.qualify(goats)
    assert SECRET in test.explanations["a1"].read_text()
    for handout in test.handouts:
        work_at(handout)
    assert [trial.standing for trial in annotation.qualify(goats).trials] == ["passed"]
    assert annotation.set_guidelines(goats).answers == {0: 1, 1: 18}

    annotation.hide_gold(goats, 0.5)
    (handout,) = annotation.push(goats, via="label-studio")
    daily = open_tasks_at(user, handout.place)
    assert len(daily) == 1 + 4
    assert len({(*sorted(task["data"]), task["data"]["note"], len(task["data"]["tasks"])) for task in daily}) == 1
    suggested = [task["predictions"][0]["result"][0]["value"]["text"] for task in daily]
    assert sum(text in task["data"]["answer"] for text, task in zip(suggested, daily, strict=True)) == 1 + 2
    work_at(handout)
    assert annotation.pull(goats).new == 5
    assert annotation.check_annotators(goats).annotators[0].hidden["span"].right == 4
    assert SECRET not in json.dumps([sent, user.api("GET", f"/api/projects/{queue_of(handout.place)}")])
