"""Scoring a system's predictions on one split of a dataset."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from sqg_data.dataset.store import Dataset
from sqg_data.records import Span, Split
from sqg_models.evaluation import aspects
from sqg_models.evaluation.answer_recovery import Recovery, measure_recovery
from sqg_models.evaluation.constant_baseline import ConstantQuestion
from sqg_models.evaluation.counting import Predictions, corpus_scores, count_systems


@dataclass(frozen=True, slots=True, kw_only=True)
class Evaluation:
    """Scores on 0-100, and mean lengths in words.

    `floor` maps each score's name to its best constant question; it is None if the dataset has no training turns.
    Where `meteor` is None, `meteor_unavailable` says why. Scores are comparable when their signatures are equal.
    `recovery` is None unless it was asked for. `gold_history` says that the model read earlier reference questions.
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
    repeated: aspects.Share
    generic: aspects.Share
    with_pronoun: aspects.Share
    pronoun_accuracy: aspects.PronounAccuracy
    recovery: Recovery | None
    gold_history: bool
    signature: str


def evaluate(
    predictions: Predictions,
    dataset: str | Path | Dataset = "sqg-dataset",
    split: Split = "test",
    *,
    meteor: bool = True,
    qa: bool = False,
    qa_settings: Mapping[str, object] | None = None,
) -> Evaluation:
    """Score `predictions`, a file or records, which must hold one question for each turn of the split, in any order.

    METEOR starts Java, which takes several seconds; `meteor=False` leaves it out. `qa=True` has a QA model answer
    every question, which is slow and needs the models extra; `qa_settings` changes that model and how it is judged.
    """
    dataset = dataset if isinstance(dataset, Dataset) else Dataset(dataset)
    counted = count_systems([predictions], dataset, split, meteor=meteor)
    scores, turns = corpus_scores(counted.counts[0]), counted.turns[0]
    return Evaluation(
        meteor=scores.pop("meteor", None),
        **scores,
        length=counted.lengths[0],
        reference_length=counted.reference_length,
        floor=counted.floor,
        meteor_unavailable=counted.meteor_unavailable,
        repeated=aspects.repeated(turns),
        generic=aspects.generic(turns),
        with_pronoun=aspects.with_pronoun(turns),
        pronoun_accuracy=aspects.pronoun_accuracy(turns),
        recovery=measure_recovery(turns, _places(dataset, split), qa_settings or {}) if qa else None,
        gold_history=counted.gold_history[0],
        signature=counted.signature,
    )


def _places(dataset: Dataset, split: Split) -> list[tuple[str, Span]]:
    return [(each.passage, Span(turn.start, turn.end)) for each in dataset.passages(split) for turn in each.turns]
