"""Generated questions, stored as JSON Lines."""

import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from pathlib import Path

from sqg_data.io.atomic import atomic_file
from sqg_data.io.json_files import read_json_lines


@dataclass(frozen=True, slots=True)
class Prediction:
    """The question generated for one turn of a dataset.

    Attributes:
        passage_id, turn_id: Which turn it is.
        question: The generated text.
        gold_history: Whether the model read the reference questions of earlier turns, instead of its own.
        seen_in_training: Whether the model is known to have learned from this passage.
    """

    passage_id: str
    turn_id: int
    question: str
    gold_history: bool = False
    seen_in_training: bool = False


def write_predictions(path: str | Path, predictions: Iterable[Prediction]) -> int:
    """Write `predictions` as they come, and return how many. The file appears only once it is complete."""
    count = 0
    with atomic_file(Path(path)) as draft, draft.open("w", encoding="utf-8", newline="\n") as stream:
        for prediction in predictions:
            line = {key: value for key, value in asdict(prediction).items() if value is not False}
            stream.write(json.dumps(line, ensure_ascii=False) + "\n")
            count += 1
    return count


def read_predictions(path: str | Path) -> list[Prediction]:
    """The predictions in a file, in its order. Other keys on a line are ignored."""
    return list(read_json_lines(Path(path), Prediction, "passage_id, turn_id and question on each line"))
