"""Intervals and tests that allow for two kinds of luck: the seeds that were drawn, and the passages.

A system's pseudo-values form a table of seeds by passages, which is read as a two-way model with random effects. The
variance of its mean is (seeds' variance) / S + (passages' variance) / P + (interaction) / SP. Resampling the seeds, as
a bootstrap would, understates the first term badly when there are only three.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import stats

from sqg_models.evaluation.significance import CONFIDENCE

_NO_SPREAD = 1e-18


class Sample(NamedTuple):
    """One score of a system, over its S seeds and the P passages."""

    scores: NDArray[np.float64]  # (S,)
    pseudo_values: NDArray[np.float64]  # (S, P)


class Inference(NamedTuple):
    value: float
    low: float
    high: float
    p_value: float
    """Of the one-sided test that the value is positive."""


def infer(ours: Sample, theirs: Sample | None = None) -> Inference:
    """For the mean over seeds, or its lead over another system's. With one seed each, this is the paired t-test.

    Systems share the passages, but not their seeds: two models' "seed 1" have nothing in common.
    """
    value, by_passage = ours.scores.mean(), ours.pseudo_values.mean(axis=0)
    if theirs is not None:
        value, by_passage = value - theirs.scores.mean(), by_passage - theirs.pseudo_values.mean(axis=0)
    variance, freedom = _variance(by_passage, [each for each in (ours, theirs) if each is not None])
    if variance < _NO_SPREAD:
        return Inference(float(value), float(value), float(value), float(value <= 1e-9))
    error = np.sqrt(variance)
    margin = stats.t.ppf((1 + CONFIDENCE) / 2, freedom) * error
    return Inference(*map(float, (value, value - margin, value + margin, stats.t.sf(value / error, freedom))))


def _variance(by_passage: NDArray[np.float64], samples: Sequence[Sample]) -> tuple[float, float]:
    """The variance of the estimate, and its degrees of freedom (Satterthwaite 1946)."""
    passages = len(by_passage)
    variance = by_passage.var(ddof=1) / passages  # with the interaction, which is in each passage's mean
    instability = variance**2 / (passages - 1)
    for scores, values in samples:
        if (seeds := len(scores)) > 1:
            residuals = values - values.mean(axis=0) - values.mean(axis=1, keepdims=True) + values.mean()
            interaction = (residuals**2).sum() / ((seeds - 1) * (passages - 1))
            between = scores.var(ddof=1)
            variance += max(between - interaction / passages, 0) / seeds  # so as not to count it twice
            instability += (between / seeds) ** 2 / (seeds - 1)
    return float(variance), float(variance**2 / instability) if instability else np.inf
