import json
import random
from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

import cli
from sqg_data import Prediction
from sqg_data.predictions import write_predictions
from sqg_models import compare, evaluate, metrics
from sqg_models.evaluation.comparison_tables import markdown_table
from sqg_models.metrics.quick_scores import overlap_scores
from tests.helpers import make_dataset, make_passage, refusal, run

TURNS = [("Who fed the old goat?", "Ana"), ("What did she feed it?", "hay"), ("When did she do that?", "at noon")]
PASSAGES = [make_passage("Ana fed the goat hay at noon.", TURNS, f"p{number:02}") for number in range(40)]


def system(is_right):
    """Asks the reference question where `is_right(passage number, position)`, and else an unrelated one."""
    return [
        Prediction(passage.id, turn.turn_id, turn.question if is_right(number, position) else "Why not?")
        for number, passage in enumerate(PASSAGES)
        for position, turn in enumerate(passage.turns)
    ]


def by_chance(share, seed):
    rng = random.Random(seed)
    return system(lambda *_: rng.random() < share)


def rouge_by_passage(predictions):
    references = [question for question, _ in TURNS]
    asked = [prediction.question for prediction in predictions]
    return [overlap_scores(asked[start : start + 3], references)["rouge_l"] for start in range(0, len(asked), 3)]


@pytest.fixture(scope="module")
def dataset(tmp_path_factory):
    return make_dataset(tmp_path_factory.mktemp("comparison") / "dataset", train=PASSAGES[:2], test=PASSAGES)


def test_scores_are_those_of_evaluate_and_the_test_is_scipys(dataset):
    better, worse = by_chance(0.6, seed=1), by_chance(0.5, seed=2)
    comparison = compare({"better": better, "worse": worse}, dataset, meteor=False)

    alone = evaluate(worse, dataset, meteor=False)
    assert {name: estimate.value for name, estimate in comparison.systems["worse"].scores.items()} == pytest.approx(
        {name: getattr(alone, name) for name in ("bleu_1", "bleu_2", "bleu_3", "bleu_4", "rouge_l")}
    )
    expected = stats.ttest_rel(rouge_by_passage(better), rouge_by_passage(worse), alternative="greater").pvalue
    assert comparison.systems["worse"].lead_of_first["rouge_l"].p_value == pytest.approx(expected)


def test_the_interval_resamples_whole_passages(dataset):
    """All turns of a passage are right or all wrong, so resampling turns would give too narrow an interval."""
    predictions = system(lambda number, _: number % 2)
    estimate = compare({"s": predictions}, dataset, meteor=False).systems["s"].scores["rouge_l"]
    standard_error = np.std(rouge_by_passage(predictions)) / np.sqrt(len(PASSAGES))
    assert estimate.high - estimate.low == pytest.approx(2 * 1.96 * standard_error, rel=0.1)


def test_the_test_is_one_sided_and_a_tie_is_no_lead(dataset):
    middle = by_chance(0.5, seed=1)
    systems = {"middle": middle, "same": middle, "poor": by_chance(0.1, seed=2), "good": by_chance(0.9, seed=3)}
    leads = {name: s.lead_of_first.get("bleu_3") for name, s in compare(systems, dataset, meteor=False).systems.items()}
    assert leads["middle"] is None
    assert (leads["same"].low, leads["same"].high, leads["same"].p_value) == (0, 0, 1)
    assert leads["poor"].p_value < 0.001 < 0.999 < leads["good"].p_value
    assert leads["good"].high < 0 < leads["poor"].low


def test_the_table_finds_no_lead_between_two_scores_of_zero(dataset):
    def asking(question):
        return [replace(prediction, question=question) for prediction in by_chance(1, seed=0)]

    systems = {"pairs": asking("Did she sing so well?"), "words": asking("She did sing so well?")}
    table = markdown_table(compare({**systems, "right": by_chance(1, seed=0)}, dataset, meteor=False))
    bleu_3 = [line.split("|")[2].strip() for line in table.splitlines() if "p=" in line or "p<" in line]
    assert bleu_3 == ["both score 0", "-100.00 [-100.0, -100.0] p=1.000"]


def test_the_command_shows_a_cascade_by_turn_position(dataset, tmp_path):
    write_predictions(tmp_path / "steady.jsonl", system(lambda *_: True))
    write_predictions(tmp_path / "_a|$b$.jsonl", system(lambda _, position: position == 0))
    command = ["compare", tmp_path / "steady.jsonl", tmp_path / "_a|$b$.jsonl", "--no-meteor"]

    result = json.loads(run(cli.sqg, *command, "--dataset", dataset, "--json").stdout)
    first, *later = result["systems"]["_a|$b$"]["by_position"]["rouge_l"]
    assert max(later) < 25 < first == pytest.approx(100)
    assert result["turns_by_position"] == [40, 40, 40]

    table = run(cli.sqg, *command, dataset, "--plot", tmp_path / "plot.svg").stdout
    assert "| _a\\|$b$ " in table
    assert "(constant question)" in table
    assert "_a|$b$" in (tmp_path / "plot.svg").read_text()
    assert ".png" in refusal(cli.sqg, *command, dataset, "--plot", tmp_path / "plot.txt")


def test_a_metric_needs_only_its_registry_line_to_get_intervals_tests_and_a_column(dataset, monkeypatch):
    def count(hypotheses, references):
        return np.array([[ours == theirs, 1.0] for ours, theirs in zip(hypotheses, references, strict=True)])

    exact = metrics.Metric({"exact": "Exact match"}, count, lambda totals: 100 * totals[..., 0] / totals[..., 1])
    monkeypatch.setitem(metrics.METRICS, "exact", exact)
    monkeypatch.setitem(metrics.LABELS, "exact", "Exact match")
    comparison = compare({"all": system(lambda *_: True), "half": system(lambda n, _: n % 2)}, dataset, meteor=False)
    half = comparison.systems["half"]
    assert half.scores["exact"].low < half.scores["exact"].value == 50 == half.lead_of_first["exact"].value
    assert "Exact match" in markdown_table(comparison)


def test_one_passage_is_too_few(tmp_path):
    write_predictions(tmp_path / "p.jsonl", system(lambda *_: True)[:3])
    dataset = make_dataset(tmp_path / "dataset", test=PASSAGES[:1])
    assert "one passage" in refusal(cli.sqg, "compare", tmp_path / "p.jsonl", dataset, "--no-meteor")
