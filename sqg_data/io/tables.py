"""Tables as people save them: CSV, TSV or XLSX, with the wanted columns found by name. Every cell is text."""

import csv
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, takewhile
from pathlib import Path

from sqg_data.errors import SqgError
from sqg_data.io.columns import Column, Row, match_header, missing_columns, no_header, require_few_columns
from sqg_data.io.files import MAX_LINE_CHARACTERS, bounded_lines, open_text, sniff
from sqg_data.notices import Notices

__all__ = ["DELIMITERS", "Column", "Row", "possible_headers", "read_table"]

ROWS_SEARCHED_FOR_HEADER = 50
DELIMITERS = ",;\t|"

_RARE_IN_PROSE = "\t|"  # files with these delimiters are often written with no quoting at all
_AS_TYPED = "If quotes in this file are only text, read it with build-from-table --no-quoting."

_Records = Iterator[tuple[int, list[str]]]  # numbered lists of cells


def read_table(
    path: Path, columns: Sequence[Column], *, option: str | None = None, quoting: bool = True
) -> Iterator[Row]:
    """The rows under the header, which is the first row that names every required column. Empty rows are skipped.

    `option` is how the user can name a column, for messages. Without `quoting`, a quote is a character like any other.
    """
    content = sniff(path)
    if content == "xls":
        raise SqgError(f"{path} is an old or password-protected Excel file. Save it as plain .xlsx or as CSV UTF-8.")
    return (
        _read_workbook(path, columns, option) if content == "zip" else _read_delimited(path, columns, option, quoting)
    )


def possible_headers(path: Path) -> list[list[str]]:
    """Every list of cells that `read_table` would try as the header."""
    if sniff(path) == "zip":
        from sqg_data.io.workbooks import open_sheets  # openpyxl is slow to import

        with open_sheets(path) as sheets:
            return [titles for records in sheets.values() for _, titles in _top_rows(records)]
    with open_text(path) as text:
        top = _top_lines(line for _, line in bounded_lines(path, text))
        return [titles for _, _, titles in _splittings(path, top)]


def _read_delimited(path: Path, columns: Sequence[Column], option: str | None, quoting: bool) -> Iterator[Row]:
    with open_text(path) as text:
        lines = (line for _, line in bounded_lines(path, text))
        top, tried = _top_lines(lines), []
        # Choose the delimiter under which a line is the header. `csv.Sniffer` counts characters, and prose misleads it.
        for index, delimiter, titles in _splittings(path, top):
            if not missing_columns(titles, columns):
                is_padded = top[index].count(f"{delimiter} ") == top[index].count(delimiter)
                reader = csv.reader(
                    chain(top[index:], lines),
                    delimiter=delimiter,
                    skipinitialspace=is_padded,
                    quoting=csv.QUOTE_MINIMAL if quoting else csv.QUOTE_NONE,
                    strict=True,
                )
                yield from _rows(path, _checked(path, reader, delimiter, index + 1, len(titles)), columns)
                return
            tried.append(titles)
    raise no_header(path, tried, columns, option)


def _top_lines(lines: Iterator[str]) -> list[str]:
    top = list(islice(lines, ROWS_SEARCHED_FOR_HEADER))
    return top[1:] if top and top[0].lower().startswith("sep=") else top  # Excel obeys that line and does not show it


def _splittings(path: Path, lines: Sequence[str]) -> Iterator[tuple[int, str, list[str]]]:
    """Each line's index and cells, under each delimiter."""
    csv.field_size_limit(MAX_LINE_CHARACTERS)  # the default is less than a long passage
    for index, line in enumerate(lines):
        for delimiter in DELIMITERS:
            require_few_columns(f"{path}, row {index + 1}", line.count(delimiter) + 1)
            yield index, delimiter, next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))


def _checked(path: Path, reader: Iterable[list[str]], delimiter: str, number: int, width: int) -> _Records:
    """The reader's records, numbered from `number`, with the faults that stray quotes and delimiters cause."""
    notices, as_typed = Notices("row"), _AS_TYPED if delimiter in _RARE_IN_PROSE else ""
    try:
        for cells in reader:
            if any(cell.strip() for cell in cells[width:]):
                raise SqgError(
                    f"{path}, row {number}: {len(cells)} cells under a header of {width}. "
                    f"Put quotes around each cell that holds {delimiter!r}."
                )
            if as_typed and _swallows_rows(cells, delimiter, width):
                notices.add(f"{path}, row {number}", "a quoted cell runs on into the rows below it", as_typed)
            yield number, cells
            number += 1
    except csv.Error as error:
        raise SqgError(
            f"{path}, row {number}: a quoted cell is not closed properly. "
            f'Put the whole cell in quotes, and double the quotes inside it: "She said ""no""." {as_typed}'.rstrip()
        ) from error
    notices.report()


def _swallows_rows(cells: Sequence[str], delimiter: str, width: int) -> bool:
    """Whether a cell's first line holds just the delimiters that would complete its row, as after a stray quote."""
    return any(
        delimiter in cell and len(lines := cell.splitlines()) > 1 and position + lines[0].count(delimiter) == width - 1
        for position, cell in enumerate(cells)
    )


def _read_workbook(path: Path, columns: Sequence[Column], option: str | None) -> Iterator[Row]:
    from sqg_data.io.workbooks import open_sheets  # openpyxl is slow to import

    with open_sheets(path) as sheets:
        tried, tables = [], {}
        for name, records in sheets.items():
            for number, titles in _top_rows(records):
                if not missing_columns(titles, columns):
                    tables[name] = chain([(number, titles)], records)
                    break
                tried.append(titles)
        if not tables:
            raise no_header(path, tried, columns, option)
        if len(tables) > 1:
            names = " and ".join(map(repr, tables))
            raise SqgError(f"{path}: sheets {names} each hold such a table. Keep one, and hide or move the rest.")
        yield from _rows(path, tables.popitem()[1], columns)


def _top_rows(records: _Records) -> _Records:
    return takewhile(lambda record: record[0] <= ROWS_SEARCHED_FOR_HEADER, records)


def _rows(path: Path, records: _Records, columns: Sequence[Column]) -> Iterator[Row]:
    """The first of `records` is the header."""
    header_number, titles = next(records)
    header = match_header(path, f"{path}, row {header_number}", titles, columns)
    for number, cells in records:
        wanted = {name: cells[at] if at < len(cells) else "" for name, at in header.positions.items()}
        row = Row(header, number, wanted, dict(enumerate(cells)))
        is_header_again = all(row.text(name).lstrip("\ufeff") == header.title(name) for name in wanted)
        if any(map(row.text, wanted)) and not is_header_again:  # files joined end to end repeat the header
            yield row
