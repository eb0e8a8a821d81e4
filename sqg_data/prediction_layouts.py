"""The shapes in which systems write their questions, each read as rows of a table."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import TypeVar

from sqg_data.errors import LayoutError, SqgError
from sqg_data.io.columns import Column, Row, match_header, missing_columns, title_key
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

_OWN_KEYS = ("passage_id", "turn_id", "question")
_OWN_TITLES = {title_key(key): key for key in (*_OWN_KEYS, "gold_history", "seen_in_training")}

_RECORD_OPENING = re.compile(r'\s*\{\s*"')  # as no table has, so it outweighs the file's name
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
    is_named_as_table = format_suffix(path) in (".csv", ".tsv") and content != "parquet"
    if content in ("zip", "xls") or (is_named_as_table and not _opens_with(path, _RECORD_OPENING)):
        return limited(read_table(path, columns, option=OPTION))
    if content == "parquet" or _opens_with(path, _JSON_OPENING):
        return rows_of_records(path, lambda: limited(_one_question_each(path, columns)), columns, OPTION)
    return rows_of_records(path, lambda: limited(_lines(path)), columns, None) if any(_lines(path)) else iter(())


def _opens_with(path: Path, opening: re.Pattern[str]) -> bool:
    with open_text(path) as text:
        return opening.match(text.read(4096)) is not None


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
    has_default_titles = tuple(columns) == COLUMNS
    for unit, number, value in _records(path, columns):
        record = {"question": value} if _is_text(value) else value
        fields = record if isinstance(record, dict) else {}
        if has_default_titles and all(isinstance(fields.get(key), str | int | float) for key in _OWN_KEYS):
            record = fields = _without_extras(fields)
        key = _key_of_list(path, f"{path}, {unit} {number}", fields, asked)
        if key is None:
            yield unit, number, record
        elif len(fields[key]) > 1 and has_turn and not missing_columns(list(fields), has_turn):
            raise LayoutError(f"{path}, {unit} {number}: {key} lists several questions for one turn. Keep the best.")
        else:
            yield from ((unit, number, fields | {key: question}) for question in fields[key])


def _without_extras(record: dict[str, object]) -> dict[str, object]:
    """In our own layout, other keys may hold anything. Only their titles stay, to be named as passed over."""
    own = {key: record[key] for key in _OWN_TITLES.values() if key in record}
    return own | {key: "" for key in record if title_key(key) not in _OWN_TITLES}


def _key_of_list(path: Path, place: str, record: dict[str, object], asked: Sequence[Column]) -> str | None:
    """The key from which the question is read, if it holds a list."""
    keys = list(record)
    if not any(isinstance(value, list) for value in record.values()) or missing_columns(keys, asked):
        return None
    key = keys[match_header(path, place, keys, asked).positions["question"]]
    return key if isinstance(record[key], list) else None


def _is_text(value: object) -> bool:
    return isinstance(value, str) or (isinstance(value, list) and all(isinstance(item, str) for item in value))
