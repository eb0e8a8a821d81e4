"""Generated questions: written as JSON Lines, and read from whatever a system wrote."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from sqg_data.errors import LayoutError, SqgError
from sqg_data.file_kinds import Kind, kind_of_record, naming_right_command
from sqg_data.io.any_table import accounted_for
from sqg_data.io.columns import Header, Row, title_key, with_titles
from sqg_data.io.files import within_memory
from sqg_data.io.outputs import output_file
from sqg_data.io.validation import validate
from sqg_data.notices import warn
from sqg_data.prediction_layouts import COLUMNS, EXPECTED, OPTION, read_rows
from sqg_data.progress import note
from sqg_data.terminal import counted, printable

TurnKey = tuple[str, int]  # a passage's id, and a turn's

_ID_WITH_TURN = re.compile(r"(?P<passage>.*)#(?P<turn>\d{1,10})", re.DOTALL)  # as in an export's "story-7#3"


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
    with output_file(Path(path)) as draft, draft.open("w", encoding="utf-8", newline="\n") as stream:
        for prediction in predictions:
            line = {key: value for key, value in asdict(prediction).items() if value is not False}
            stream.write(json.dumps(line, ensure_ascii=False) + "\n")
            count += 1
    return count


def read_predictions(
    path: str | Path, turns: Sequence[TurnKey] = (), columns: Mapping[str, str] | None = None
) -> list[Prediction]:
    """The predictions in a file of any layout, in its order. `columns` gives titles by role.

    Questions without ids take those of `turns`, the split's, in order.
    """
    path = Path(path)
    with naming_right_command(path, Kind.PREDICTIONS), within_memory(path):
        rows = list(
            accounted_for(read_rows(path, with_titles(COLUMNS, columns or {}), len(turns)), OPTION, briefly=True)
        )
        if all(row.unit == "line" and row.cells.keys() == {"question"} for row in rows):
            while len(rows) > len(turns) and not rows[-1].text("question"):  # empty lines at the end of the file
                rows.pop()
        keys = _turn_keys(path, rows, turns) if rows else []
    return [
        Prediction(*key, _cell(row, "question"), _flag(row, "gold_history"), _flag(row, "seen_in_training"))
        for row, key in zip(rows, keys, strict=True)
    ]


def _turn_keys(path: Path, rows: Sequence[Row], turns: Sequence[TurnKey]) -> list[TurnKey]:
    given = rows[0].header.positions.keys()
    if "turn" not in given and _may_be_references(rows[0].header):
        warn(f"{path} may hold the references, and no predictions. {Kind.TURNS.advice}")
    if "id" not in given:
        return _in_split_order(path, rows, turns)
    turns_of = defaultdict(list)
    for passage_id, turn_id in turns:
        turns_of[passage_id].append(turn_id)
    cells = [_cell(row, "id") for row in rows]
    # A spreadsheet pads an id, or writes 7 as 7.0.
    ids = [
        mended if (mended := cell.strip().removesuffix(".0")) in turns_of and cell not in turns_of else cell
        for cell in cells
    ]
    if "turn" in given:
        return [(passage_id, _turn_id(row)) for passage_id, row in zip(ids, rows, strict=True)]
    matches = [_ID_WITH_TURN.fullmatch(each) for each in ids if each not in turns_of]
    if len(matches) == len(ids) and all(matches):
        return [(match["passage"], int(match["turn"])) for match in matches if match]
    for passage_id, count in Counter(ids).items():
        if count != len(turns_of[passage_id]):
            raise LayoutError(
                f"{path}: {counted(count, 'question')} for passage {passage_id!r}, of which the split has "
                f"{counted(len(turns_of[passage_id]), 'turn')}. Give each a turn_id, or, if the ids only number the "
                f"rows, use {OPTION} id="
            )
    note(printable(f"Read {path}: it has no turn ids, so each passage's questions are taken in their order."))
    remaining = {passage_id: iter(turn_ids) for passage_id, turn_ids in turns_of.items()}
    return [(passage_id, next(remaining[passage_id])) for passage_id in ids]


def _in_split_order(path: Path, rows: Sequence[Row], turns: Sequence[TurnKey]) -> list[TurnKey]:
    if len(rows) != len(turns):
        raise LayoutError(
            f"{path} has {counted(len(rows), 'question')} without passage ids, and the split has "
            f"{counted(len(turns), 'turn')}. Give one for each turn, in the split's order, or {EXPECTED}."
        )
    for row, (_, turn_id) in zip(rows, turns, strict=True):
        if row.integer("turn") not in (None, turn_id):
            raise LayoutError(f"{row.place}: in the split's order, this is turn {turn_id}. Expected {EXPECTED}.")
    note(printable(f"Read {path}: it has no passage ids, so its questions are taken in the split's order."))
    return list(turns)


def _may_be_references(header: Header) -> bool:
    is_turns = kind_of_record(dict.fromkeys(header.titles)) is Kind.TURNS
    return is_turns and title_key(header.title("question")) == "question"


def _cell(row: Row, column: str) -> str:
    if column not in row.cells:
        raise SqgError(f"{row.place}: {row.header.title(column)} is missing. Expected {EXPECTED}.")
    return row.cells[column]


def _turn_id(row: Row) -> int:
    if (turn_id := row.integer("turn")) is None:
        raise SqgError(f"{row.place}: {row.header.title('turn')} is missing. Expected {EXPECTED}.")
    return turn_id


def _flag(row: Row, column: str) -> bool:
    return validate(row.text(column) or False, bool, f"{row.place}, {column}", "true or false")
