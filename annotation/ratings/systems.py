"""The systems of a study: their names, and their questions for a split."""

from collections.abc import Collection, Mapping, Sequence
from os import PathLike
from pathlib import Path

from annotation.core.records import StrPath
from sqg_data.errors import SqgError
from sqg_data.io.atomic import real_path
from sqg_data.io.json_files import read_numbered_json_lines
from sqg_data.predictions import Prediction

REFERENCES = "references"

TurnKey = tuple[str, int]
Predictions = StrPath | Sequence[StrPath] | Mapping[str, StrPath]


def named_files(predictions: Predictions) -> dict[str, Path]:
    """Files without names of their own are called by their stems or, if those clash, by their paths."""
    if isinstance(predictions, Mapping):
        names, files = list(predictions), list(map(Path, predictions.values()))
    else:
        files = [Path(predictions)] if isinstance(predictions, str | PathLike) else list(map(Path, predictions))
        stems_differ = len({REFERENCES, *(file.stem for file in files)}) > len(files)
        names = [file.stem if stems_differ else str(file) for file in files]
    if not files:
        raise SqgError("No predictions were given. Name one or more files that `sqg generate` wrote.")
    for index, file in enumerate(files):
        if real_path(file) in map(real_path, files[:index]):
            raise SqgError(f"{file} is named twice. Name each system's predictions once.")
    # A name on disk need not be valid Unicode.
    return {name.encode(errors="backslashreplace").decode(): file for name, file in zip(names, files, strict=True)}


def read_system(name: str, file: Path, turns: Collection[TurnKey], split_name: str) -> tuple[str, dict[TurnKey, str]]:
    """A system's full name, and its questions, which need not cover all of `turns`.

    A system that read the reference questions of earlier turns had an advantage, so "(gold history)" is added.
    """
    questions: dict[TurnKey, str] = {}
    gold_history = False
    for number, line in read_numbered_json_lines(file, Prediction, "passage_id, turn_id and question on each line"):
        key = (line.passage_id, line.turn_id)
        place = f"{file}, line {number}: passage {line.passage_id!r} turn {line.turn_id}"
        if key not in turns:
            raise SqgError(f"{place} is not in {split_name}. Check --dataset and --split.")
        if key in questions:
            raise SqgError(f"{place} has a question already. Keep one for each turn.")
        questions[key] = line.question
        gold_history |= line.gold_history
    if not questions:
        raise SqgError(f"{file} holds no predictions. Write it with `sqg generate`.")
    return f"{name} (gold history)" if gold_history else name, questions
