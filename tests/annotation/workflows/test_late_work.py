"""An answer is valid only through a full sample that could have drawn it."""

import json
import os
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, date, datetime, timedelta

import pytest

import annotation
from cli import sqg_data
from tests.annotation.simulation import (
    MONDAY,
    TUESDAY,
    audit_by_sheet,
    exported,
    fill,
    judging,
    make_shelves,
    name_of,
    progress_of,
    sheets_by_person,
    span_by_sheet,
    task_rows,
    vote_by_sheet,
    voting,
)
from tests.helpers import refusal, run

EVERY_TURN = [f"p{passage}.{turn}" for passage in range(60) for turn in range(1, 6)]


@pytest.fixture
def solo(make_project):
    return make_project(passages=60, annotators=["a1"], votes=1)


def deliver(project, sheet, turns, wrong=(), day=MONDAY):
    fill(sheet, lambda row: name_of(row) in turns and voting(wrong)(row))
    return annotation.pull(project, day=day)


def sizes(result):
    return [(batch.size, batch.sampled, batch.standing) for batch in result.batches]


def by_people(project, **options):
    return sum(each.decided_by != "rules" for each in exported(project, **options).values())


def days(project):
    return [(batch.day, batch.size) for batch in annotation.audit(project).batches]


@pytest.mark.parametrize(("late", "drawn"), [(260, 26), (50, 20), (7, 7)])
def test_late_work_gets_a_sample_and_a_verdict_of_its_own(solo, late, drawn):
    sheet = sheets_by_person(solo, "vote", via="csv")["a1"]
    deliver(solo, sheet, EVERY_TURN[:40])
    audit_by_sheet(solo)
    deliver(solo, sheet, EVERY_TURN[40 : 40 + late], wrong=EVERY_TURN)
    assert by_people(solo) == 40
    assert sizes(audit_by_sheet(solo, sample=0.1)) == [(40, 40, "valid"), (late, drawn, "rejected")]
    assert (by_people(solo, include_unaudited=True), progress_of(solo, "a1").redo) == (40, late)


def test_verdicts_on_withdrawn_answers_make_nothing_valid(solo):
    sheet = vote_by_sheet(solo)["a1"]
    audit_by_sheet(solo, sample=0.1)
    assert deliver(solo, sheet, EVERY_TURN, wrong=EVERY_TURN).changed == 300
    assert by_people(solo) == 0
    result = audit_by_sheet(solo, sample=0.1)
    assert sizes(result)[1] == (300, 30, "rejected")
    assert [row[2:4] for row in result.table()[1:]] == [["vote", "300 (300 replaced)"], ["vote, late", "300"]]
    assert by_people(solo, include_unaudited=True) == 0


def test_correcting_the_sampled_errors_does_not_save_a_batch(solo):
    sheet = vote_by_sheet(solo, a1=EVERY_TURN)["a1"]
    [handout] = annotation.audit(solo, via="csv").handouts
    deliver(solo, sheet, [name_of(row) for row in task_rows(handout.place)])
    assert sizes(audit_by_sheet(solo, sample=0.1)) == [(300, 30, "rejected"), (30, 20, "valid")]
    assert by_people(solo) == 30


def test_after_a_rejection_even_a_days_first_batch_gets_twenty(solo):
    sheet = sheets_by_person(solo, "vote", via="csv")["a1"]
    deliver(solo, sheet, EVERY_TURN[:30], wrong=EVERY_TURN)
    audit_by_sheet(solo, sample=0.1)
    deliver(solo, sheet, EVERY_TURN[30:60], day=TUESDAY)
    assert [batch.sampled for batch in annotation.audit(solo).batches] == [3, 20]


def test_looking_again_can_reject_valid_work_and_never_rescues_any(project):
    vote_by_sheet(project, a2=EVERY_TURN)
    audit_by_sheet(project, lambda _: {"verdict": "accept"}, sample=0.1)
    assert "3 valid batches keep their smaller samples" in run(sqg_data, "audit", project, "--sample", "1").stderr
    again = ("audit", project, "--again", "--annotator", "A2", "--day", "2024-03-04", "--json", "--sample")
    result = json.loads(run(sqg_data, *again, "0.5").stdout)
    assert [(each["sampled"], each["standing"]) for each in result["batches"]] == [
        *[(2, "valid"), (10, "in audit"), (2, "valid")]
    ]
    fill(result["handouts"][0]["place"], judging)
    result = json.loads(run(sqg_data, *again, "1").stdout)
    assert (result["drawn"], result["batches"][1]["standing"]) == (0, "rejected")
    assert "rejected, which is final" in result["warnings"][0]


