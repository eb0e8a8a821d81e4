"""Scoring a system's predictions on one split of a dataset."""

from dataclasses import dataclass
from pathlib import Path

from sqg_data.dataset.store import Dataset
from sqg_data.records import Split
from sqg_models.evaluation.counting import Predictions, corpus_scores, count_systems
from sqg_models.evaluation.floor import ConstantQuestion


@dataclass(frozen=True, slots=True, kw_only=True)
class Evaluation:
    """Scores on 0-100, and mean lengths in words.

    `floor` maps each score's name to its best constant question; it is None if the dataset has no training turns.
    Where `meteor` is None, `meteor_unavailable` says why. Scores are comparable when their signatures are equal.
    """

    bleu_1: float
    bleu_2: float
    bleu_3: float
    bleu_4: float
    rouge_l: float
    meteor: float | None
    length: float
    reference_length: float
    floor: dict[str, ConstantQuestion] | None
    meteor_unavailable: str | None
    signature: str


def evaluate(
    predictions: Predictions,
    dataset: str | Path | Dataset = "sqg-dataset",
    split: Split = "test",
    *,
    meteor: bool = True,
) -> Evaluation:
    """Score `predictions`, a file or records, which must hold one question for each turn of the split, in any order.

    METEOR starts Java, which takes several seconds; `meteor=False` leaves it out.
    """
    counted = count_systems([predictions], dataset, split, meteor=meteor)
    scores = corpus_scores(counted.counts[0])
    return Evaluation(
        meteor=scores.pop("meteor", None),
        **scores,
        length=counted.lengths[0],
        reference_length=counted.reference_length,
        floor=counted.floor,
        meteor_unavailable=counted.meteor_unavailable,
        signature=counted.signature,
    )
