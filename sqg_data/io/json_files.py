"""JSON documents and JSON Lines, plain or gzip. Lines are streamed; a document is read whole, within limits."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO, TypeVar

from pydantic_core import from_json

from sqg_data.errors import SqgError
from sqg_data.io.files import MEBIBYTE, bounded_lines, open_text
from sqg_data.io.validation import validate

T = TypeVar("T")

MAX_DOCUMENT_CHARACTERS = 1024 * MEBIBYTE
MAX_NESTING = 200  # the parser's own limit

_SURROGATE_ESCAPE = re.compile(r"\\u[dD][89a-fA-F]")
# An escaped backslash or a whole pair is matched first, so that what is left is half a pair.
_LONE_SURROGATE_ESCAPE = re.compile(r"\\(?:\\|ud[89ab]\w\w\\ud[c-f]\w\w|(?P<lone>ud[89a-f][0-9a-f]{2}))", re.IGNORECASE)
_PARSER_MESSAGE = re.compile(r"(?P<problem>.*) at line (?P<line>\d+) column (?P<column>\d+)")


def read_json(path: Path, record_type: type[T], expected: str | None = None) -> T:
    """The one JSON document in `path`. `expected` names its layout in errors."""
    with open_text(path) as text:
        document = _parse(path, _read_document(path, text), expected or "JSON")
    return validate(document, record_type, str(path), expected)


def read_json_lines(path: Path, record_type: type[T], expected: str | None = None) -> Iterator[T]:
    """The record on each line of `path`. Blank lines are skipped."""
    return (record for _, record in read_numbered_json_lines(path, record_type, expected))


def read_numbered_json_lines(path: Path, record_type: type[T], expected: str | None = None) -> Iterator[tuple[int, T]]:
    """As `read_json_lines`, with each record's line number, for callers that have faults of their own to report."""
    with open_text(path) as text:
        for number, value in _parse_lines(path, bounded_lines(path, text), expected or "one JSON object on each line"):
            yield number, validate(value, record_type, f"{path}, line {number}", expected)


def read_json_items(path: Path, key: str, expected: str) -> Iterator[tuple[str, object]]:
    """The unchecked items of a collection, each with its place for messages.

    The collection may be JSON Lines, an array, or an object that holds the array under `key`.
    """
    for number, value in _top_level_values(path, expected):
        holder = f"{path}, " if number is None else f"{path}, line {number}, "
        if isinstance(value, dict) and isinstance(value.get(key), list):
            yield from ((f"{holder}{key}[{index}]", item) for index, item in enumerate(value[key]))
        elif isinstance(value, list):
            yield from ((f"{holder}item {position}", item) for position, item in enumerate(value, 1))
        else:
            yield holder.removesuffix(", "), value


def _top_level_values(path: Path, expected: str) -> Iterator[tuple[int | None, object]]:
    """Each line's value with its number, if the first line is JSON by itself; otherwise the whole document."""
    with open_text(path) as text:
        number, head = _first_filled_line(path, text)
        try:
            first = _parse(path, head, expected)
        except SqgError:
            document = _read_document(path, text, already_read="\n" * (number - 1) + head)
            yield None, _parse(path, document, expected)
            return
        del head  # a document on one line is as large as the file
        yield number, first
        yield from _parse_lines(path, bounded_lines(path, text, number + 1), expected)


def _first_filled_line(path: Path, text: IO[str]) -> tuple[int, str]:
    number = 1
    while (line := text.readline(MAX_DOCUMENT_CHARACTERS + 1)).isspace():
        number += 1
    _refuse_oversized(path, len(line))
    return number, line


def _read_document(path: Path, text: IO[str], already_read: str = "") -> str:
    parts, size = [already_read], len(already_read)
    while part := text.read(MEBIBYTE):
        parts.append(part)
        size += len(part)
        _refuse_oversized(path, size)
    return "".join(parts)


def _refuse_oversized(path: Path, characters: int) -> None:
    if characters > MAX_DOCUMENT_CHARACTERS:
        raise SqgError(
            f"{path}: longer than the limit of {MAX_DOCUMENT_CHARACTERS:,} characters for one JSON document. "
            "Divide it, or save it as JSON Lines."
        )


def _parse_lines(path: Path, lines: Iterable[tuple[int, str]], expected: str) -> Iterator[tuple[int, object]]:
    return ((number, _parse(path, line.rstrip(), expected, number)) for number, line in lines if not line.isspace())


def _parse(path: Path, text: str, expected: str, first_line: int = 1) -> object:
    if not text or text.isspace():
        raise SqgError(f"{path} is empty. Expected {expected}.")
    try:
        return from_json(_mend_surrogates(text))
    except ValueError as error:
        raise SqgError(f"{path}{_explain(str(error), text, first_line)}. Expected {expected}.") from error


def _mend_surrogates(text: str) -> str:
    """Half an emoji cannot be stored as UTF-8. One replacement character stands in for it, so offsets hold."""
    if not _SURROGATE_ESCAPE.search(text):
        return text
    return _LONE_SURROGATE_ESCAPE.sub(lambda match: r"\ufffd" if match["lone"] else match[0], text)


def _explain(message: str, text: str, first_line: int) -> str:
    """The parser's `message` as the place in the file and the likely cause."""
    parts = _PARSER_MESSAGE.fullmatch(message)
    if parts is None:
        return f": not valid JSON ({message})"
    place = f", line {first_line + int(parts['line']) - 1}, column {parts['column']}"
    if text[:100].lstrip().startswith("<"):
        return f"{place}: HTML or XML, perhaps the error page of a failed download"
    if "recursion" in message:
        return f"{place}: nested deeper than the limit of {MAX_NESTING} levels"
    if message.startswith("EOF"):
        return f"{place}: the JSON stops before its end, as in a file cut short"
    return f"{place}: not valid JSON ({parts['problem']})"
