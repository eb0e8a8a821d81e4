"""Projects that ask for less: a third vote only where it is needed, some splits, or the riskiest turns."""

import pytest

import annotation
import sqg_data
from sqg_data import SqgError
from tests.annotation.simulation import (
    TUESDAY,
    audit_by_sheet,
    exported,
    fill,
    make_shelves,
    name_of,
    progress_of,
    sheets_by_person,
    span_by_sheet,
    task_rows,
    vote_by_sheet,
    voting,
)


def votes_left(project):
    return sorted(each.votes_left for each in annotation.project_status(project).annotators)


def vote_with_one_error(project, turn):
    sheets = sheets_by_person(project, "vote", via="csv")
    voters = [name for name, sheet in sheets.items() if turn in map(name_of, task_rows(sheet))]
    vote_by_sheet(project, **{voters[0]: [turn]})
    return voters


def test_only_a_split_turn_gets_a_third_vote_and_its_passages_spans_wait_for_it(make_project):
    project = make_project(passages=6, third_vote="if-needed")
    assert votes_left(project) == [20, 20, 20]
    voters = vote_with_one_error(project, "p0.1")
    status = annotation.project_status(project)
    assert (status.decided, status.to_adjudicate, status.spans_held) == (29, 0, 3)
    [(third, sheet)] = sheets_by_person(project, "vote").items()
    assert third not in voters
    assert list(map(name_of, task_rows(sheet))) == ["p0.1"]
    fill(sheet, voting())
    annotation.pull(project, day=TUESDAY)
    span_by_sheet(project)
    decisions = exported(project, include_unaudited=True)
    assert decisions["p0.1"].decided_by.startswith("vote:a1+a2+a3 span:")
    assert [name for name, each in decisions.items() if each.decided_by.count("+") != 1] == ["p0.1"]


def test_kappa_uses_the_first_two_votes_and_says_so(make_project):
    project = make_project(passages=6, third_vote="if-needed")
    assert annotation.measure_agreement(project).items == 0
    vote_with_one_error(project, "p0.1")
    before = annotation.measure_agreement(project)
    vote_by_sheet(project, day=TUESDAY)
    after = annotation.measure_agreement(project)
    assert (after.votes, after.votes_per_item, after.items_left_out) == (60, 2, 0)
    assert after.fleiss_kappa == before.fleiss_kappa < 1
    assert any("first two votes of every turn" in caveat for caveat in after.caveats())
    assert [(len(each.votes), each.majority) for each in after.disputed] == [(3, "keep")]


def test_a_rejected_first_vote_is_done_again_and_needs_no_third(make_project):
    project = make_project(passages=1, third_vote="if-needed")
    careless, _ = vote_with_one_error(project, "p0.1")
    audit_by_sheet(project)
    assert list(sheets_by_person(project, "vote")) == [careless]
    vote_by_sheet(project, day=TUESDAY)
    assert (annotation.project_status(project).decided, votes_left(project)) == (5, [0, 0, 0])


def test_the_third_voter_stands_in_for_a_leaver(make_project):
    project = make_project(passages=3, third_vote="if-needed")
    annotation.leave(project, ["a1"])
    vote_by_sheet(project, a2=["p1.1"])
    status = annotation.project_status(project)
    assert (status.decided, status.to_adjudicate) == (14, 1)
    assert annotation.measure_agreement(project).votes == 30


def test_people_who_join_one_by_one_share_the_first_two_votes(make_project):
    project = make_project(passages=6, annotators=["a1"], third_vote="if-needed")
    annotation.join(project, ["a2"])
    annotation.join(project, ["a3"])
    assert votes_left(project) == [20, 20, 20]


def test_a_sheet_that_is_out_still_counts_after_a_third_voter_joins(make_project):
    project = make_project(annotators=["a1", "a2"], third_vote="if-needed")
    sheets = sheets_by_person(project, "vote", via="csv")
    annotation.join(project, ["a3"])
    fill(sheets["a1"], voting())
    assert annotation.pull(project).set_aside == {}
    assert progress_of(project, "a1").votes_done == 20


def test_a_project_on_one_split_leaves_the_others_alone(tmp_path):
    dataset, project = tmp_path / "dataset", tmp_path / "project"
    sqg_data.build_from_coqa(demo=True, output=dataset)
    in_test = [each for each in sqg_data.Dataset(dataset).decisions() if each.split == "test"]
    assert annotation.create_project(project, dataset, ["a1", "a2", "a3"], splits=["test"]).in_review == len(in_test)
    vote_by_sheet(project)
    assert not annotation.measure_agreement(project).hard_turns_only
    decisions = exported(project, include_unaudited=True).values()
    assert {each.split for each in decisions if each.decided_by != "rules"} == {"test"}


def test_review_turns_takes_the_riskiest(make_project):
    project = make_project(review_turns=3)
    sheet = sheets_by_person(project, "vote", via="csv")["a1"]
    assert list(map(name_of, task_rows(sheet))) == ["p0.3", "p1.3", "p2.3"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"third_vote": "if-needed", "votes": 5}, "majority of three"),
        ({"third_vote": "if-needed", "decide": "unanimous"}, "majority of three"),
        ({"review_turns": 5, "review_share": 0.5}, "Leave out one"),
        ({"splits": ["test"]}, "has no turns in test"),
        ({"splits": ["dev"]}, "splits"),
        ({"splits": "train"}, "splits"),
    ],
)
def test_settings_that_make_no_project_are_refused(tmp_path, options, message):
    with pytest.raises(SqgError, match=message):
        annotation.create_project(tmp_path / "project", make_shelves(tmp_path / "dataset", 1), ["a1"], **options)
    assert not (tmp_path / "project").exists()
