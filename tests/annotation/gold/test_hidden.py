import json
import shutil

import pytest

import annotation
from annotation.core.keys import number_in
from annotation.project.reports.checks import is_drifting
from cli import sqg_data
from tests.annotation.gold.crates import add_crates, answer, careful, is_gold, thoughtless
from tests.annotation.simulation import audit_by_sheet, exported, read_rows, span_by_sheet, task_rows, vote_by_sheet
from tests.helpers import run


@pytest.fixture
def watched(make_project):
    project = make_project(passages=12)
    add_crates(project, 12)
    annotation.hide_gold(project, 0.25)
    return project


def test_hidden_gold_has_its_share_and_looks_like_other_work(watched):
    handouts = annotation.push(watched, via="csv")
    for handout in handouts:
        rows = task_rows(handout.place)
        gold, real = ([row for row in rows if is_gold(row) == wanted] for wanted in (True, False))
        assert (len(gold), len(real)) == (15, 60)
        assert {row["note"] for row in rows} == {""}
        assert {len(row["task"]) for row in rows} == {19}
        numbers = [[number_in(row["task"]) for row in each] for each in (gold, real)]
        assert min(numbers[0]) < max(numbers[1])
    assert [each.new for each in annotation.push(watched)] == [0, 0, 0]


def test_hidden_gold_asks_as_few_turns_of_a_passage_as_real_work_does(make_project):
    project = make_project(passages=12, review_turns=12)
    add_crates(project, 12)
    annotation.hide_gold(project, 0.25)
    handouts = annotation.push(project, via="csv")
    gold = [row["question"].partition(".")[0] for row in task_rows(handouts[0].place) if is_gold(row)]
    assert len(gold) == len(set(gold)) == 3
    answer(handouts)
    annotation.pull(project)
    assert {each.stage for each in annotation.push(project)} == {"span"}
    assert [each.hidden["vote"].right for each in annotation.check_annotators(project).annotators] == [3] * 3


def test_answers_to_gold_reach_neither_kappa_nor_the_audit_nor_the_export(watched, capsys):
    def wrong_on_gold(row):
        return {"vote": "keep" if row["answer"] == "yes" else "delete"} if is_gold(row) else careful(row)

    answer(annotation.push(watched, via="csv"), a1=wrong_on_gold)
    assert annotation.pull(watched).new == 3 * 75
    assert "a1 may be drifting: 0 of their last 15 hidden gold votes" in capsys.readouterr().err
    spans = annotation.push(watched)
    voted_on = {row["question"] for sheet in watched.glob("sheets/*vote*") for row in task_rows(sheet) if is_gold(row)}
    assert not voted_on & {row["question"] for each in spans for row in read_rows(each.place)}
    answer(spans, a2=thoughtless)
    annotation.pull(watched)

    assert annotation.measure_agreement(watched).fleiss_kappa == 1
    assert sum(batch.size for batch in audit_by_sheet(watched).batches) == 3 * 60 + 48
    assert {name[0] for name in exported(watched)} == {"p"}
    checks = json.loads(run(sqg_data, "project", "status", watched, "--json").stdout)["checks"]["annotators"]
    drifting = [
        (each["annotator"], stage) for each in checks for stage, score in each["hidden"].items() if score["drifting"]
    ]
    assert drifting == [("a1", "vote"), ("a2", "span")]


def test_gold_that_runs_out_is_reported_and_holds_up_no_work(make_project, capsys):
    project = make_project(passages=12)
    add_crates(project, 1)
    annotation.hide_gold(project, 0.25)
    assert [each.tasks for each in annotation.push(project, via="csv")] == [65] * 3
    assert "has run out for a1, a2, a3" in capsys.readouterr().err


def test_real_work_with_scrambled_keys_survives_a_restore(project):
    add_crates(project)
    backup = shutil.copytree(project, project.with_name("backup"))
    sheets = vote_by_sheet(project)
    assert annotation.pull(backup, list(sheets.values())).new == 60


def test_somebody_who_only_confirms_is_flagged(make_project):
    project = make_project(passages=18)
    vote_by_sheet(project)
    changed = []

    def change_the_first(row):
        changed.append(row)
        return {"span": "ok" if changed[1:] else "Shelf"}

    span_by_sheet(project, change_the_first)
    checks = annotation.check_annotators(project).annotators
    assert sorted((each.changed, each.prefilled, each.only_confirms) for each in checks) == [
        (0, 24, True),
        (0, 24, True),
        (1, 24, False),
    ]
    assert run(sqg_data, "project", "status", project).stdout.count("has only ever confirmed") == 2
    assert "1 of 24 (4%)" in annotation.write_report(project).read_text()


@pytest.mark.parametrize("marked", [0, 1, 4, 15, 50])
def test_the_drift_test_agrees_with_scipy(marked):
    from scipy.special import bdtr

    assert [is_drifting(right, marked) for right in range(marked + 1)] == [
        bool(bdtr(right, marked, 0.95) < 0.05 - 1e-12) for right in range(marked + 1)
    ]
