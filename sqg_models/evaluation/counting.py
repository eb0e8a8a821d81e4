"""Each system's counts (sufficient statistics) for each turn and metric. Every score and interval follows from them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from sqg_data.dataset.store import Dataset
from sqg_data.notices import warn
from sqg_data.records import Split
from sqg_models.evaluation.cleaning import cleaned, debris_warnings
from sqg_models.evaluation.constant_baseline import ConstantBaseline, ConstantQuestion
from sqg_models.evaluation.joining import PredictedTurn, Predictions, join_predictions, origin_of
from sqg_models.metrics import Counts, quick_counts
from sqg_models.metrics import meteor as meteor_metric
from sqg_models.metrics.tokens import mean_length, scoring_line

METEOR_LEFT_OUT = "METEOR was left out on request."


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
    systems: Sequence[Predictions],
    dataset: str | Path | Dataset,
    split: Split,
    *,
    meteor: bool,
    columns: Mapping[str, str] | None = None,
    clean: bool = False,
) -> CountedSystems:
    dataset = dataset if isinstance(dataset, Dataset) else Dataset(dataset)
    joined = []
    for system in systems:
        as_written = join_predictions(system, dataset, split, columns)
        joined.append(list(map(cleaned, as_written)) if clean else _checked(as_written, origin_of(system)))
    hypotheses = [[scoring_line(turn.hypothesis) for turn in turns] for turns in joined]
    references = [scoring_line(turn.reference) for turn in joined[0]]
    counts = [quick_counts(lines, references) for lines in hypotheses]

    training_questions = [turn.question for passage in dataset.passages("train") for turn in passage.turns]
    baseline = ConstantBaseline(training_questions, references) if training_questions else None
    constants = baseline.overlap_constants() if baseline else {}

    meteor_unavailable = None if meteor else METEOR_LEFT_OUT
    if meteor:
        try:
            *by_system, of_baseline = _meteor_counts(hypotheses, references, baseline)
        except meteor_metric.MeteorUnavailableError as error:
            meteor_unavailable = str(error)
        else:
            counts = [{**others, "meteor": rows} for others, rows in zip(counts, by_system, strict=True)]
            constants |= {"meteor": baseline.meteor_constant(of_baseline)} if baseline else {}

    gold_history = [any(turn.gold_history for turn in turns) for turns in joined]
    scope = {"split": split, "turns": len(references), "refs": 1}
    history = f"|history:{'gold' if all(gold_history) else 'mixed'}" if any(gold_history) else ""
    return CountedSystems(
        turns=joined,
        gold_history=gold_history,
        counts=counts,
        lengths=[mean_length(lines) for lines in hypotheses],
        passage_ids=[turn.passage_id for turn in joined[0]],
        reference_length=mean_length(references),
        floor=constants or None,
        meteor_unavailable=meteor_unavailable,
        signature=signature(scope, has_meteor=meteor_unavailable is None, clean=clean) + history,
    )


def _checked(turns: list[PredictedTurn], origin: str) -> list[PredictedTurn]:
    for warning in debris_warnings([turn.hypothesis for turn in turns], [turn.reference for turn in turns]):
        warn(f"{origin}: {warning}")
    return turns


def _meteor_counts(
    hypotheses: Sequence[Sequence[str]], references: Sequence[str], baseline: ConstantBaseline | None
) -> list[NDArray[np.float64]]:
    """The rows of each system and then of the baseline's candidates, from one start of Java."""
    pairs = [pair for lines in hypotheses for pair in zip(lines, references, strict=True)]
    rows = meteor_metric.meteor_counts(*zip(*pairs, *(baseline.meteor_pairs() if baseline else ()), strict=True))
    return np.split(rows, len(references) * np.arange(1, len(hypotheses) + 1))


def signature(scope: Mapping[str, object], *, has_meteor: bool, clean: bool, tokenized: bool = True) -> str:
    """`scope` says what was scored, and the rest how."""
    settings = {
        **scope,
        "case": "lower" if tokenized else "kept",
        "tok": f"nltk-{version('nltk')}" if tokenized else "none",
        "meteor": meteor_metric.VERSION if has_meteor else "none",
        "sqg": version("sqg-toolkit"),
    }
    if clean:
        settings["clean"] = "yes"
    return "|".join(f"{name}:{value}" for name, value in settings.items())
