import os
from datetime import UTC, datetime, timedelta

import click
import pytest
from scipy.stats import binomtest

import annotation
from annotation.project.create import share_of
from annotation.project.state.batches import chance_to_pass
from annotation.project.state.records import Stage
from tests.annotation.simulation import (
    MONDAY,
    TUESDAY,
    audit_against_the_truth,
    audit_by_sheet,
    exported,
    fill,
    judging,
    name_of,
    progress_of,
    read_rows,
    sheets_by_person,
    span_by_sheet,
    task_rows,
    vote_by_sheet,
    voting,
    work_a_day,
)
from tests.helpers import run


def standings(result):
    return [(batch.annotator, batch.standing) for batch in result.batches]


def sampled(result):
    return {name_of(row) for handout in result.handouts for row in task_rows(handout.place)}


@pytest.mark.parametrize(
    ("stages", "min_sample"),
    [([Stage.VOTE], 1), ([Stage.VOTE, Stage.SPAN], 100)],  # a day's 200 spans would give a sample of only 20
)
def test_a_careless_annotator_is_caught_every_day_and_kept_out_of_the_dataset(make_project, stages, min_sample):
    project = make_project(passages=400, turns=10, annotators=["a1", "a2", "careless"])
    for days in range(4):
        work_a_day(project, MONDAY + timedelta(days), 1000, {"a1": 0.005, "a2": 0.005, "careless": 0.15}, stages)
        batches = audit_against_the_truth(project, min_sample)
    votes = [batch for batch in batches if batch.stage == Stage.VOTE and batch.size > 900]
    assert [batch.standing for batch in votes if batch.annotator == "careless"] == ["rejected"] * 4
    assert [batch.standing for batch in votes if batch.annotator != "careless"] == ["valid"] * 8
    assert all(batch.sampled == share_of(batch.size, 0.1) for batch in votes)

    for options in ({}, {"include_unaudited": True}):
        decisions = exported(project, **options).values()
        assert not any("careless" in each.decided_by for each in decisions)
        assert sum("vote:a1+a2" in each.decided_by for each in decisions) > 3900
        assert all(each.keep == (each.original_answer != "yes") for each in decisions)


@pytest.mark.parametrize(
    ("turns", "wrong", "standing"),
    [(20, 0, "valid"), (20, 1, "rejected"), (21, 1, "valid"), (100, 5, "rejected"), (100, 4, "valid")],
)
def test_accuracy_must_be_strictly_above_95_percent(make_project, turns, wrong, standing):
    project = make_project(passages=turns, turns=1, annotators=["a1"], votes=1)
    vote_by_sheet(project, a1=[f"p{number}.1" for number in range(wrong)])
    [batch] = audit_by_sheet(project).batches
    assert (batch.right, batch.judged, batch.standing) == (turns - wrong, turns, standing)
    assert batch.interval == pytest.approx(tuple(binomtest(batch.right, turns).proportion_ci()))


def test_small_samples_are_warned_of(make_project):
    assert 1 - chance_to_pass(0.98, 20) == pytest.approx(1 - 0.98**20)
    project = make_project(passages=40, annotators=["a1"], votes=1)
    vote_by_sheet(project)
    assert "With 20 items, work that is 98% right fails 33% of audits" in annotation.audit(project).warnings[0]
    larger = annotation.audit(project, min_sample=100)
    assert (larger.drawn, larger.warnings) == (80, [])


@pytest.mark.parametrize(("count", "share", "size"), [(1, 0.1, 1), (30, 0.1, 3), (31, 0.1, 4), (100, 0.07, 7)])
def test_samples_are_rounded_up_exactly(count, share, size):
    assert share_of(count, share) == size


def test_a_sample_is_seeded_and_stable_and_late_work_has_its_own(make_project, tmp_path):
    def morning(path):
        sheet = sheets_by_person(path, "vote", via="csv")["a1"]
        fill(sheet, lambda row: not name_of(row).endswith(("4", "5")) and voting()(row))
        annotation.pull(path, day=MONDAY)
        return sheet, sampled(annotation.audit(path, via="csv"))

    project = make_project(passages=20, annotators=["a1"], votes=1)
    sheet, first = morning(project)
    assert len(first) == 6
    assert sampled(annotation.audit(project)) == first
    for seed in (0, 1):
        annotation.create_project(tmp_path / f"twin{seed}", tmp_path / "dataset", ["a1"], votes=1, seed=seed)
        assert (morning(tmp_path / f"twin{seed}")[1] == first) == (seed == 0)

    audit_by_sheet(project, sample=0.1)
    fill(sheet, voting())
    annotation.pull(project, day=MONDAY)
    assert sum(each.decided_by != "rules" for each in exported(project).values()) == 60
    later = annotation.audit(project)
    assert [(batch.size, batch.sampled, batch.lot) for batch in later.batches] == [(60, 6, 1), (40, 20, 2)]
    assert all(name.endswith(("4", "5")) for name in sampled(later))


