"""Tables as people save them: CSV, TSV or XLSX, with the wanted columns found by name. Every cell is text."""

import csv
import re
import reprlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, islice, takewhile
from pathlib import Path

from sqg_data.errors import SqgError
from sqg_data.io.files import MAX_LINE_CHARACTERS, bounded_lines, open_text, sniff

ROWS_SEARCHED_FOR_HEADER = 50
DELIMITERS = ",;\t|"

_MISSING_VALUES = {"", "na", "n/a", "#n/a", "nan", "none", "null"}
# A column with gaps comes out of pandas as 3.0. A longer fraction, as in 1.000, may be a thousand.
_WHOLE_NUMBER = re.compile(r"(?P<digits>[-+]?\d{1,18})(?:[.,]0{1,2})?")


@dataclass(frozen=True, slots=True)
class Column:
    """A wanted column. Titles match whatever their case and punctuation; of several, the earliest name here wins."""

    name: str
    synonyms: tuple[str, ...] = ()
    required: bool = True


@dataclass(frozen=True, slots=True)
class Row:
    """A row, numbered as a spreadsheet shows it. `cells` holds the wanted columns that the table has, unchanged."""

    path: Path
    number: int
    cells: Mapping[str, str]

    @property
    def place(self) -> str:
        return f"{self.path}, row {self.number}"

    def text(self, column: str) -> str:
        """The cell without white space at its edges; empty if the table lacks the column."""
        return self.cells.get(column, "").strip()

    def integer(self, column: str) -> int | None:
        """The cell as a whole number, or None if it is empty or says that the number is missing."""
        text = self.text(column)
        if text.casefold() in _MISSING_VALUES:
            return None
        if not (match := _WHOLE_NUMBER.fullmatch(text)):
            raise SqgError(f"{self.place}: {column} is {reprlib.repr(text)}. Write a whole number, in digits alone.")
        return int(match["digits"])


def read_table(path: Path, columns: Sequence[Column]) -> Iterator[Row]:
    """The rows under the header, which is the first row that names every required column. Empty rows are skipped."""
    content = sniff(path)
    if content == "xls":
        raise SqgError(f"{path} is an old or password-protected Excel file. Save it as plain .xlsx or as CSV UTF-8.")
    return _read_workbook(path, columns) if content == "zip" else _read_delimited(path, columns)


def _read_delimited(path: Path, columns: Sequence[Column]) -> Iterator[Row]:
    csv.field_size_limit(MAX_LINE_CHARACTERS)  # the default is less than a long passage
    with open_text(path) as text:
        lines = (line for _, line in bounded_lines(path, text))
        top = list(islice(lines, ROWS_SEARCHED_FOR_HEADER))
        if top and top[0].lower().startswith("sep="):  # Excel obeys this line and does not show it as a row
            del top[0]
        # Choose the delimiter under which a line is the header. `csv.Sniffer` counts characters, and prose misleads it.
        tried = []
        for index, line in enumerate(top):
            for delimiter in DELIMITERS:
                titles = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
                if not _missing(titles, columns):
                    is_padded = line.count(f"{delimiter} ") == line.count(delimiter)
                    records = _split(path, chain(top[index:], lines), delimiter, is_padded, first_number=index + 1)
                    yield from _rows(path, records, columns, delimiter)
                    return
                tried.append(titles)
    raise _no_header(path, tried, columns)


def _split(
    path: Path, lines: Iterable[str], delimiter: str, is_padded: bool, first_number: int
) -> Iterator[tuple[int, list[str]]]:
    number = first_number
    try:
        for cells in csv.reader(lines, delimiter=delimiter, skipinitialspace=is_padded, strict=True):
            yield number, cells
            number += 1
    except csv.Error as error:
        raise SqgError(
            f"{path}, row {number}: a quoted cell is not closed properly ({error}). "
            'Put the whole cell in quotes, and double the quotes inside it: "She said ""no""."'
        ) from error


def _read_workbook(path: Path, columns: Sequence[Column]) -> Iterator[Row]:
    from sqg_data.io.workbooks import open_sheets  # openpyxl is slow to import

    with open_sheets(path) as sheets:
        tried, tables = [], {}
        for name, records in sheets.items():
            for number, titles in takewhile(lambda record: record[0] <= ROWS_SEARCHED_FOR_HEADER, records):
                if not _missing(titles, columns):
                    tables[name] = chain([(number, titles)], records)
                    break
                tried.append(titles)
        if not tables:
            raise _no_header(path, tried, columns)
        if len(tables) > 1:
            names = " and ".join(map(repr, tables))
            raise SqgError(f"{path}: sheets {names} each hold such a table. Keep one, and hide or move the rest.")
        yield from _rows(path, tables.popitem()[1], columns, delimiter=None)


def _rows(
    path: Path, records: Iterator[tuple[int, list[str]]], columns: Sequence[Column], delimiter: str | None
) -> Iterator[Row]:
    """`records` are numbered lists of cells, the header first."""
    header_number, titles = next(records)
    positions = _positions(f"{path}, row {header_number}", titles, columns)
    header = {name: titles[position].strip() for name, position in positions.items()}
    for number, cells in records:
        if delimiter and any(cell.strip() for cell in cells[len(titles) :]):
            raise SqgError(
                f"{path}, row {number}: {len(cells)} cells under a header of {len(titles)}. "
                f"Put quotes around each cell that holds {delimiter!r}."
            )
        row = Row(path, number, {name: cells[at] if at < len(cells) else "" for name, at in positions.items()})
        is_header_again = all(row.text(name).lstrip("\ufeff") == title for name, title in header.items())
        if any(map(row.text, positions)) and not is_header_again:  # files joined end to end repeat the header
            yield row


def _positions(place: str, titles: Sequence[str], columns: Sequence[Column]) -> dict[str, int]:
    keys = [_key(title) for title in titles]
    positions = {}
    for column in columns:
        if (key := _matching_key(column, keys)) is not None:
            if keys.count(key) > 1:
                raise SqgError(f"{place}: several columns are titled {titles[keys.index(key)]!r}. Keep one.")
            positions[column.name] = keys.index(key)
    return positions


def _missing(titles: Sequence[str], columns: Sequence[Column]) -> list[Column]:
    keys = [_key(title) for title in titles if title]
    return [column for column in columns if column.required and _matching_key(column, keys) is None]


def _matching_key(column: Column, keys: Sequence[str]) -> str | None:
    return next((key for key in map(_key, (column.name, *column.synonyms)) if key in keys), None)


def _key(title: str) -> str:
    return re.sub(r"[\W_]+", "", title).casefold()


def _no_header(path: Path, tried: Sequence[Sequence[str]], columns: Sequence[Column]) -> SqgError:
    expected = f"Expected a table with the columns {', '.join(column.name for column in columns if column.required)}."
    filled = [titles for titles in tried if any(title.strip() for title in titles)]
    if not filled:
        return SqgError(f"{path} is empty. {expected}")
    closest = min(filled, key=lambda titles: len(_missing(titles, columns)))
    column = _missing(closest, columns)[0]
    synonyms = f" (or {', '.join(column.synonyms)})" if column.synonyms else ""
    return SqgError(
        f"{path}: no column is titled {column.name!r}{synonyms}; "
        f"the likeliest header is {reprlib.repr(closest)}. {expected}"
    )