def test_a_sample_that_has_failed_before_its_last_verdict_does_not_grow(solo):
    vote_by_sheet(solo)
    [handout] = annotation.audit(solo, via="csv").handouts
    rejected = task_rows(handout.place)[:2]
    fill(handout.place, lambda row: row in rejected and {"verdict": "reject"})
    assert [annotation.audit(solo, 1, again=again).drawn for again in (False, True)] == [0, 0]


@pytest.mark.parametrize(
    ("options", "said"),
    [
        (["--again"], "needs the size"),
        (["--annotator", "a1"], "Add --again"),
        (["--again", "--sample", "1", "--annotator", "a11"], "Did you mean 'a1'?"),
    ],
)
def test_looking_again_needs_a_size_and_a_known_name(project, options, said):
    assert said in refusal(sqg_data, "audit", project, *options)


def test_rejected_spans_are_named_while_they_wait_for_a_redone_vote(make_project):
    project = make_project(passages=1, annotators=["a1"], votes=1)
    vote_by_sheet(project)
    span_by_sheet(project)
    audit_by_sheet(project, lambda _: {"verdict": "reject"})
    assert progress_of(project, "a1").redo == 5 + 4
    annotation.push(project)
    told = run(sqg_data, "audit", project).stdout
    assert "4 spans no longer count" in told
    assert "4 of those spans go out only when the votes" in told
    assert "votes no longer count" not in told


def test_a_day_can_be_given_after_the_pull(solo):
    sheet = sheets_by_person(solo, "vote", via="csv")["a1"]
    deliver(solo, sheet, EVERY_TURN[:10])
    deliver(solo, sheet, EVERY_TURN[10:30], day=None)
    assert "Moved 20 earlier answers" in run(sqg_data, "project", "pull", solo, "--day", "2024-03-05").stdout
    assert days(solo) == [("2024-03-04", 10), ("2024-03-05", 20)]
    assert annotation.pull(solo, [sheet], day=MONDAY).moved == 20  # with its sample
    assert (days(solo), progress_of(solo, "a1").votes_done) == ([("2024-03-04", 10), ("2024-03-04", 20)], 30)


def test_work_with_a_given_day_or_in_part_of_a_sampled_batch_stays(solo, capsys):
    sheet = sheets_by_person(solo, "vote", via="csv")["a1"]
    deliver(solo, sheet, EVERY_TURN[:10])
    deliver(solo, sheet, EVERY_TURN[10:30])
    annotation.audit(solo)
    assert annotation.pull(solo, day=TUESDAY).moved == 0
    assert "keeps the day that it was given" in capsys.readouterr().err
    assert annotation.pull(solo, [sheet], day=TUESDAY).moved == 0
    assert "20 answers keep their day" in capsys.readouterr().err


def test_a_daily_pull_that_brings_nothing_moves_nothing(solo, capsys):
    sheet = sheets_by_person(solo, "vote", via="csv")["a1"]
    deliver(solo, sheet, EVERY_TURN[:10])
    assert annotation.pull(solo, [solo / "sheets"], day=TUESDAY).moved == 0
    assert "keeps the day that it was given" in capsys.readouterr().err
    assert annotation.pull(solo, [sheet], day=date.today() + timedelta(days=1)).moved == 0
    assert "it had already come in on" in capsys.readouterr().err
    assert days(solo) == [("2024-03-04", 10)]


@pytest.mark.parametrize("year", [1970, 1980])
def test_a_file_that_has_lost_its_date_is_todays(solo, capsys, year):
    sheet = sheets_by_person(solo, "vote", via="csv")["a1"]
    fill(sheet, voting())
    os.utime(sheet, (0, datetime(year, 1, 1, tzinfo=UTC).timestamp()))
    annotation.pull(solo)
    assert "has lost its date" in capsys.readouterr().err
    assert days(solo) == [(datetime.now(UTC).date().isoformat(), 300)]


def test_an_auditors_fix_is_no_ruling(project):
    vote_by_sheet(project)
    audit_by_sheet(project, lambda _: {"verdict": "fix"}, sample=0.1)
    assert annotation.adjudicate(project).ruled == 0


def test_first_audits_of_a_dataset_at_once_share_one_project(tmp_path):
    dataset = make_shelves(tmp_path / "dataset", passages=4)
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda _: annotation.audit(dataset, via="csv"), range(4)))
    assert sorted(result.drawn for result in results) == [0, 0, 0, 2]
    assert len({result.handouts[0].place for result in results}) == 1
