"""Old copies, restores and unreadable changes lose nothing, and misfile nothing."""

import os
import shutil
from contextlib import suppress
from datetime import UTC, datetime

import pytest

import annotation
from annotation.core.notices import OLDER, REVERTING
from annotation.project.state.records import Answer, Submission
from annotation.project.state.store import Project
from annotation.project.tasks.cards import Cards
from annotation.project.tasks.recording import record
from cli import sqg_data
from sqg_data import SqgError
from tests.annotation.ratings.raters import make_inputs, make_study, scoring
from tests.annotation.simulation import (
    audit_by_sheet,
    confirming,
    exported,
    fill,
    name_of,
    progress_of,
    read_rows,
    sheets_by_person,
    span_by_sheet,
    task_rows,
    vote_by_sheet,
    voting,
)
from tests.helpers import refusal, run

WRONG = ["p0.1", "p0.3", "p1.4"]


@pytest.fixture
def solo(make_project):
    return make_project(passages=2, annotators=["a1"], votes=1)


def wrong_turns(project):
    decisions = exported(project, include_unaudited=True)
    return [name for name, each in decisions.items() if each.keep != (each.original_answer != "yes")]


def restore(project, backup):
    shutil.rmtree(project)
    shutil.copytree(backup, project)


def submit(project, row, answer, fault=None):
    """As a screen does: an unreadable answer cannot be refused, and takes the place of what was there."""
    with Project.open(project) as opened:
        task = Cards(opened).by_key(row["task"]).task
        record(opened, [Submission(task, answer, datetime.now(UTC), "screen", fault=fault, retracts=bool(fault))])


@pytest.mark.parametrize("place", ["mailed.csv", "a1-vote-001.csv", "project/sheets/a1-vote-001.csv"])
@pytest.mark.parametrize(("slip", "saved_again"), [("kep", ""), ("keep", ""), ("keep", "\r\n")])
def test_an_old_copy_undoes_no_corrections_unless_it_is_declared_the_latest(solo, tmp_path, place, slip, saved_again):
    sheet = sheets_by_person(solo, "vote", via="csv")["a1"]
    fill(sheet, lambda row: {"vote": slip} if name_of(row) == "p1.5" else voting(WRONG)(row))
    first = sheet.read_bytes() + saved_again.encode()
    with suppress(SqgError):
        annotation.pull(solo)
    fill(sheet, voting())
    assert annotation.pull(solo).changed == 3
    (tmp_path / place).write_bytes(first)
    for _ in range(2):
        with suppress(SqgError):
            annotation.pull(solo, [tmp_path / place])
    assert wrong_turns(solo) == []
    status = annotation.project_status(solo)
    assert [(each.person, each.turn, each.earlier, each.answer, each.reason) for each in status.notices] == [
        ("a1", turn.replace(".", ":"), "keep", "delete", REVERTING) for turn in WRONG
    ]
    with suppress(SqgError):
        annotation.pull(solo, [tmp_path / place], latest=True)
    assert (wrong_turns(solo), annotation.project_status(solo).notices) == (WRONG, [])


def test_answers_of_an_older_copy_count_once_they_are_entered_again(solo, tmp_path):
    sheet = sheets_by_person(solo, "vote", via="csv")["a1"]
    fill(older := shutil.copy(sheet, tmp_path), voting(WRONG))
    os.utime(older, (0, datetime.now(UTC).timestamp() - 500))
    fill(sheet, voting())
    annotation.pull(solo)
    assert annotation.pull(solo, [older]).set_aside == {OLDER: 3}
    fill(sheet, voting(WRONG))
    pulled = annotation.pull(solo)
    assert (pulled.changed, pulled.set_aside, sorted(wrong_turns(solo))) == (3, {}, WRONG)


def test_an_answer_that_is_refused_for_a_new_reason_is_reported_again(solo):
    row = task_rows(sheets_by_person(solo, "vote", via="csv")["a1"])[0]
    for fault in ("one fault", "one fault", "another"):
        submit(solo, row, Answer(), fault)
    with Project.open(solo) as project:
        assert [reason for (reason,) in project.rows("SELECT set_aside FROM answers")] == ["one fault", "another"]


def test_two_versions_in_one_pull_are_both_stored_and_the_change_is_listed(solo):
    sheet = sheets_by_person(solo, "vote", via="csv")["a1"]
    fill(sheet, voting())
    fill(shutil.copy(sheet, sheet.with_name("later.csv")), voting(["p0.3"]))
    assert run(sqg_data, "project", "pull", solo).stdout.splitlines() == [
        "Stored 10 new answers, and 1 changed one.",
        "Changed: 1.",
        "  a1, vote, in later.csv: p0:3 (keep → delete)",
    ]
    assert "with --latest" in run(sqg_data, "project", "pull", solo, shutil.copy(sheet, solo.parent)).stdout
    assert "needs a file" in refusal(sqg_data, "project", "pull", solo, "--latest")


@pytest.mark.parametrize("pushed_again", [False, True])
def test_after_a_restore_mailed_work_lands_on_its_own_turn_and_person(project, tmp_path, pushed_again):
    backup = shutil.copytree(project, tmp_path / "backup")
    vote_by_sheet(project, a2=WRONG)
    span_by_sheet(project)
    mailed = shutil.copytree(project / "sheets", tmp_path / "mailed")
    restore(project, backup)
    if pushed_again:
        annotation.push(project, limit=5)  # numbers the tasks otherwise
    assert annotation.pull(project, list(mailed.glob("*vote*"))).new == 60
    assert annotation.pull(project, [mailed]).new == 16
    assert [(each.votes_done, each.votes_left) for each in annotation.project_status(project).annotators] == [
        (20, 0)
    ] * 3
    assert [each.item.replace(":", ".") for each in annotation.measure_agreement(project).disputed] == WRONG
    assert annotation.push(project) == []


