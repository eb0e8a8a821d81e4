import json
import shlex
from datetime import UTC, datetime, timedelta

import pytest

import annotation
import cli
from annotation.project.state.records import Stage
from tests.annotation.gold.crates import add_crates
from tests.annotation.simulation import (
    MONDAY,
    audit_against_the_truth,
    fill,
    make_shelves,
    vote_by_sheet,
    work_a_day,
)
from tests.helpers import refusal, run

FLAWLESS = {"vote_error": 0, "span_error": 0}


@pytest.fixture
def dataset(tmp_path):
    """100 turns: 20 that are half likely to be wrong, and 80 with a confidence of 0.9."""
    return make_shelves(tmp_path / "dataset", 20)


def test_hours_and_errors_by_hand(dataset):
    """A riskiest turn opens a passage: 2 x (5 + 30) s of votes, 15 + 30 s of span work, and a tenth for the audit."""
    plan = annotation.plan_project(dataset, 10.5 * 126.5 / 3600, rate=36, **FLAWLESS)
    assert (plan.review_turns, plan.cost) == (10, 12.65)
    assert plan.errors_before == pytest.approx(20 * 0.525 + 20 * 0.1 + 60 * 0.1018)
    assert plan.errors_before - plan.errors_after == pytest.approx(10 * 0.525)
    assert sum(group.errors_after for group in plan.groups) == pytest.approx(plan.errors_after)


def test_the_printed_command_creates_the_planned_project(dataset, monkeypatch):
    monkeypatch.chdir(dataset.parent)
    plan = json.loads(run(cli.sqg_data, "project", "plan", dataset, "--hours", 1, "--plot", "p.svg", "--json").stdout)
    created = json.loads(run(cli.sqg_data, *shlex.split(plan["command"])[1:], "--json").stdout)
    assert 20 < created["in_review"] == plan["review_turns"] < 100
    assert sum(each["votes_left"] for each in created["annotators"]) == 2 * plan["review_turns"]
    assert "Hours of work" in (dataset.parent / "p.svg").read_text()


def test_it_says_where_people_do_worse_and_what_cannot_be_reached(dataset):
    printed = run(cli.sqg_data, "project", "plan", dataset, "--hours", 99, "--vote-error", 0.25).stdout
    assert "People review 20 of 100" in printed
    assert "on the other 80 turns, people would do no better, or worse" in printed
    assert "99% cannot be reached" in printed
    assert "fails 100% of audits" in printed
    hopeless = annotation.plan_project(dataset, 99, span_error=0.6)
    assert (hopeless.command, hopeless.hours, hopeless.errors_after) == (None, 0, hopeless.errors_before)


def test_an_audit_beside_the_dataset_or_a_stated_accuracy_corrects_the_errors(dataset):
    assert annotation.plan_project(dataset, 1, accuracy=0.7).errors_before == pytest.approx(30)
    for handout in annotation.certify(dataset, 0.001, via="csv").handouts:
        fill(handout.place, lambda row: {"verdict": "reject" if row["turn"] in "145" else "accept"})
    annotation.certify(dataset)
    errors = {group.kind: group.errors_before for group in annotation.plan_project(dataset, 1).groups}
    assert errors == pytest.approx({"Follow a deleted turn": 0, "Other unsure decisions": 60})


def test_a_projects_timed_and_audited_work_replaces_the_assumptions(make_project, tmp_path):
    project = make_project(passages=8)
    work_a_day(project, MONDAY, 99, dict.fromkeys(["a1", "a2", "a3"], 0.2), [Stage.VOTE])  # 2 to 6 s a vote
    audit_against_the_truth(project, min_sample=99)
    assumed = annotation.plan_project(tmp_path / "dataset", 1, project=project).assumptions
    assert assumed.measured == ("vote_pace", "vote_error")
    assert assumed.vote_pace.task + assumed.vote_pace.reading / 5 == pytest.approx(4, abs=0.3)
    assert assumed.vote_error == pytest.approx(0.2, abs=0.1)
    stated = annotation.plan_project(tmp_path / "dataset", 1, project=project, vote_seconds=9).assumptions
    assert (stated.vote_pace.task, stated.measured) == (9, ("vote_error",))


def test_hours_spent_give_the_pace_of_sheets(project, tmp_path):
    vote_by_sheet(project)  # by default, 60 votes and 12 readings would take 660 s
    assumed = annotation.plan_project(tmp_path / "dataset", 1, project=project, hours_spent=1320 / 3600).assumptions
    assert assumed.vote_pace == pytest.approx((10, 60))


def test_hours_spent_went_to_gold_too(project, tmp_path):
    add_crates(project)
    annotation.hide_gold(project, 0.25)
    vote_by_sheet(project)  # and 15 votes and 3 readings of gold would take 165 s
    assumed = annotation.plan_project(tmp_path / "dataset", 1, project=project, hours_spent=825 / 3600).assumptions
    assert assumed.vote_pace == pytest.approx((5, 30))


def test_a_second_plan_says_what_it_leaves_out_and_its_command_works(project, monkeypatch):
    monkeypatch.chdir(project.parent)
    vote_by_sheet(project := project.rename(project.with_name("sqg-project")))
    printed = run(cli.sqg_data, "project", "plan", "dataset", "--hours", 1).stdout
    assert "The work done in sqg-project is not counted" in printed
    assert "Created sqg-project-2" in run(cli.sqg_data, *shlex.split(printed.partition("To start: ")[2])[1:]).stdout
    annotation.export_project(project, "annotated", include_unaudited=True)
    assert "not counted" not in run(cli.sqg_data, "project", "plan", "annotated", "--hours", 1).stdout


def test_status_gives_a_finishing_date_at_the_measured_pace(make_project):
    project = make_project(passages=10)
    assert annotation.project_status(project).forecast is None
    for day in (0, 4):
        work_a_day(project, MONDAY + timedelta(day), 10, {}, [Stage.VOTE])
    status = annotation.project_status(project)
    assert (status.forecast.votes_a_day, status.forecast.votes_left, status.forecast.spans_left) == (12, 90, 40)
    finish = datetime.now(UTC).date() + timedelta(18)  # (90 + 3 x 40) / 12 days
    assert status.figures()["forecast"]["finish_date"] == finish.isoformat()
    assert f"ends on {finish}" in " ".join(status.summary())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--hours -1", "--hours cannot be -1"),
        ("--hours nan", "--hours cannot be nan"),
        ("--hours 1 --accuracy 90", "such as 0.9"),
        ("--hours 1 --votes 2", "odd number"),
        ("--hours 1 --annotators ann,bo", "as many annotators"),
        ("--hours 1 --split test", "has no turns in test"),
        ("--hours 1 --hours-spent 3", "--project"),
        ("--hours 1 --plot plan.txt", ".png"),
    ],
)
def test_bad_input_is_refused(dataset, monkeypatch, options, message):
    monkeypatch.chdir(dataset.parent)
    assert message in refusal(cli.sqg_data, "project", "plan", dataset, *options.split())
