"""Chance-corrected agreement. A coefficient that is undefined is None, never NaN.

`counts` is (items, labels): how many people gave each item each label.
"""

from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from annotation.core.arrays import Integers

Level = Literal["nominal", "ordinal", "interval"]

_RESAMPLES = 1000


def raw_agreement(counts: Integers) -> float | None:
    """The share of pairs of votes that agree, averaged over the items with two votes or more."""
    pairable = counts[counts.sum(axis=1) > 1]
    return float(_agreeing_share(pairable).mean()) if len(pairable) else None


def fleiss_kappa(counts: Integers) -> float | None:
    """Fleiss (1971). Every item has the same number of votes."""
    return _none_if_undefined(_weighted_kappa(counts, np.ones(len(counts)))) if len(counts) else None


def fleiss_interval(counts: Integers, seed: int) -> tuple[float, float] | None:
    """The 95% percentile interval of kappa, over resamples of the items.

    Items with the same counts are interchangeable, so it is enough to draw how often each pattern recurs.
    """
    if len(counts) < 2:
        return None
    recurrences = pd.DataFrame(counts).value_counts().sort_index()
    patterns = recurrences.index.to_frame().to_numpy()
    weights = np.random.default_rng(seed).multinomial(len(counts), recurrences / len(counts), _RESAMPLES)
    kappas = _weighted_kappa(patterns, weights)
    if np.isnan(kappas).all():
        return None
    low, high = np.nanpercentile(kappas, [2.5, 97.5])
    return float(low), float(high)


def krippendorff_alpha(counts: Integers, level: Level = "nominal") -> float | None:
    """Krippendorff's alpha, which uses every item with two votes or more.

    At the ordinal and interval levels the labels are the points of a scale, in order and evenly spaced.
    """
    pairable = counts[counts.sum(axis=1) > 1]
    totals = pairable.sum(axis=0)
    if np.count_nonzero(totals) < 2:
        return None
    observed = np.average(_mean_distance(pairable, totals, level), weights=pairable.sum(axis=1))
    return float(1 - observed / _mean_distance(totals, totals, level))


def cohen_kappa(confusion: Integers) -> float | None:
    """Cohen (1960), from two people's (labels, labels) table."""
    from statsmodels.stats.inter_rater import cohens_kappa  # slow to import

    with np.errstate(all="ignore"):
        return _none_if_undefined(cohens_kappa(confusion, return_results=False))


def _agreeing_share(counts: Integers) -> Any:
    votes = counts.sum(axis=-1)
    return (counts * (counts - 1)).sum(axis=-1) / (votes * (votes - 1))


def _mean_distance(counts: Integers, totals: Integers, level: Level) -> Any:
    """The squared distance between two different votes of an item, on average."""
    if level == "nominal":
        return 1 - _agreeing_share(counts)
    places = np.cumsum(totals) - totals / 2 if level == "ordinal" else np.arange(len(totals))  # mid-ranks, or points
    votes = counts.sum(axis=-1)
    return (counts @ np.subtract.outer(places, places) ** 2 * counts).sum(axis=-1) / (votes * (votes - 1))


def _weighted_kappa(counts: Integers, weights: NDArray[Any]) -> Any:
    """Kappa for each row of `weights`, which says how often each item is counted."""
    observed = weights @ _agreeing_share(counts) / weights.sum(axis=-1)
    totals = weights @ counts
    by_chance = ((totals / totals.sum(axis=-1, keepdims=True)) ** 2).sum(axis=-1)
    with np.errstate(all="ignore"):
        return (observed - by_chance) / (1 - by_chance)


def _none_if_undefined(value: float) -> float | None:
    return float(value) if np.isfinite(value) else None
