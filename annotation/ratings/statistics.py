"""Intervals and paired tests. The unit is the passage, because the questions of one series are not independent.

`totals` is (passages,): the sum of a passage's scores, or of the differences between two systems' scores.
`counts` is (passages,): how many scores each sum holds, which is one or more.
"""

import numpy as np
from scipy import stats

from annotation.core.arrays import Integers

CONFIDENCE = 0.95


def mean_interval(totals: Integers, counts: Integers, bounds: tuple[int, int]) -> tuple[float, float] | None:
    """The confidence interval of the mean score, clipped to `bounds`.

    It is Student's t with a leave-one-passage-out jackknife standard error. With as few as 20 passages, a percentile
    bootstrap would be too narrow.
    """
    passages = len(totals)
    if passages < 2:
        return None
    without_each = (totals.sum() - totals) / (counts.sum() - counts)
    margin = stats.t.ppf((1 + CONFIDENCE) / 2, passages - 1) * np.sqrt((passages - 1) * without_each.var())
    mean = totals.sum() / counts.sum()
    return float(max(mean - margin, bounds[0])), float(min(mean + margin, bounds[1]))


def sign_flip_p(totals: Integers) -> float:
    """The two-sided p-value of an exact paired permutation test, which swaps the two systems within passages.

    The sums are whole numbers, so all 2^passages sign flips are counted by convolution.
    """
    sizes = np.abs(totals)
    chances = np.ones(1)  # of each value of the sum of the sizes that get a plus sign
    for size in sizes:
        chances = (np.pad(chances, (0, size)) + np.pad(chances, (size, 0))) / 2
    sums = 2 * np.arange(len(chances)) - sizes.sum()
    return float(min(chances[np.abs(sums) >= abs(totals.sum())].sum(), 1))
