"""What needs no server: screens, export files, and addresses."""

import json
import socket

import pytest

import annotation
from annotation.channels.label_studio.accounts import guessed_owners, known_owners
from annotation.channels.label_studio.client import TOKEN_VARIABLE
from annotation.channels.label_studio.project_screens import server_tasks
from annotation.channels.label_studio.results import ServerTask
from annotation.project.state.records import Stage
from annotation.project.state.store import Project
from annotation.project.tasks.cards import Cards
from cli import sqg_data
from sqg_data.io.json_files import read_json
from tests.annotation.simulation import exported, sheets_by_person, task_rows, vote_by_sheet
from tests.helpers import make_dataset, make_passage, refusal

READ = {"from_name": "done", "value": {"choices": ["read"]}}


@pytest.fixture
def solo(make_project):
    return make_project(passages=3, turns=1, annotators=["a1"], votes=1)


def screens(project, stage):
    rows = task_rows(sheets_by_person(project, stage.label, via="csv")["a1"])
    with Project.open(project) as opened:
        return list(server_tasks(stage, [Cards(opened).by_key(row["task"]) for row in rows]))


def submitted(*regions, minute=0, **fields):
    return {"completed_by": 7, "updated_at": f"2024-03-04T10:{minute:02}:00Z", "result": regions, **fields}


def span(start, end, origin="manual"):
    return {"from_name": "span", "origin": origin, "value": {"start": start, "end": end}}


def export_file(project, *tasks):
    file = project.with_name("export.json")
    file.write_text(json.dumps([{"id": number, **task} for number, task in enumerate(tasks, 1)]))
    return file


def test_two_annotations_or_a_task_exported_twice_are_one_vote_the_latest(solo):
    screen = screens(solo, Stage.VOTE)[0]
    deleting = {"from_name": "delete", "value": {"choices": [screen["data"]["tasks"]]}}
    task = screen | {"annotations": [submitted(READ, deleting, minute=5, completed_by={"id": 7}), submitted(READ)]}
    assert annotation.pull(solo, [export_file(solo, task, task)]).new == 1
    assert annotation.pull(solo, [export_file(solo, screen | {"annotations": [submitted(READ)]})]).changed == 0
    assert not exported(solo, include_unaudited=True)["p0.1"].keep


def test_a_skip_a_draft_or_an_empty_result_is_no_vote(solo):
    skipped, drafted, empty = screens(solo, Stage.VOTE)
    file = export_file(
        solo,
        skipped | {"annotations": [submitted(was_cancelled=True)]},
        drafted | {"annotations": [], "drafts": [{"result": [READ]}]},
        empty | {"annotations": [submitted()]},
    )
    pulled = annotation.pull(solo, [file])
    assert (pulled.new, pulled.set_aside) == (0, {"the turns were not confirmed as read": 1})


@pytest.mark.parametrize(
    ("regions", "outcome"),
    [
        ([span(14, 22, "prediction")], (14, 22)),
        ([span(14, 22, "prediction"), span(0, 6)], (0, 5)),
        ([span(14, 22, "prediction"), {"from_name": "flag", "value": {"choices": ["no span fits"]}}], (None, None)),
        ([span(8, 13), span(0, 5)], (0, 5)),
        ([], "no span was marked"),
        ([span(8, 99)], "8 to 99 holds no words of the passage"),
    ],
)
def test_spans(solo, regions, outcome):
    vote_by_sheet(solo)
    pulled = annotation.pull(
        solo, [export_file(solo, screens(solo, Stage.SPAN)[0] | {"annotations": [submitted(*regions)]})]
    )
    if isinstance(outcome, str):
        assert pulled.set_aside == {outcome: 1}
        assert annotation.project_status(solo).annotators[0].unsent == 1
    else:
        decision = exported(solo, include_unaudited=True)["p0.1"]
        assert (decision.start, decision.end, decision.decided_by) == (*outcome, "vote:a1 span:a1")


