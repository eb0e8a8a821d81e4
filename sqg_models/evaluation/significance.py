"""Intervals and paired tests. The unit is the passage, because the turns of one conversation are not independent."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import stats

from sqg_models.metrics import Counts, scores_of

RESAMPLES = 1000
CONFIDENCE = 0.95
_RESAMPLES_AT_ONCE = 100


def sum_by(counts: Counts, keys: Sequence[str] | Sequence[int]) -> Counts:
    """A row for each distinct key, in sorted order, from a row for each of `keys`."""
    distinct, groups = np.unique(keys, return_inverse=True)
    sums = {metric: np.zeros((len(distinct), rows.shape[1])) for metric, rows in counts.items()}
    for metric, rows in counts.items():
        np.add.at(sums[metric], groups, rows)
    return sums


def bootstrap(by_passage: Counts) -> dict[str, NDArray[np.float64]]:
    """Each score on RESAMPLES resamples of the passages. They are the same for every system, so differences pair up."""
    passages, rng = _passage_count(by_passage), np.random.default_rng(0)
    totals: dict[str, list[NDArray[np.float64]]] = {metric: [] for metric in by_passage}
    for _ in range(RESAMPLES // _RESAMPLES_AT_ONCE):
        drawn = rng.integers(passages, size=(_RESAMPLES_AT_ONCE, passages))
        times = np.array([np.bincount(row, minlength=passages) for row in drawn], dtype=np.float64)
        for metric, rows in by_passage.items():
            totals[metric].append(times @ rows)
    return scores_of({metric: np.concatenate(parts) for metric, parts in totals.items()})


def interval(resampled: NDArray[np.float64]) -> tuple[float, float]:
    low, high = np.quantile(resampled, [(1 - CONFIDENCE) / 2, (1 + CONFIDENCE) / 2])
    return float(low), float(high)


def pseudo_values(by_passage: Counts) -> dict[str, NDArray[np.float64]]:
    """Each passage's jackknife pseudo-value of each score.

    Corpus BLEU and METEOR are not means over passages, and one passage alone often scores a BLEU-3 of zero. So the
    t-test pairs what each passage adds to the corpus score. For a mean, that is the passage's own score.
    """
    passages = _passage_count(by_passage)
    whole = scores_of({metric: rows.sum(axis=0) for metric, rows in by_passage.items()})
    without_each = scores_of({metric: rows.sum(axis=0) - rows for metric, rows in by_passage.items()})
    return {name: passages * whole[name] - (passages - 1) * without_each[name] for name in whole}


def p_greater(ours: NDArray[np.float64], theirs: NDArray[np.float64]) -> float:
    """The p-value of the one-sided paired t-test that `ours` are greater."""
    differences = ours - theirs
    if np.allclose(differences, differences[0]):  # no spread, so no t statistic
        return float(differences[0] <= 1e-9)
    return float(stats.ttest_rel(ours, theirs, alternative="greater").pvalue)


def _passage_count(by_passage: Counts) -> int:
    return len(next(iter(by_passage.values())))
