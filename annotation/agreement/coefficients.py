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
_AT_ONCE = 100  # resamples, which bounds the memory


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
    random, shares = np.random.default_rng(seed), recurrences / len(counts)
    draws = (random.multinomial(len(counts), shares, _AT_ONCE) for _ in range(_RESAMPLES // _AT_ONCE))
    kappas = np.concatenate([_weighted_kappa(patterns, weights) for weights in draws])
    if np.isnan(kappas).all():
        return None
    low, high = np.nanpercentile(kappas, [2.5, 97.5])
    return float(low), float(high)


def krippendorff_alpha(counts: Integers, level: Level = "nominal", points: NDArray[Any] | None = None) -> float | None:
    """Krippendorff's alpha, which uses every item with two votes or more.

    At the ordinal and interval levels the labels are a scale, in order. Its `points` are evenly spaced by default.
    """
    pairable = counts[counts.sum(axis=1) > 1]
    totals = pairable.sum(axis=0)
    if np.count_nonzero(totals) < 2:
        return None
    places = {
        "nominal": None,
        "ordinal": np.cumsum(totals) - totals / 2,  # mid-ranks
        "interval": np.arange(len(totals)) if points is None else points,
    }[level]
    observed = np.average(_mean_distance(pairable, places), weights=pairable.sum(axis=1))
    with np.errstate(all="ignore"):
        return _none_if_undefined(1 - observed / _mean_distance(totals, places))


def gwet_ac1(counts: Integers) -> float | None:
    """Gwet (2008). Unlike kappa, it does not collapse when one label dominates. It uses every item."""
    observed, labels = raw_agreement(counts), counts.shape[1]
    if observed is None or labels < 2:
        return None
    shares = (counts / counts.sum(axis=1, keepdims=True)).mean(axis=0)
    by_chance = shares @ (1 - shares) / (labels - 1)
    return float((observed - by_chance) / (1 - by_chance))


def _agreeing_share(counts: Integers) -> Any:
    votes = counts.sum(axis=-1)
    return (counts * (counts - 1)).sum(axis=-1) / (votes * (votes - 1))


def _mean_distance(counts: Integers, places: NDArray[Any] | None) -> Any:
    """The squared distance between two different votes of an item, on average. Nominal labels have no `places`."""
    if places is None:
        return 1 - _agreeing_share(counts)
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
