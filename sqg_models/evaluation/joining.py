"""Joining predictions to a split's turns by their ids, so that none is dropped or scored against the wrong turn."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from sqg_data.dataset.store import Dataset
from sqg_data.errors import SqgError
from sqg_data.notices import warn
from sqg_data.predictions import Prediction, TurnKey, read_predictions
from sqg_data.records import SPLITS, Split

Predictions = str | Path | Iterable[Prediction]

_TURNS_NAMED = 3


@dataclass(frozen=True, slots=True)
class PredictedTurn:
    """A turn with the question generated for it and the one that a person asked."""

    passage_id: str
    turn_id: int
    hypothesis: str
    reference: str
    gold_history: bool = False


def join_predictions(
    system: Predictions, dataset: Dataset, split: Split, columns: Mapping[str, str] | None = None
) -> list[PredictedTurn]:
    """Every turn of the split, in the dataset's order, with its one prediction. `columns` are a file's titles."""
    references = _questions(dataset, split)
    if not references:
        raise SqgError(f"{dataset.path}: the {split} split has no turns to score. Choose another with --split.")
    origin = origin_of(system)
    predictions = (
        read_predictions(system, list(references), columns) if isinstance(system, str | Path) else list(system)
    )
    times = Counter((prediction.passage_id, prediction.turn_id) for prediction in predictions)
    unknown = [key for key in times if key not in references]
    problems = {
        "no prediction for": [key for key in references if key not in times],
        "more than one prediction for": [key for key, count in times.items() if count > 1],
        "the split lacks": unknown,
    }
    if found := "; ".join(f"{problem} {_name_turns(keys)}" for problem, keys in problems.items() if keys):
        raise SqgError(f"{origin}, against the {split} split of {dataset.path}: {found}. {_remedy(unknown, dataset)}")
    if seen := sum(prediction.seen_in_training for prediction in predictions):
        warn(f"{origin}: {seen:,} questions are on passages that the model learned from, which flatters it.")
    by_turn = {(prediction.passage_id, prediction.turn_id): prediction for prediction in predictions}
    return [
        PredictedTurn(*key, by_turn[key].question, reference, by_turn[key].gold_history)
        for key, reference in references.items()
    ]


def origin_of(system: Predictions) -> str:
    return str(system) if isinstance(system, str | Path) else "The predictions"


def _questions(dataset: Dataset, split: Split) -> dict[TurnKey, str]:
    return {(passage.id, turn.turn_id): turn.question for passage in dataset.passages(split) for turn in passage.turns}


def _name_turns(keys: Sequence[TurnKey]) -> str:
    named = ", ".join(f"passage {passage_id!r} turn {turn_id}" for passage_id, turn_id in keys[:_TURNS_NAMED])
    return named if len(keys) <= _TURNS_NAMED else f"{named} and {len(keys) - _TURNS_NAMED:,} more"


def _remedy(unknown: Collection[TurnKey], dataset: Dataset) -> str:
    for split in SPLITS if unknown else ():
        if _questions(dataset, split).keys() >= set(unknown):
            return f"The unknown turns are in the {split} split: to score that one, pass --split {split}."
    return "Give each turn exactly one question, as `sqg generate` does for this dataset and split."
