"""Scoring a system's predictions on one split of a dataset."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

from sqg_data.dataset.store import Dataset
from sqg_data.records import Split
from sqg_models.evaluation import meteor as meteor_metric
from sqg_models.evaluation.floor import ConstantQuestion, Floor
from sqg_models.evaluation.joining import join_predictions
from sqg_models.evaluation.scores import score_lines
from sqg_models.evaluation.tokens import mean_length, scoring_line
from sqg_models.predictions import Prediction, read_predictions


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
    predictions: str | Path | Iterable[Prediction],
    dataset: str | Path | Dataset,
    split: Split = "test",
    *,
    meteor: bool = True,
) -> Evaluation:
    """Score `predictions`, a file or records, which must hold one question for each turn of the split, in any order.

    METEOR starts Java, which takes several seconds; `meteor=False` leaves it out.
    """
    dataset = dataset if isinstance(dataset, Dataset) else Dataset(dataset)
    if isinstance(predictions, str | Path):
        turns = join_predictions(read_predictions(predictions), dataset, split, origin=str(predictions))
    else:
        turns = join_predictions(list(predictions), dataset, split, origin="The predictions")
    hypotheses = [scoring_line(turn.hypothesis) for turn in turns]
    references = [scoring_line(turn.reference) for turn in turns]

    training_questions = [turn.question for passage in dataset.passages("train") for turn in passage.turns]
    floor = Floor(training_questions, references) if training_questions else None
    constants = floor.overlap_constants() if floor else {}

    meteor_score, meteor_unavailable = None, None if meteor else "METEOR was left out on request."
    if meteor:
        try:
            meteor_score, meteor_constants = _meteor_with_floor(hypotheses, references, floor)
            constants |= meteor_constants
        except meteor_metric.MeteorUnavailableError as error:
            meteor_unavailable = str(error)

    return Evaluation(
        **score_lines(hypotheses, references),
        meteor=meteor_score,
        reference_length=mean_length(references),
        floor=constants or None,
        meteor_unavailable=meteor_unavailable,
        signature=_signature(split, len(turns), has_meteor=meteor_score is not None),
    )


def _meteor_with_floor(
    hypotheses: Sequence[str], references: Sequence[str], floor: Floor | None
) -> tuple[float, dict[str, ConstantQuestion]]:
    pairs = [*zip(hypotheses, references, strict=True), *(floor.meteor_pairs() if floor else ())]
    counts = meteor_metric.meteor_counts(*zip(*pairs, strict=True))
    score = float(meteor_metric.meteor(counts[: len(hypotheses)].sum(axis=0)))
    return score, {"meteor": floor.meteor_constant(counts[len(hypotheses) :])} if floor else {}


def _signature(split: Split, turns: int, *, has_meteor: bool) -> str:
    settings = {
        "split": split,
        "turns": turns,
        "refs": 1,
        "case": "lower",
        "tok": f"nltk-{version('nltk')}",
        "meteor": meteor_metric.VERSION if has_meteor else "none",
        "sqg": version("sqg-toolkit"),
    }
    return "|".join(f"{name}:{value}" for name, value in settings.items())
