"""Counts for each turn and metric, for any number of systems, from which every score and interval follows."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from sqg_data.dataset.store import Dataset
from sqg_data.predictions import Prediction, read_predictions
from sqg_data.records import Split
from sqg_models.evaluation.constant_baseline import ConstantQuestion, Floor
from sqg_models.evaluation.joining import PredictedTurn, join_predictions
from sqg_models.metrics import meteor as meteor_metric
from sqg_models.metrics.bleu import BLEU_NAMES, bleu, bleu_counts
from sqg_models.metrics.rouge import rouge_counts, rouge_l
from sqg_models.metrics.tokens import mean_length, scoring_line

Predictions = str | Path | Iterable[Prediction]
Counts = Mapping[str, NDArray[np.float64]]
"""By metric, a row of counts for each turn, or sums of such rows."""


@dataclass(frozen=True, slots=True, kw_only=True)
class CountedSystems:
    """The first four have an entry for each system; `passage_ids` has one for each turn, in turn order."""

    turns: list[list[PredictedTurn]]
    gold_history: list[bool]
    counts: list[Counts]
    lengths: list[float]
    passage_ids: list[str]
    reference_length: float
    floor: dict[str, ConstantQuestion] | None
    meteor_unavailable: str | None
    signature: str


def count_systems(
    systems: Sequence[Predictions], dataset: str | Path | Dataset, split: Split, *, meteor: bool
) -> CountedSystems:
    dataset = dataset if isinstance(dataset, Dataset) else Dataset(dataset)
    joined = [_join(predictions, dataset, split) for predictions in systems]
    hypotheses = [[scoring_line(turn.hypothesis) for turn in turns] for turns in joined]
    references = [scoring_line(turn.reference) for turn in joined[0]]
    counts = [
        {"bleu": bleu_counts(lines, references), "rouge": rouge_counts(lines, references)} for lines in hypotheses
    ]

    training_questions = [turn.question for passage in dataset.passages("train") for turn in passage.turns]
    floor = Floor(training_questions, references) if training_questions else None
    constants = floor.overlap_constants() if floor else {}

    meteor_unavailable = None if meteor else "METEOR was left out on request."
    if meteor:
        try:
            *by_system, of_floor = _meteor_counts(hypotheses, references, floor)
        except meteor_metric.MeteorUnavailableError as error:
            meteor_unavailable = str(error)
        else:
            counts = [others | {"meteor": rows} for others, rows in zip(counts, by_system, strict=True)]
            constants |= {"meteor": floor.meteor_constant(of_floor)} if floor else {}

    gold_history = [any(turn.gold_history for turn in turns) for turns in joined]
    return CountedSystems(
        turns=joined,
        gold_history=gold_history,
        counts=list(counts),
        lengths=[mean_length(lines) for lines in hypotheses],
        passage_ids=[turn.passage_id for turn in joined[0]],
        reference_length=mean_length(references),
        floor=constants or None,
        meteor_unavailable=meteor_unavailable,
        signature=_signature(split, len(references), gold_history, has_meteor=meteor_unavailable is None),
    )


def scores_of(totals: Counts) -> dict[str, NDArray[np.float64]]:
    """Each score, shaped (...), from summed counts, shaped (..., columns)."""
    scores = dict(zip(BLEU_NAMES, np.moveaxis(bleu(totals["bleu"]), -1, 0), strict=True))
    scores["rouge_l"] = rouge_l(totals["rouge"])
    if "meteor" in totals:
        scores["meteor"] = meteor_metric.meteor(totals["meteor"])
    return scores


def corpus_scores(counts: Counts) -> dict[str, float]:
    totals = {metric: rows.sum(axis=0) for metric, rows in counts.items()}
    return {name: float(score) for name, score in scores_of(totals).items()}


def _join(predictions: Predictions, dataset: Dataset, split: Split) -> list[PredictedTurn]:
    if isinstance(predictions, str | Path):
        return join_predictions(read_predictions(predictions), dataset, split, origin=str(predictions))
    return join_predictions(list(predictions), dataset, split, origin="The predictions")


def _meteor_counts(
    hypotheses: Sequence[Sequence[str]], references: Sequence[str], floor: Floor | None
) -> list[NDArray[np.float64]]:
    """The rows of each system and then of the floor's candidates, from one start of Java."""
    pairs = [pair for lines in hypotheses for pair in zip(lines, references, strict=True)]
    rows = meteor_metric.meteor_counts(*zip(*pairs, *(floor.meteor_pairs() if floor else ()), strict=True))
    return np.split(rows, len(references) * np.arange(1, len(hypotheses) + 1))


def _signature(split: Split, turns: int, gold_history: Sequence[bool], *, has_meteor: bool) -> str:
    settings = {
        "split": split,
        "turns": turns,
        "refs": 1,
        "case": "lower",
        "tok": f"nltk-{version('nltk')}",
        "meteor": meteor_metric.VERSION if has_meteor else "none",
        "sqg": version("sqg-toolkit"),
    }
    if any(gold_history):
        settings["history"] = "gold" if all(gold_history) else "mixed"
    return "|".join(f"{name}:{value}" for name, value in settings.items())