def test_questions_are_escaped_and_stay_out_of_values(tmp_path):
    passage = make_passage("It cost $5.", [("<b>$story</b>?", "$5")] * 30)
    annotation.create_project(tmp_path / "project", make_dataset(tmp_path / "dataset", [passage]), ["a1"], votes=1)
    options = screens(tmp_path / "project", Stage.VOTE)[0]["data"]["options"]
    assert all("&lt;b&gt;$story" in option["html"] and "$" not in option["value"] for option in options)
    assert len({option["hotkey"] for option in options if "hotkey" in option} - {"0", "u"}) == 25


@pytest.mark.parametrize(
    ("created_at", "set_aside"), [("10:00:00", {"several spans were marked": 1}), ("09:00:00", {})]
)
def test_on_the_first_layout_only_an_update_replaces_a_dragged_span(solo, created_at, set_aside):
    vote_by_sheet(solo)
    screen = screens(solo, Stage.SPAN)[0]
    del screen["data"]["layout"]
    twice = submitted(span(8, 13), span(0, 5), created_at=f"2024-03-04T{created_at}Z")
    assert annotation.pull(solo, [export_file(solo, screen | {"annotations": [twice]})]).set_aside == set_aside


def test_accounts_go_by_assignment_then_by_name_and_then_by_who_did_the_work():
    names = {1: "A1", 2: "a1@other.example", 3: "a3", 4: "a4"}
    emails = {5: "a1@example.com", 6: "a1@second.example", 7: "a1@other.example", 8: "a3@example.com", 9: "x@y"}
    known = known_owners(names, emails, {"a3@example.com": 4})
    assert known == {5: 1, 6: 1, 7: 2, 8: 4}
    assert guessed_owners(known, [(3, 7), (3, 7), (1, 9), (1, 9), (3, 9)]) == {9: 3}


def test_an_account_is_assigned_only_to_somebody_known_and_by_an_address(solo):
    assert "Did you mean 'a1'" in refusal(sqg_data, "project", "account", solo, "--name", "a", "--email", "x@y")
    assert "no email address" in refusal(sqg_data, "project", "account", solo, "--name", "a1", "--email", "x")


def test_real_exports_are_understood(shared):
    folder = shared / "label-studio/exports"
    votes = read_json(folder / "vote_checklist.json", list[ServerTask])
    assert [len(task.submitted) for task in votes] == [2, 1, 1, 0, 0]
    assert [each.choices("delete") for each in votes[0].submitted + votes[2].submitted] == [
        ["2", "10", "12"],
        ["2"],
        [],
    ]
    spans = read_json(folder / "span_turn.json", list[ServerTask])
    assert sum(bool(each.text("rewrite")) for task in spans for each in task.submitted) == 2


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ('[{"id": 1, "story": "JSON-MIN"}]', "not JSON-MIN"),
        ('[{"id": 1, "data": {}, "annotations": []}]', "none of its tasks came from"),
        ('[{"id": 1, "da', "cut short"),
    ],
)
def test_bad_exports(solo, tmp_path, content, said):
    (tmp_path / "export.json").write_text(content)
    assert said in refusal(sqg_data, "project", "pull", solo, tmp_path / "export.json")


def test_a_server_needs_a_token_a_bare_address_and_to_be_there(solo, monkeypatch):
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        place = f"127.0.0.1:{silent.getsockname()[1]}"
        assert TOKEN_VARIABLE in refusal(sqg_data, "project", "push", solo, "--url", f"http://{place}")
        monkeypatch.setenv(TOKEN_VARIABLE, "made-up")
        assert "cannot be reached" in refusal(sqg_data, "project", "push", solo, "--url", f"http://{place}")
        line = refusal(sqg_data, "project", "push", solo, "--url", f"http://me:hush@{place}")
    assert "bare address" in line
    assert "hush" not in line
    assert annotation.push(solo)[0].place.endswith(".xlsx")
    assert "has no server yet" in refusal(sqg_data, "project", "push", solo, "--via", "label-studio")
