"""Scores of generated questions against their references. Uses no other folder, and no torch.

To add a score, write a module like `rouge`, give it a line in `METRICS`, and give both kinds of evaluation its field.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from sqg_models.metrics import bleu, meteor, rouge
from sqg_models.metrics.references import References

Counts = Mapping[str, NDArray[np.float64]]
"""By metric, a row of counts for each question, or sums of such rows."""


@dataclass(frozen=True, slots=True)
class Metric:
    """A metric as sufficient statistics, so that any subset or resample of the questions is scored by summing rows."""

    labels: Mapping[str, str]
    """The name of each score that it gives, and its label in tables."""
    count: Callable[[Sequence[str], References], NDArray[np.float64]]
    """From tokenised hypotheses and references, a row of counts for each hypothesis."""
    score: Callable[[NDArray[np.float64]], NDArray[np.float64]]
    """From summed rows (..., columns), its scores on 0-100: (..., scores), or (...) if there is one."""
    needs_java: bool = False


METRICS = {
    "bleu": Metric({name: name.replace("bleu_", "BLEU-") for name in bleu.BLEU_NAMES}, bleu.bleu_counts, bleu.bleu),
    "rouge": Metric({"rouge_l": "ROUGE-L"}, rouge.rouge_counts, rouge.rouge_l),
    "meteor": Metric({"meteor": "METEOR"}, meteor.meteor_counts, meteor.meteor, needs_java=True),
}
LABELS = {name: label for metric in METRICS.values() for name, label in metric.labels.items()}


def quick_counts(hypotheses: Sequence[str], references: References) -> Counts:
    return {name: metric.count(hypotheses, references) for name, metric in METRICS.items() if not metric.needs_java}


def scores_of(totals: Counts) -> dict[str, NDArray[np.float64]]:
    """Each score, shaped (...), from summed counts, shaped (..., columns)."""
    scores: dict[str, NDArray[np.float64]] = {}
    for name, summed in totals.items():
        values = METRICS[name].score(summed).reshape(*summed.shape[:-1], -1)
        scores.update(zip(METRICS[name].labels, np.moveaxis(values, -1, 0), strict=True))
    return scores


def corpus_scores(counts: Counts) -> dict[str, float]:
    totals = {metric: rows.sum(axis=0) for metric, rows in counts.items()}
    return {name: float(score) for name, score in scores_of(totals).items()}