def test_a_larger_share_does_not_reopen_finished_batches(project):
    vote_by_sheet(project)
    audit_by_sheet(project, sample=0.1)
    assert annotation.audit(project, 0.5).drawn == 0


def test_a_rerun_without_a_share_leaves_the_samples_alone(project):
    vote_by_sheet(project)
    assert [annotation.audit(project, share).drawn for share in (0.05, None, 0.1)] == [3, 0, 3]


def test_the_auditor_gets_no_more_than_the_limit_and_the_oldest_batch_first(project):
    vote_by_sheet(project)
    [handout] = annotation.audit(project, 1.0, via="csv", limit=22).handouts
    fill(handout.place, judging)
    assert [batch.judged for batch in annotation.audit(project).batches] == [20, 2, 0]


def test_days_are_those_of_the_projects_time_zone(make_project):
    project = make_project(timezone="Asia/Tokyo")
    for hour, sheet in zip((14, 15), sheets_by_person(project, "vote", via="csv").values(), strict=False):
        fill(sheet, voting())
        os.utime(sheet, (0, datetime(2024, 3, 4, hour, 30, tzinfo=UTC).timestamp()))
    annotation.pull(project)
    assert [batch.day for batch in annotation.audit(project).batches] == ["2024-03-04", "2024-03-05"]


def test_a_failed_batch_returns_with_feedback_and_reopens_the_spans_that_rested_on_it(project):
    old_sheets = vote_by_sheet(project, a2=["p0.3"], a3=["p0.3", "p1.1", "p2.1"])
    span_by_sheet(project)
    assert not exported(project, include_unaudited=True)["p0.3"].keep

    def lenient_with_a2(row):
        return {"verdict": "accept"} if name_of(row) == "p0.3" else judging(row)

    assert standings(audit_by_sheet(project, lenient_with_a2)).count(("a3", "rejected")) == 1
    status = annotation.project_status(project)
    assert (status.decided, status.spans_done) == (19, 13)  # p0.3 is open again, and with it p0.4 and p0.5
    assert (progress_of(project, "a3").votes_done, progress_of(project, "a3").redo) == (0, 20)
    assert annotation.measure_agreement(project).votes == 40
    assert exported(project)["p0.4"].decided_by == "vote:a1+a2 span:rules"

    fill(old_sheets["a3"], voting())  # mending the old sheet is not doing the work again
    stale = annotation.pull(project, day=MONDAY)
    assert (stale.new, stale.changed, sum(stale.set_aside.values())) == (0, 0, 3)

    redo = sheets_by_person(project, "vote")["a3"]
    notes = {name_of(row): row["note"] for row in task_rows(redo)}
    assert notes["p1.1"] == "Do again: the auditor rejected it. Only yes and no go. Your earlier answer: delete."
    assert notes["p1.2"] == "Do again: its batch failed the audit. Your earlier answer: delete."
    assert [row["task"] for row in read_rows(redo) if "Only yes" in row["text"]] == ["feedback"]
    vote_by_sheet(project, day=MONDAY)
    [reopened] = sheets_by_person(project, "span").values()
    assert [name_of(row) for row in task_rows(reopened)] == ["p0.3", "p0.4", "p0.5"]
    [fresh] = [batch for batch in annotation.audit(project, 0.1).batches if batch.redone]
    assert (fresh.annotator, fresh.size, fresh.sampled, fresh.judged) == ("a3", 20, 20, 0)


def test_a_rejected_item_of_a_valid_batch_is_done_again_alone(make_project):
    project = make_project(passages=10, annotators=["a1"], votes=1)
    vote_by_sheet(project, a1=["p3.1"])
    assert standings(audit_by_sheet(project)) == [("a1", "valid")]
    assert exported(project)["p3.1"].decided_by == "rules"
    assert [name_of(row) for row in task_rows(sheets_by_person(project, "vote")["a1"])] == ["p3.1"]


