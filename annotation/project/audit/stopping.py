"""When a certification has judged enough: an exact interval, and the size of each round.

The sample is drawn without replacement, so its number of errors is hypergeometric, and the interval shrinks to a point
when every turn is judged. Proportional strata only lessen that number's spread, so the interval ignores them.
"""

import math
from bisect import bisect_left
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import gammaln

from annotation.core.arrays import Floats

_TAIL = 0.025  # on each side of a 95% interval
_STEP = 10  # samples grow by multiples of this
_LEAST_GROWTH = 0.08  # or a sample that nearly suffices would creep there in many small rounds


def sample_size(turns: int, judged: int, wrong: int, margin: float) -> int:
    """The size that a fully judged sample is to reach next. It is `judged` once the interval is within the margin.

    A round cannot be taken back, so it is sized for an error rate one standard error below the one seen so far.
    """
    if judged and is_within(turns, judged, wrong, margin):
        return judged
    hoped = (wrong - math.sqrt(wrong * (1 - wrong / judged))) / judged if judged else 0.0
    least = _STEP * (math.floor(judged * (1 + _LEAST_GROWTH) / _STEP) + 1)
    sizes = [*range(least, turns, _STEP), turns]

    def suffices(size: int) -> bool:
        return is_within(turns, size, wrong + round(hoped * (size - judged)), margin)

    return sizes[bisect_left(sizes, True, key=suffices)]


def is_within(turns: int, judged: int, wrong: int, margin: float) -> bool:
    """Whether both ends of the interval are within `margin` of the estimate."""
    (low, high), accuracy = interval(turns, judged, wrong), 1 - wrong / judged
    return max(accuracy - low, high - accuracy) <= margin


@lru_cache(maxsize=2**16)
def interval(turns: int, judged: int, wrong: int) -> tuple[float, float]:
    """The 95% interval of the share of `turns` that are right: Clopper and Pearson's, for a finite population."""
    low, high = 1 - _most_in_all(turns, judged, wrong) / turns, _most_in_all(turns, judged, judged - wrong) / turns
    accuracy = 1 - wrong / judged
    return min(low, accuracy), max(high, accuracy)  # the ends are whole turns, and the estimate need not be


def _most_in_all(turns: int, judged: int, seen: int) -> int:
    """The most turns of a kind that there can be, without a sample that holds as few as `seen` being a surprise."""
    possible = range(seen, turns - (judged - seen) + 1)

    def is_surprise(total: int) -> bool:
        counts = np.arange(max(0, judged - (turns - total)), seen + 1)
        ways = _log_choose(total, counts) + _log_choose(turns - total, judged - counts)
        return bool(np.exp(ways - _log_choose(turns, judged)).sum() <= _TAIL)

    return possible[bisect_left(possible, True, key=is_surprise) - 1]


def _log_choose(n: int, k: ArrayLike) -> Floats:
    """`scipy.stats.hypergeom` takes a second to import, and is far slower on a large population."""
    logs: Floats = gammaln(n + 1) - gammaln(np.add(k, 1)) - gammaln(np.subtract(n + 1, k))
    return logs
