import json
from pathlib import Path

import pytest

import annotation
from cli import sqg_data
from sqg_data import SqgError
from tests.annotation.gold.crates import SECRET, add_crates, answer, careful, is_gold, take_both_rounds, thoughtless
from tests.annotation.simulation import (
    audit_by_sheet,
    exported,
    fill,
    read_rows,
    span_by_sheet,
    task_rows,
    vote_by_sheet,
)
from tests.helpers import refusal, run


def passages_on(handouts):
    return {row["text"] for each in handouts for row in read_rows(each.place) if row["task"] == "passage"}


def working(project):
    return {each.annotator for each in annotation.project_status(project).annotators if each.active}


@pytest.mark.parametrize("via", ["csv", "xlsx"])
def test_a_newcomer_practises_reads_why_passes_and_joins(project, via):
    add_crates(project)
    practice = annotation.qualify(project, ["di"], turns=4, via=via)
    assert [(each.standing, each.left) for each in practice.trials] == [("practice", 9)]
    assert SECRET not in str([read_rows(each.place) for each in practice.handouts])
    assert [each.new for each in annotation.qualify(project, ["di"]).handouts] == [0, 0]
    assert "Go on qualifying di" in annotation.project_status(project).next_steps[0]

    answer(practice.handouts, di=thoughtless)
    test = annotation.qualify(project)
    page = test.explanations["di"].read_text()
    assert "You got 6 of 9 right" in page
    assert SECRET in page
    assert not passages_on(practice.handouts) & passages_on(test.handouts)
    assert "di" not in working(project)

    answer(test.handouts)
    (trial,) = annotation.qualify(project).trials
    assert (trial.standing, trial.scores) == ("passed", {"vote": (5, 5, 1, 1), "span": (4, 4, 2, 2)})
    assert "di" in {each.person for each in annotation.push(project)}
    assert annotation.project_status(project).batches == {}
    assert {each.decided_by for each in exported(project, include_unaudited=True).values()} == {"rules"}


@pytest.mark.parametrize("stage", ["vote", "span"])
def test_one_answer_to_everything_fails_at_any_pass_mark(project, stage):
    add_crates(project)

    def lazy(row):
        return thoughtless(row) if stage in row else careful(row)

    assert take_both_rounds(project, ["di"], {"pass_mark": 0.1}, di=lazy)["di"].standing == "failed"
    with pytest.raises(SqgError, match="has not passed"):
        annotation.join(project, ["di"])


def test_a_failure_is_final_and_a_new_test_has_other_passages(project):
    add_crates(project)
    answer(annotation.qualify(project, ["di"], turns=4, via="csv").handouts)
    first = annotation.qualify(project).handouts
    answer(first, di=thoughtless)
    annotation.qualify(project)
    answer(first)
    assert annotation.pull(project).changed == 3
    assert [trial.standing for trial in annotation.qualify(project, ["di"]).trials] == ["failed"]

    second = annotation.qualify(project, ["di"], turns=4, again=True)
    assert [(trial.attempt, trial.standing) for trial in second.trials] == [(2, "test")]
    assert not passages_on(first) & passages_on(second.handouts)
    answer(second.handouts)
    annotation.qualify(project)
    assert "di" in working(project)


def test_annotators_get_no_work_until_they_pass_and_lose_their_seats_if_they_fail(project):
    add_crates(project, 4)  # two people can share the same four
    annotation.qualify(project, ["a1", "a2"], turns=4, via="csv")
    assert {each.person for each in annotation.push(project)} == {"a3"}
    take_both_rounds(project, [], a2=thoughtless)
    assert working(project) == {each.person for each in annotation.push(project)} == {"a1", "a3"}
    assert {Path(each.place).suffix for each in annotation.push(project)} == {".xlsx"}


def test_leaving_ends_a_trial(project):
    add_crates(project)
    annotation.qualify(project, ["di"], turns=4, via="csv")
    annotation.leave(project, ["di"])
    result = annotation.qualify(project)
    assert (result.trials[0].standing, result.handouts) == ("left", [])


def test_audited_work_is_gold_only_for_those_who_have_not_seen_it(project):
    vote_by_sheet(project, a3=["p0.1"])
    span_by_sheet(project)
    with pytest.raises(SqgError, match="passed the audit"):
        annotation.add_gold(project)
    audit_by_sheet(project, lambda _: {"verdict": "accept"})
    before = annotation.measure_agreement(project).figures(), exported(project)
    assert annotation.add_gold(project).new == 4
    with pytest.raises(SqgError, match="too little gold that a1 has not seen"):
        annotation.qualify(project, ["a1"], turns=3)
    assert take_both_rounds(project, ["di"], {"turns": 3})["di"].standing == "passed"
    assert (annotation.measure_agreement(project).figures(), exported(project)) == before

    for source in (project, project.with_name("exported")):
        other = project.with_name(f"from-{source.name}")
        annotation.create_project(other, project.with_name("dataset"), ["A1", "ed"], votes=1)
        assert annotation.add_gold(other, source).new == 4
        with pytest.raises(SqgError, match="too little gold that A1 has not seen"):
            annotation.qualify(other, ["A1"], turns=3)
        assert take_both_rounds(other, ["ed"], {"turns": 3})["ed"].standing == "passed"


def test_the_command_says_what_is_missing_and_starts_nothing(project):
    assert "has no gold" in refusal(sqg_data, "project", "qualify", project, "--annotators", "di")
    add_crates(project, 3)
    assert "too little gold" in refusal(sqg_data, "project", "qualify", project, "--annotators", "di", "--turns", 4)
    assert json.loads(run(sqg_data, "project", "qualify", project, "--json").stdout)["trials"] == []


def test_an_unreadable_row_is_reported_and_the_rest_is_kept(project):
    add_crates(project)
    votes, _ = annotation.qualify(project, ["di"], turns=4, via="csv").handouts
    assert all(map(is_gold, task_rows(votes.place)))
    fill(votes.place, lambda row: {"vote": "maybe" if row["turn"] == "1" else "keep"})
    with pytest.raises(SqgError, match=r"'maybe' is not understood.*Stored 4 new"):
        annotation.qualify(project)
