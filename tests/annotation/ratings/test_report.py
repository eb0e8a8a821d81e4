"""The figures, on the work of simulated raters, and against other libraries."""

import krippendorff
import numpy as np
import pandas as pd
import pytest
from scipy import stats

import annotation
from annotation.ratings.statistics import mean_interval, sign_flip_p
from tests.annotation.ratings.raters import WORD_OF, make_inputs, make_study, rate_noisily, scoring, stored, word_in
from tests.annotation.simulation import fill


def simulated(folder, leads):
    inputs = make_inputs(folder, passages=20, turns=3, systems=list(WORD_OF))
    study, sheets = make_study(folder, inputs, ["r1", "r2", "r3"])
    rate_noisily(sheets, leads, seed=0)
    annotation.pull_ratings(study)
    return annotation.report_ratings(study)


def test_a_planted_difference_is_found_and_no_other(tmp_path):
    report = simulated(tmp_path, {(WORD_OF["grapher"], "coherence"): 0.7})
    found = [each for each in report.differences if each.significant]
    assert [(each.aspect, each.first, each.second) for each in found] == [
        ("coherence", "copier", "grapher"),
        ("coherence", "grapher", "baseline"),
    ]
    assert found[0].lead.interval[0] < -0.7 < found[0].lead.interval[1] < 0
    means = {system: means["coherence"].mean for system, means in report.means.items()}
    assert found[1].lead.mean == pytest.approx(means["grapher"] - means["baseline"])
    best = min(report.differences, key=lambda each: each.p)
    assert best.p_holm == pytest.approx(15 * best.p)


def test_equal_systems_do_not_differ(tmp_path):
    differences = simulated(tmp_path, {}).differences
    assert [each.significant for each in differences] == [False] * 15


def test_a_lenient_rater_who_stops_half_way_lifts_no_system(tmp_path, inputs):
    study, (strict, lenient) = make_study(tmp_path, inputs, ["strict", "lenient"])
    fill(strict, scoring(lambda *_: 1))
    fill(lenient, scoring(lambda row, _: 3 if word_in(row) == "plum" or "thing0" in row["answer"] else ""))
    annotation.pull_ratings(study)
    report = annotation.report_ratings(study)
    assert [means["fluency"].mean for means in report.means.values()] == [1.5, 1.5]
    assert (report.unpaired, report.unrated) == (20, 4)
    left = [number for (number,) in stored(study, "SELECT passage FROM passages WHERE id != 'p0'")]
    assert [(each.rated, each.passages_left) for each in report.raters] == [(12, []), (8, left)]


def test_alpha_is_the_krippendorff_packages_with_gaps_and_an_unused_score(tmp_path):
    study, sheets = make_study(tmp_path, make_inputs(tmp_path, passages=8), ["r1", "r2", "r3"], rubric="fei")
    given = []
    for rater, sheet in enumerate(sheets):

        def score(row, aspect, rater=rater):
            chance = np.random.default_rng([rater, *row["question"].encode(), len(aspect)])
            score = chance.choice([0, 1, 2, -1] if word_in(row) == "plum" else [2, 4, 5, 5, -1])
            given.append((aspect, rater, row["question"], np.nan if score < 0 else score))
            return "" if score < 0 else score

        fill(sheet, scoring(score))
    annotation.pull_ratings(study)
    agreement = annotation.report_ratings(study).agreement
    for aspect, scores in pd.DataFrame(given, columns=["aspect", "rater", "question", "score"]).groupby("aspect"):
        table = scores.pivot(index="rater", columns="question", values="score").to_numpy()
        expected = [krippendorff.alpha(table, level_of_measurement=level) for level in ("ordinal", "interval")]
        assert [agreement[aspect].ordinal, agreement[aspect].interval] == pytest.approx(expected)


def test_what_one_rater_and_one_passage_cannot_give_is_none(tmp_path, inputs):
    study, (sheet,) = make_study(tmp_path, inputs, passages=1)
    fill(sheet, lambda row: {"fluency 1-3": 3 if word_in(row) == "plum" else 1})
    annotation.pull_ratings(study)
    report = annotation.report_ratings(study)
    means = report.means["copier"]
    assert (means["fluency"].mean, means["fluency"].interval, means["coherence"].mean) == (3, None, None)
    assert (report.agreement["fluency"].ordinal, [each.p for each in report.differences]) == (None, [1])


@pytest.mark.parametrize("totals", [[3, -1, 4, 0, 5, 9, -2, 6], [1, 1, 1], [0, 0], [-7, 2, -2, -30]])
def test_p_is_that_of_scipys_exact_permutation_test(totals):
    expected = stats.permutation_test([totals], np.sum, permutation_type="samples", n_resamples=np.inf).pvalue
    assert sign_flip_p(np.array(totals)) == pytest.approx(expected)


def test_the_interval_for_equal_passages_is_students():
    totals = np.array([20, 14, 25, 19, 22])
    expected = stats.ttest_1samp(totals / 10, 0).confidence_interval()
    assert mean_interval(totals, np.full(5, 10), (0, 5)) == pytest.approx(tuple(expected))
    assert mean_interval(totals, np.full(5, 10), (1, 2.1))[1] == 2.1


def test_intervals_and_tests_keep_their_promise_when_passages_differ_in_length_and_luck():
    chance, misses, alarms = np.random.default_rng(0), 0, 0
    for _ in range(400):
        counts = chance.integers(3, 60, 20)
        totals = 2 * chance.binomial(counts, chance.beta(2, 2, 20)) - counts  # of differences whose true mean is 0
        low, high = mean_interval(totals, counts, (-1, 1))
        misses += not low <= 0 <= high
        alarms += sign_flip_p(totals) < 0.05
    assert 8 <= misses <= 32
    assert 8 <= alarms <= 32
