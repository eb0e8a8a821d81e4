"""The shapes in which systems write their questions, each read as rows of a table."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import TypeVar

from sqg_data.errors import LayoutError, SqgError
from sqg_data.io.columns import Column, Row, missing_columns
from sqg_data.io.files import bounded_lines, format_suffix, open_text, sniff
from sqg_data.io.json_files import read_json_values
from sqg_data.io.record_tables import Numbered, numbered_records, rows_of_records
from sqg_data.io.tables import read_table

T = TypeVar("T")

MAX_SURPLUS = 200_000  # questions; enough to recognise those of a larger split
OPTION = "--column"
EXPECTED = "passage_id, turn_id and question on each line"

_GENERATED = ("prediction", "generated_question", "predicted_question", "hypothesis", "generated_text", "generated")
_VAGUE = ("pred", "hyp", "output", "questions", "predictions", "generated_questions", "hypotheses")
COLUMNS = (
    Column("id", ("passage_id", "story_id", "conversation_id", "dialogue_id", "dialog_id", "id"), required=False),
    Column("turn", ("turn_id", "turn", "turn_number", "turn_no"), required=False),
    Column("question", (*_GENERATED, *_VAGUE)),
    Column("gold_history", required=False),
    Column("seen_in_training", required=False),
)

_JSON_OPENING = re.compile(
    r'\s*(?:\{|\[\s*(?:[\[\]{"\d]|$)|<(?i:!doctype|html))'
)  # or a failed download, but not "[CLS]"


def read_rows(path: Path, columns: Sequence[Column], turns: int) -> Iterator[Row]:
    """`turns` is how many questions are due. A file with far more is refused before it fills the memory."""

    def limited(items: Iterable[T]) -> Iterator[T]:
        for count, item in enumerate(items, 1):
            if count > turns + MAX_SURPLUS:
                raise SqgError(
                    f"{path} has over {MAX_SURPLUS:,} more questions than the split has turns. Check its name."
                )
            yield item

    content = sniff(path)
    if content in ("zip", "xls") or format_suffix(path) in (".csv", ".tsv"):
        return limited(read_table(path, columns, option=OPTION))
    if content == "parquet" or _is_json(path):
        return rows_of_records(path, lambda: limited(_one_question_each(path, columns)), columns, OPTION)
    return rows_of_records(path, lambda: limited(_lines(path)), columns, None) if any(_lines(path)) else iter(())


def _is_json(path: Path) -> bool:
    with open_text(path) as text:
        return _JSON_OPENING.match(text.read(4096)) is not None


def _lines(path: Path) -> Iterator[Numbered]:
    """A question to a line. An empty line is an empty question, which keeps the later ones in their places."""
    with open_text(path) as text:
        for number, line in bounded_lines(path, text):
            if "\t" in line.strip():
                raise LayoutError(
                    f"{path}, line {number}: a tab, as in a table. Give a table a header, and name it .tsv."
                )
            yield "line", number, {"question": line.strip()}


def _records(path: Path, columns: Sequence[Column]) -> Iterable[Numbered]:
    """An object may also map each id to its question, or to its passage's questions."""
    match [] if sniff(path) == "parquet" else list(islice(read_json_values(path, EXPECTED), 2)):
        case [(_, dict(by_id))] if missing_columns(list(by_id), columns) and all(map(_is_text, by_id.values())):
            return [("item", number, {"id": key, "question": by_id[key]}) for number, key in enumerate(by_id, 1)]
    return numbered_records(path, columns, EXPECTED)


def _one_question_each(path: Path, columns: Sequence[Column]) -> Iterator[Numbered]:
    """A bare text is a question, and a list of texts is a passage's questions, in order."""
    has_turn = [Column(column.name, column.known_titles) for column in columns if column.name == "turn"]
    asked = [column for column in columns if column.name == "question"]
    for unit, number, value in _records(path, columns):
        record = {"question": value} if _is_text(value) else value
        fields = record if isinstance(record, dict) else {}
        key = next(
            (key for key, each in fields.items() if isinstance(each, list) and not missing_columns([key], asked)), None
        )
        if key is None:
            yield unit, number, record
        elif len(fields[key]) > 1 and has_turn and not missing_columns(list(fields), has_turn):
            raise LayoutError(f"{path}, {unit} {number}: {key} lists several questions for one turn. Keep the best.")
        else:
            yield from ((unit, number, fields | {key: question}) for question in fields[key])


def _is_text(value: object) -> bool:
    return isinstance(value, str) or (isinstance(value, list) and all(isinstance(item, str) for item in value))
