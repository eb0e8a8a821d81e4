"""Sharing out the work, and deciding turns, as people come and go."""

import shutil
from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import annotation
from annotation.core.arrays import NONE
from annotation.project.state.aggregation import DELETE, KEEP, UNDECIDED, aggregate_votes
from annotation.project.state.records import Stage
from annotation.project.state.snapshot import State
from annotation.project.state.store import Project
from annotation.project.tasks.recording import RESEATED
from tests.annotation.simulation import (
    MONDAY,
    audit_by_sheet,
    exported,
    fill,
    make_shelves,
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

FIVE = ["a1", "a2", "a3", "a4", "a5"]


def loads(project):
    return [each.votes_left for each in annotation.project_status(project).annotators]


def test_work_is_shared_evenly_a_passage_at_a_time(make_project):
    project = make_project(passages=21, annotators=FIVE)
    assert max(loads(project)) - min(loads(project)) <= 5
    sheets = [
        Counter(name_of(row).split(".")[0] for row in task_rows(sheet))
        for sheet in sheets_by_person(project, "vote", via="csv").values()
    ]
    assert {count for passages in sheets for count in passages.values()} == {5}
    assert set(sum(sheets, Counter()).values()) == {15}


def test_a_limit_tops_each_person_up_to_whole_passages(project):
    sheet = sheets_by_person(project, "vote", via="csv", limit=7)["a1"]
    assert len(task_rows(sheet)) == 10
    assert sum(handout.new for handout in annotation.push(project, limit=7)) == 0
    fill(sheet, lambda row: name_of(row).startswith("p0") and voting()(row))
    annotation.pull(project)
    assert [(each.person, each.new) for each in annotation.push(project, limit=7) if each.new] == [("a1", 5)]


def test_a_review_share_sends_the_least_sure_turns_in_their_context(make_project):
    project = make_project(review_share=0.2)
    rows = read_rows(vote_by_sheet(project, a1=["p1.3"], a2=["p1.3"])["a1"])
    assert [row["task"][0] for row in rows if "p0." in row["question"]] == ["c", "c", "T"]  # no verdict shows
    [follower] = [
        row
        for sheet in sheets_by_person(project, "span").values()
        for row in task_rows(sheet)
        if "p1." in row["question"]
    ]
    assert name_of(follower) == "p1.4"  # it was not in review, but has lost the turn before it
    decisions = exported(project, include_unaudited=True)
    assert (decisions["p1.3"].reason, decisions["p1.3"].confidence) == ("not_a_span", 0.667)
    assert decisions["p1.1"].decided_by == "rules"
    assert "cannot be set beside the 0.83" in (project.parent / "exported/README.md").read_text(encoding="utf-8")


def test_spans_wait_for_all_of_a_passages_votes(project):
    sheets = sheets_by_person(project, "vote", via="csv")
    for name, sheet in sheets.items():
        fill(sheet, lambda row, name=name: (name, name_of(row)) != ("a3", "p0.5") and voting()(row))
    annotation.pull(project)
    rows = [row for sheet in sheets_by_person(project, "span").values() for row in read_rows(sheet) if row["turn"]]
    assert {name_of(row)[:2] for row in rows} == {"p1", "p2", "p3"}
    assert [name_of(row) for row in rows if row["task"] == "DELETED"] == [
        name_of(row) for row in rows if row["turn"] == "2"
    ]


def test_a_kept_turn_without_a_span_stays_out_until_somebody_marks_one(project):
    vote_by_sheet(project, a1=["p0.2"], a2=["p0.2"])
    assert not exported(project, include_unaudited=True)["p0.2"].keep
    span_by_sheet(project, lambda row: {"span": {"p0.2": "holds", "p0.3": "No span."}.get(name_of(row), "OK")})
    decisions = exported(project, include_unaudited=True)
    assert (decisions["p0.2"].start, decisions["p0.2"].reason, decisions["p0.3"].reason) == (8, None, "not_a_span")


def test_two_annotators_tie_and_a_ruling_decides(make_project, capsys):
    project = make_project(annotators=["a1", "a2"])
    assert "should get 3 votes, but will get 2" in capsys.readouterr().err
    vote_by_sheet(project, a1=["p0.1"])
    [handout] = annotation.adjudicate(project).handouts
    assert [(name_of(row), row["note"]) for row in task_rows(handout.place)] == [("p0.1", "Votes: 1 keep, 1 delete")]
    fill(handout.place, lambda row: {"vote": "delete"})
    assert annotation.adjudicate(project).waiting == 0
    assert (exported(project)["p0.1"].keep, exported(project)["p0.1"].decided_by) == (False, "ruling:manager")


def test_splits_go_to_adjudication_on_request(project):
    vote_by_sheet(project, a1=["p0.1"])
    assert (annotation.adjudicate(project).waiting, annotation.adjudicate(project, splits=True).waiting) == (0, 1)


def test_a_newcomer_takes_over_passages_and_the_old_sheets_are_replaced(make_project):
    project = make_project(passages=8)
    old = sheets_by_person(project, "vote", via="csv")
    annotation.join(project, ["a4"])
    assert loads(project) == [30] * 4
    assert [handout.replaces for handout in annotation.push(project)] == [
        *((sheet.name,) for sheet in old.values()),
        (),
    ]


def test_replacing_an_annotator_leaves_every_turn_three_votes_by_three_people(make_project):
    project = make_project(passages=8)
    old = sheets_by_person(project, "vote", via="csv")
    annotation.join(project, ["a4"])
    annotation.leave(project, ["a2"])
    assert loads(project) == [40, 0, 40, 40]
    fill(old["a1"], voting())
    pulled = annotation.pull(project)
    assert (pulled.new, pulled.set_aside) == (30, {RESEATED: 10})
    for handout in annotation.push(project):
        fill(handout.place, voting())
    annotation.pull(project)
    agreement = annotation.measure_agreement(project)
    assert (agreement.votes, agreement.items_left_out, loads(project)) == (120, 0, [0] * 4)


def test_a_leavers_late_work_counts_until_the_successor_has_done_it(make_project):
    project = make_project(passages=2, annotators=["a1", "a2"], votes=1)
    late = sheets_by_person(project, "vote", via="csv")["a1"]
    annotation.leave(project, ["a1"])
    assert loads(project) == [0, 10]
    fill(late, lambda row: row["turn"] == "1" and voting()(row))
    assert annotation.pull(project).new == 1
    for handout in annotation.push(project):
        fill(handout.place, voting())
    assert annotation.pull(project).new == 9
    fill(late, voting())
    assert annotation.pull(project).set_aside == {"somebody else had done the task": 4}
    assert annotation.measure_agreement(project).votes == 10


def test_a_leavers_rejected_work_goes_to_somebody_else_or_is_not_waited_for(project):
    vote_by_sheet(project, a3=["p0.1", "p1.1"])
    annotation.leave(project, ["a3"])
    audit_by_sheet(project)
    assert (loads(project), annotation.project_status(project).decided) == ([0, 0, 0], 20)
    annotation.join(project, ["a4"])
    assert progress_of(project, "a4").votes_left == 20


@pytest.fixture(scope="module")
def untouched_project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("untouched")
    annotation.create_project(folder / "project", make_shelves(folder / "dataset", 6, 2), FIVE[:3])
    return folder / "project"


@settings(max_examples=12)
@given(st.lists(st.sampled_from([*FIVE, "work"]), max_size=7))
def test_nobody_ever_has_two_votes_on_a_turn(tmp_path_factory, untouched_project, events):
    project, active = shutil.copytree(untouched_project, tmp_path_factory.mktemp("churn") / "project"), set(FIVE[:3])
    for event in events:
        if event == "work":
            work_a_day(project, MONDAY, 3, {})
        else:
            (annotation.leave if event in active else annotation.join)(project, [event])
            active ^= {event}
    with Project.open(project) as opened:
        state = State(opened)
    holders = state.holders(Stage.VOTE)
    assert {state.names[person] for person in holders.flat if person != NONE} <= active
    for voters, seated in zip(state.voters, holders[state.passage_of], strict=True):
        panel = [person for person in np.where(voters == NONE, seated, voters) if person != NONE]
        assert len(set(panel)) == len(panel)


@pytest.mark.parametrize(
    ("ballots", "panel", "majority", "unanimous"),
    [
        ([KEEP, KEEP, KEEP], 3, KEEP, KEEP),
        ([DELETE, KEEP, DELETE], 3, DELETE, UNDECIDED),
        ([KEEP, NONE, KEEP], 3, KEEP, UNDECIDED),
        ([KEEP, NONE, NONE], 3, UNDECIDED, UNDECIDED),
        ([KEEP, DELETE, NONE], 2, UNDECIDED, UNDECIDED),
        ([NONE, NONE, NONE], 0, UNDECIDED, UNDECIDED),
    ],
)
def test_outcomes(ballots, panel, majority, unanimous):
    arrays = np.array([ballots]), np.array([[1, 2, 3]]), np.array([panel])
    assert [aggregate_votes(*arrays, method)[0] for method in ("majority", "unanimous")] == [majority, unanimous]


def test_dawid_skene_trusts_the_careful_over_the_many(make_project):
    project = make_project(passages=60, turns=8, annotators=FIVE, votes=5, decide="dawid-skene")
    work_a_day(project, MONDAY, None, {"a3": 0.45, "a4": 0.45, "a5": 0.45})
    with Project.open(project) as opened:
        state = State(opened)
    by_majority = aggregate_votes(state.ballots, state.voters, state.panel, "majority")
    assert (state.outcomes == state.rules_keep).all()
    assert (by_majority != state.rules_keep).sum() > 20