def test_after_a_restore_a_verdict_is_never_taken_for_another_answers(solo, tmp_path):
    sheet = sheets_by_person(solo, "vote", via="csv")["a1"]
    backup = shutil.copytree(solo, tmp_path / "backup")
    vote_by_sheet(solo)
    audit_by_sheet(solo)
    verdicts = shutil.copy(next(solo.glob("sheets/manager*")), tmp_path)
    restore(solo, backup)
    fill(sheet, voting(WRONG))
    annotation.pull(solo)
    annotation.audit(solo, 1)
    with pytest.raises(SqgError, match=r"not a task of this project.*3 rows could not be read. Stored 7"):
        annotation.audit(solo, verdicts=[verdicts])


def test_after_a_restore_one_raters_scores_are_never_taken_for_anothers(tmp_path):
    study, _ = make_study(tmp_path, make_inputs(tmp_path))
    backup = shutil.copytree(study, tmp_path / "backup")
    mailed = shutil.copy(annotation.push_ratings(study, new_raters=["ann"])[-1].place, tmp_path)
    fill(mailed, scoring(lambda *_: 2))
    restore(study, backup)
    annotation.push_ratings(study, new_raters=["bo"])
    assert "not a task of this study" in refusal(sqg_data, "ratings", "pull", study, mailed)
    restore(study, backup)
    annotation.push_ratings(study, new_raters=["ann"])
    assert annotation.pull_ratings(study, [mailed]).new == 60


def test_an_unreadable_change_comes_back_with_its_reason_and_counts_once(solo):
    vote_by_sheet(solo)
    sheet = sheets_by_person(solo, "span")["a1"]
    span_by_sheet(solo, day=None)
    first = task_rows(sheet)[0]
    submit(solo, first, Answer(), "several spans were marked")
    assert exported(solo, include_unaudited=True)["p0.1"].decided_by == "vote:a1 span:rules"
    assert "  a1, span, in screen: p0:1" in run(sqg_data, "project", "status", solo).stdout.splitlines()

    [again] = task_rows(resent := sheets_by_person(solo, "span")["a1"])
    assert again["note"] == (
        "Do again: your last answer was set aside (several spans were marked). Your earlier answer: “thing0x1”."
    )
    submit(solo, first, Answer(True, 0, 5, first["question"]))
    fill(resent, confirming)
    annotation.pull(solo)
    assert [batch.size for batch in annotation.audit(solo).batches] == [10, 8]
    assert annotation.project_status(solo).notices == []


def test_a_redo_by_somebody_else_does_not_show_the_earlier_vote(solo):
    vote_by_sheet(solo, a1=WRONG)
    audit_by_sheet(solo)
    annotation.join(solo, ["a2"])
    annotation.leave(solo, ["a1"])
    assert not any("earlier" in row["note"] for row in task_rows(sheets_by_person(solo, "vote")["a2"]))


def test_the_history_shows_turns_without_a_span_as_deleted_and_earlier_rewrites(solo):
    vote_by_sheet(solo)
    sheet = sheets_by_person(solo, "span")["a1"]
    changes = {"p0.1": {"span": "no span"}, "p0.3": {"rewrite": "What is third?"}, "p0.4": {"span": "ok"}}
    span_by_sheet(solo, lambda row: changes.get(name_of(row)))
    sheet.unlink()
    earlier = [row for row in read_rows(sheets_by_person(solo, "span")["a1"]) if row["turn"]][:3]
    assert [row["task"] for row in earlier] == ["DELETED", "DELETED", "context"]
    assert earlier[2]["question"] == "What is third? (was: What is p0.3?)"
    [handout] = annotation.audit(solo, 1, via="csv").handouts
    vote, span = (row["earlier turns"] for row in task_rows(handout.place) if name_of(row) == "p0.4")
    assert (span.count("DELETED"), "What is third?" in span) == (2, True)
    assert (vote.count("DELETED"), "What is third?" in vote) == (0, False)
    assert progress_of(solo, "a1").spans_done == 3


def test_an_interrupted_study_or_push_can_be_repeated(tmp_path):
    inputs = make_inputs(tmp_path)
    study, [sheet] = make_study(tmp_path, inputs)
    sheet.unlink()  # as if the command had been killed before it wrote this
    assert make_study(tmp_path, inputs)[1] == [sheet]
    with pytest.raises(SqgError, match="is not empty"):
        make_study(tmp_path, inputs, passages=2)
    for _ in range(2):
        assert [each.person for each in annotation.push_ratings(study, new_raters=["r2"])] == ["r1", "r2"]


def test_reports_give_the_time_of_the_last_pull(solo, tmp_path):
    study, _ = make_study(tmp_path, make_inputs(tmp_path))
    for command in (("project", "status", solo), ("ratings", "report", study, "--no-pull")):
        assert "Last pull: none on record." in run(sqg_data, *command).stdout
        run(sqg_data, command[0], "pull", command[2])
        assert f"Last pull: {datetime.now(UTC):%Y-%m-%d}" in run(sqg_data, *command).stdout
