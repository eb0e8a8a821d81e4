import csv
import io
import json
from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

import cli
from benchmarks.seed_tests import false_alarms
from sqg_data.predictions import write_predictions
from sqg_models import compare, evaluate
from sqg_models.evaluation.comparison_tables import csv_table, latex_table, markdown_table
from sqg_models.evaluation.seeds import Sample, infer
from tests.helpers import make_dataset, run
from tests.sqg_models.evaluation.test_comparison import PASSAGES, by_chance


@pytest.fixture(scope="module")
def dataset(tmp_path_factory):
    return make_dataset(tmp_path_factory.mktemp("seeds") / "dataset", train=PASSAGES[:2], test=PASSAGES)


def sample(values):
    return Sample(values.mean(axis=1), values)


def seeds_of(*shares):
    return [by_chance(share, seed=100 * share + seed) for seed, share in enumerate(shares)]


def test_with_one_seed_each_it_is_the_paired_t_test():
    ours, theirs = np.random.default_rng(0).normal(size=(2, 1, 30))
    expected = stats.ttest_rel(ours[0], theirs[0], alternative="greater").pvalue
    assert infer(sample(ours), sample(theirs)).p_value == pytest.approx(expected)


def test_where_passages_agree_it_is_welchs_test_over_seeds():
    ours, theirs = np.array([3.0, 4.5, 4.0]), np.array([1.0, 3.9, 2.0, 0.5])
    lead = infer(*(sample(np.repeat(scores[:, None], 20, axis=1)) for scores in (ours, theirs)))
    assert lead.p_value == pytest.approx(stats.ttest_ind(ours, theirs, equal_var=False, alternative="greater").pvalue)
    assert (lead.low, lead.high) == pytest.approx(stats.ttest_ind(ours, theirs, equal_var=False).confidence_interval())


def test_luck_with_seeds_is_seldom_taken_for_a_lead():
    over_both, over_passages, covered = false_alarms(seeds=3, seed_spread=2.0, trials=400)
    assert over_both < 0.08 < 0.25 < over_passages
    assert covered > 0.92


def test_a_steady_lead_is_significant_and_one_lucky_seed_is_not(dataset):
    lucky, steady, plain = seeds_of(0.95, 0.3, 0.35), seeds_of(0.55, 0.55, 0.55), seeds_of(0.3, 0.3, 0.3)

    def p_value(ours, theirs):
        return compare({"a": ours, "b": theirs}, dataset, meteor=False).systems["b"].lead_of_first["rouge_l"].p_value

    assert p_value(lucky[0], plain[0]) < 0.001
    assert p_value(steady, plain) < 0.01 < 0.1 < p_value(lucky, plain)
    assert p_value([plain[0]] * 2, [plain[0]] * 2) == 1


def test_files_are_grouped_by_seed_into_means_and_spreads(dataset, tmp_path):
    files = dict(zip(["a", "b", "a@2", "a@10"], seeds_of(0.5, 0.3, 0.6, 0.8), strict=True))
    paths = [tmp_path / f"{name}.jsonl" for name in files]
    for path, predictions in zip(paths, files.values(), strict=True):
        write_predictions(path, predictions)
    command = ["compare", *paths, dataset, "--no-meteor", "--json"]
    systems = json.loads(run(cli.sqg, *command, "--seeds").stdout)["systems"]

    alone = [evaluate(files[name], dataset, meteor=False).bleu_3 for name in ("a", "a@2", "a@10")]
    assert systems["a"]["by_seed"]["bleu_3"] == pytest.approx(alone)
    assert systems["a"]["scores"]["bleu_3"]["value"] == pytest.approx(np.mean(alone))
    assert systems["a"]["spread"]["bleu_3"] == pytest.approx(np.std(alone, ddof=1))
    assert (systems["b"]["seeds"], systems["b"]["spread"]) == (1, {})
    assert list(json.loads(run(cli.sqg, *command).stdout)["systems"]) == list(files)


def test_latex_marks_nothing_among_figures_that_print_alike(dataset):
    comparison = compare({"a": seeds_of(0.9, 0.9), "b": seeds_of(0.3, 0.3)}, dataset, meteor=False)
    for system, value in zip(comparison.systems.values(), (0.002, 0.001), strict=True):
        system.scores["bleu_4"] = replace(system.scores["bleu_4"], value=value)
    rows = [line.split(" & ") for line in latex_table(replace(comparison, floor=None)).splitlines() if " & " in line]
    assert [("mathbf" in row[column], "dagger" in row[column]) for row in rows[1:] for column in (3, 4)] == [
        (True, False),
        (False, False),
        (False, True),
        (False, False),
    ]


def test_the_tables_agree_and_names_stay_text(dataset):
    systems = {"ours_v2": seeds_of(0.9, 0.9, 0.85), r"=[a]&\b%": seeds_of(0.3, 0.3, 0.3), "c": seeds_of(0.9, 0.8, 0.9)}
    comparison = compare(systems, dataset, meteor=False)
    worse = comparison.systems[r"=[a]&\b%"]
    value, spread = worse.scores["rouge_l"].value, worse.spread["rouge_l"]

    assert f"{value:.2f} ± {spread:.2f} [" in markdown_table(comparison)
    rows = {(row["system"], row["score"]): row for row in csv.DictReader(io.StringIO(csv_table(comparison)))}
    row = rows[r"'=[a]&\b%", "rouge_l"]
    assert (float(row["value"]), float(row["spread"]), row["signature"]) == (value, spread, comparison.signature)
    assert float(row["p_value"]) == worse.lead_of_first["rouge_l"].p_value

    latex = latex_table(comparison)
    _, first, second, third, constant = (line for line in latex.splitlines() if line.endswith(r"\\"))
    assert first.startswith(r"ours\_v2 & ")
    assert second.startswith(r"={[}a]\&\textbackslash{}b\% & ")
    assert second.endswith(rf"${value:.2f}_{{\pm {spread:.2f}}}^{{\dagger}}$ \\")
    assert r"\dagger" not in first + third + constant
    assert latex.count(r"\mathbf") == 5
    assert "over 3 seeds" in latex
    assert r"\textbar\allowbreak{}seeds:3}}" in latex