@pytest.mark.parametrize("day", [MONDAY, TUESDAY])
def test_rejecting_a_changed_answer_does_not_revive_the_one_that_it_replaced(make_project, day):
    project = make_project(passages=10, annotators=["a1"], votes=1)
    sheet = vote_by_sheet(project)["a1"]
    fill(sheet, voting(["p3.1"]))
    annotation.pull(project, day=day)
    assert annotation.export_project(project, project.with_name("early")).unaudited == 50
    assert standings(audit_by_sheet(project))[0] == ("a1", "valid")
    assert exported(project, include_unaudited=True)["p3.1"].decided_by == "rules"
    assert progress_of(project, "a1").redo == 1


def test_a_fix_is_an_error_yet_stands_as_the_auditors_own_work(make_project):
    project = make_project(passages=1, annotators=["a1"], votes=1)
    vote_by_sheet(project, a1=["p0.5"])
    span_by_sheet(project)

    def fixing(row):
        if name_of(row) == "p0.5":
            return {"verdict": "fix"}
        is_span = name_of(row) == "p0.1" and row["work"].startswith("Span")
        return {"verdict": "fix", "span": "Shelf 0"} if is_span else {"verdict": "accept"}

    result = audit_by_sheet(project, fixing)
    assert standings(result) == [("a1", "rejected")] * 2
    assert exported(project)["p0.5"].decided_by == "fix:manager span:rules"
    vote_by_sheet(project, day=TUESDAY)
    fixed = exported(project, include_unaudited=True)["p0.1"]
    assert (fixed.start, fixed.end, fixed.decided_by) == (0, 7, "vote:a1 fix:manager")


def test_a_mistaken_verdict_can_be_taken_back(project):
    vote_by_sheet(project)
    [handout] = annotation.audit(project, via="csv").handouts
    fill(handout.place, lambda row: {"verdict": "reject"})
    annotation.audit(project)
    assert len(annotation.push(project)) == 3
    fill(handout.place, judging)
    assert {standing for _, standing in standings(annotation.audit(project))} == {"valid"}
    assert {handout.stage for handout in annotation.push(project)} == {"span"}


def test_feedback_that_was_taken_back_is_shown_to_nobody(make_project):
    project = make_project(passages=1, annotators=["a1"], votes=1)
    vote_by_sheet(project)
    [handout] = annotation.audit(project, via="csv").handouts
    for feedback in ("Wrong person.", "Read it again."):
        fill(handout.place, lambda row, feedback=feedback: {"verdict": "reject", "feedback": feedback})
        annotation.audit(project)
    sheet = sheets_by_person(project, "vote")["a1"]
    for shown in (sheet, annotation.write_report(project)):
        text = shown.read_text(encoding="utf-8")
        assert ("Read it again." in text, "Wrong person." in text) == (True, False)


@pytest.mark.parametrize(("passages", "quoted", "ending"), [(3, 3, "?”"), (12, 10, "?” and 2 more")])
def test_a_shared_remark_quotes_its_questions(make_project, passages, quoted, ending):
    project = make_project(passages=passages, turns=1, annotators=["a1"], votes=1)
    vote_by_sheet(project, a1=[f"p{number}.1" for number in range(passages)])
    audit_by_sheet(project)
    [remark] = [row["text"] for row in read_rows(sheets_by_person(project, "vote")["a1"]) if row["task"] == "feedback"]
    assert remark.count("“What is") == quoted
    assert remark.endswith(f"{ending}: Only yes and no go.")


@pytest.mark.parametrize("spelling", ["A1", "ａ１"])
def test_nobody_audits_their_own_work(project, spelling):
    vote_by_sheet(project)
    result = audit_by_sheet(project, auditor=spelling)
    assert standings(result) == [("a1", "in audit"), ("a2", "valid"), ("a3", "valid")]
    assert "that of a1 waits for another --auditor" in result.warnings[-1]
    assert standings(audit_by_sheet(project, auditor="a2"))[0] == ("a1", "valid")


def test_the_terminal_stores_each_verdict_as_it_is_given(make_project):
    project = make_project(passages=1, annotators=["a1"], votes=1)
    vote_by_sheet(project)
    span_by_sheet(project)
    command = click.command()(lambda: annotation.audit(project, 1, via="terminal") and None)
    keys = ["a", "what", "r", "Look again", "s", "a", "a", "f", "nowhere", "", "f", "Shelf", "Which one?", "", "q"]
    screen = run(command, stdin="\n".join(keys) + "\n").stderr
    assert "'what' is not understood" in screen
    assert "'nowhere' is not in the passage" in screen
    assert "DELETED: Q2" in screen
    assert [(batch.judged, batch.right) for batch in annotation.audit(project).batches] == [(4, 3), (1, 0)]
    assert exported(project, include_unaudited=True)["p0.1"].question == "Which one?"
