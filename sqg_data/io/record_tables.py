"""Tables saved as JSON, JSON Lines or Parquet. A record is a row, its keys are the titles, and every cell is text."""

import json
import reprlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any

from sqg_data.errors import LayoutError
from sqg_data.io.columns import Column, Row, match_header, missing_columns, no_header, require_few_columns
from sqg_data.io.json_files import read_json_values
from sqg_data.io.record_files import is_parquet

Numbered = tuple[str, int, object]  # what the file's records are called, such as "line"; a number; the record


def read_record_table(path: Path, columns: Sequence[Column], option: str | None = None) -> Iterator[Row]:
    return rows_of_records(path, lambda: numbered_records(path, columns, _expected(columns)), columns, option)


def rows_of_records(
    path: Path, records: Callable[[], Iterable[Numbered]], columns: Sequence[Column], option: str | None
) -> Iterator[Row]:
    """Records may differ in their keys, so they are read twice: for the titles, then for the rows.

    A row's `cells` lack the columns for which its record has no value.
    """
    seen: dict[str, object] = {}
    for unit, number, record in records():
        if not isinstance(record, dict):
            raise LayoutError(
                f"{path}, {unit} {number}: {reprlib.repr(record)} is no record. Expected {_expected(columns)}."
            )
        seen.update(_flattened(record))
        require_few_columns(f"{path}, {unit} {number}", len(seen))
    titles = list(seen)
    if not titles or missing_columns(titles, columns):
        raise no_header(path, [titles], columns, option)
    header = match_header(path, str(path), titles, columns)
    positions = {title: position for position, title in enumerate(titles)}
    for unit, number, record in records():
        if cells := {positions[title]: _as_text(value) for title, value in _flattened(record) if value is not None}:
            yield Row(
                header, number, {name: cells[at] for name, at in header.positions.items() if at in cells}, cells, unit
            )


def numbered_records(path: Path, columns: Sequence[Column], expected: str) -> Iterator[Numbered]:
    if is_parquet(path):
        from sqg_data.io.parquet import read_parquet_rows  # pyarrow is slow to import

        yield from (("row", number, row) for number, (_, row) in enumerate(read_parquet_rows(path), 1))
        return
    values = read_json_values(path, expected)
    first = list(islice(values, 2))
    if len(first) == 1 and (items := _items_of_document(first[0][1], columns)) is not None:
        yield from (("item", number, item) for number, item in enumerate(items, 1))
    else:
        yield from (("line", line or 1, value) for line, value in chain(first, values))


def _expected(columns: Sequence[Column]) -> str:
    return f"records with {', '.join(column.name for column in columns if column.required)}"


def _items_of_document(document: Any, columns: Sequence[Column]) -> Iterable[object] | None:
    """The records in an array, in an object around one, or in one of pandas' layouts. None if it is itself a record."""
    if not isinstance(document, dict):
        return document if isinstance(document, list) else None
    if not missing_columns([key for key, value in document.items() if not isinstance(value, dict | list)], columns):
        return None
    parts = list(document.values())
    if isinstance(document.get("columns"), list) and _is_list_of(document.get("data"), list):
        return (dict(zip(map(str, document["columns"]), row, strict=False)) for row in document["data"])
    if _is_list_of(parts, dict):
        if not missing_columns(list(parts[0]), columns):  # keyed by row
            return parts
        rows: dict[str, dict[str, object]] = {}
        for title, column in document.items():
            for row, value in column.items():
                rows.setdefault(row, {})[title] = value
        return rows.values()
    if len(arrays := [part for part in parts if _is_list_of(part, dict)]) == 1:
        return list(arrays[0])
    if _is_list_of(parts, list) and len(set(map(len, parts))) == 1:
        return (dict(zip(document, row, strict=True)) for row in zip(*parts, strict=True))
    return None


def _is_list_of(value: object, kind: type) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(item, kind) for item in value)


def _flattened(value: object, title: str = "") -> Iterator[tuple[str, object]]:
    """An inner record's keys become titles such as `answer.text`, and a list of one value is that value."""
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _flattened(inner, f"{title}.{key}" if title else key)
    elif isinstance(value, list) and len(value) < 2:
        yield from _flattened(value[0] if value else None, title)
    else:
        yield title, value


def _as_text(value: object) -> str:
    match value:
        case str():
            return value
        case float() if value != value:  # pandas' missing value
            return ""
        case float() if value.is_integer():
            return str(int(value))
        case bytes():
            return value.decode(errors="backslashreplace")
        case list():
            return json.dumps(value, ensure_ascii=False, default=str)
        case _:
            return str(value)
