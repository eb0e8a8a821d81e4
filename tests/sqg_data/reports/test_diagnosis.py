import json

import pytest

from cli import sqg_data
from sqg_data import build_from_table, diagnose
from tests.helpers import CASES, make_dataset, make_passage, run

TEXT = "Mara Lind opened a bakery in Oxford in 2019. She sells 40 loaves a day. Her cousin Theo drives the van."


def test_a_near_copy_is_a_warning_and_no_fault(tmp_path):
    turns = [("Who drives?", "Theo")]
    test = [make_passage(TEXT.replace("40", "50"), turns, "copy"), make_passage("Theo has a red van.", turns, "own")]
    dataset = make_dataset(tmp_path / "d", train=[make_passage(TEXT, turns)], test=test)
    result = run(sqg_data, "validate", dataset, "--json")
    report = json.loads(result.stdout)
    assert (report["valid"], report["faults"]) == (True, [])
    [warning] = report["warnings"]
    assert "with the train split: 1 of the test split's 2 passages ('copy')" in warning
    assert f"Warning: {warning}" in result.stderr


@pytest.mark.parametrize(
    ("turns", "warning"),
    [
        ([("Where?", "Oxford"), ("Where?", "the van"), ("Mara or Theo?", "Theo"), ("Which theory?", "Theo")], None),
        (
            [("Where?", "Oxford"), ("where", "Oxford")],
            "repeated within its passage in 1 of 2 turns (passage 'p' turn 2)",
        ),
        ([("Who drives the bakery's van?", name) for name in ("Mara", "Theo")], "repeated within its passage"),
        ([("Who is Mara Lind?", "Mara Lind")], "gives its answer away in 1 of 1 turn"),
        ([(" ", "Mara")], "is empty"),
        ([("What?", word) for word in TEXT.split()[5:17] if word != "in"], "One question, 'What?', is repeated in 10"),
    ],
)
def test_poor_questions(tmp_path, turns, warning):
    warnings = diagnose(make_dataset(tmp_path / "d", [make_passage(TEXT, turns)]))
    assert [warning in each for each in warnings] == ([True] if warning else [])


def test_a_build_that_kept_almost_nothing_is_told_again_with_its_cause(tmp_path):
    swapped = {"question": "answer", "answer": "question", "passage": "text"}
    report = build_from_table(test=CASES / "answer-cell-holds-a-record.csv", output=tmp_path / "d")
    assert diagnose(report.dataset) == list(report.warnings)
    assert "0 of 3 turns. Most likely the answers are records" in report.warnings[0]
    report = build_from_table(test=CASES / "wrong-passage-column.csv", columns=swapped, output=tmp_path / "d")
    assert any("swapped" in warning for warning in diagnose(report.dataset))
