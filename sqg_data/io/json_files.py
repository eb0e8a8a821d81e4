"""JSON documents and JSON Lines, plain or gzip. Lines are streamed; a document is read whole, within limits."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import TypeVar

from pydantic_core import from_json

from sqg_data.errors import LayoutError, SqgError, TooLargeError
from sqg_data.io.files import MEBIBYTE, bounded_lines, open_text
from sqg_data.io.validation import validate

T = TypeVar("T")

MAX_DOCUMENT_CHARACTERS = 1024 * MEBIBYTE
MAX_NESTING = 200  # the parser's own limit

_SURROGATE_ESCAPE = re.compile(r"\\u[dD][89a-fA-F]")
# An escaped backslash or a whole pair is matched first, so that what is left is half a pair.
_LONE_SURROGATE_ESCAPE = re.compile(r"\\(?:\\|ud[89ab]\w\w\\ud[c-f]\w\w|(?P<lone>ud[89a-f][0-9a-f]{2}))", re.IGNORECASE)
_CAUSES = {
    "EOF while parsing": "the JSON stops before its end, as in a file cut short",
    "recursion limit": f"nested deeper than the limit of {MAX_NESTING} levels",
}


def read_json(path: Path, record_type: type[T], expected: str | None = None) -> T:
    """The one JSON document in `path`. `expected` names its layout in errors."""
    return validate(_parse_document(path, expected or "JSON"), record_type, str(path), expected)


def read_json_lines(path: Path, record_type: type[T], expected: str | None = None) -> Iterator[T]:
    """The record on each line of `path`. Blank lines are skipped."""
    return (record for _, record in read_numbered_json_lines(path, record_type, expected))


def read_numbered_json_lines(path: Path, record_type: type[T], expected: str | None = None) -> Iterator[tuple[int, T]]:
    """As `read_json_lines`, with each record's line number, for the caller's own error messages."""
    with open_text(path) as text:
        for number, value in _parse_lines(path, bounded_lines(path, text), expected or "one JSON object on each line"):
            yield number, validate(value, record_type, f"{path}, line {number}", expected)


def read_json_items(path: Path, key: str, expected: str) -> Iterator[tuple[str, object]]:
    """The items of JSON Lines, of an array, or of an object's array under `key`, each with its location."""
    for line, value in read_json_values(path, expected):
        place = f"{path}, line {line}" if line else str(path)
        if isinstance(value, dict) and isinstance(value.get(key), list):
            yield from ((f"{place}, {key}[{index}]", item) for index, item in enumerate(value[key]))
        elif isinstance(value, list):
            yield from ((f"{place}, item {position}", item) for position, item in enumerate(value, 1))
        else:
            yield place, value


def read_json_values(path: Path, expected: str) -> Iterator[tuple[int | None, object]]:
    """The value on each line, with the line's number; or the one value of a document on several lines."""
    if not _is_json_lines(path):
        yield None, _parse_document(path, expected)
        return
    with open_text(path) as text:
        # The first line may be a whole document, so it has a document's limit.
        number, first = next(_parse_lines(path, bounded_lines(path, text, limit=MAX_DOCUMENT_CHARACTERS), expected))
        later = _parse_lines(path, bounded_lines(path, text, number + 1), expected)
        yield from chain([(number, first)], later)


def _is_json_lines(path: Path) -> bool:
    """The name cannot tell: Hugging Face and MS MARCO call JSON Lines `.json`.

    Inside a document, a line can break only after one of `{[,:` or before one of `}],:`. Between records it never does.
    """
    with open_text(path) as text:
        lines = (line.rstrip() for _, line in bounded_lines(path, text, limit=MAX_DOCUMENT_CHARACTERS))
        before = next(filter(None, lines), "")[-1:]
        after = next(filter(None, map(str.lstrip, iter(lambda: text.read(4096), ""))), "")[:1]
    return before not in ("", *"{[,:") and after not in set("}],:")


def _parse_document(path: Path, expected: str) -> object:
    with open_text(path) as text:
        parts, size = [], 0
        while part := text.read(MEBIBYTE):
            parts.append(part)
            if (size := size + len(part)) > MAX_DOCUMENT_CHARACTERS:
                raise TooLargeError(
                    f"{path}: longer than the limit of {MAX_DOCUMENT_CHARACTERS:,} characters for one JSON document. "
                    "Divide it, or save it as JSON Lines."
                )
        if not any(map(str.strip, parts)):
            raise SqgError(f"{path} is empty. Expected {expected}.")
        document = "".join(parts)
        del parts
        return _parse(document, str(path), expected)


def _parse_lines(path: Path, lines: Iterable[tuple[int, str]], expected: str) -> Iterator[tuple[int, object]]:
    for number, line in lines:
        if not line.isspace():
            yield number, _parse(line.rstrip(), f"{path}, line {number}", expected)


def _parse(text: str, place: str, expected: str) -> object:
    try:
        return from_json(_replace_lone_surrogates(text))
    except ValueError as error:
        cause = next((cause for sign, cause in _CAUSES.items() if sign in str(error)), "not valid JSON")
        if text[:100].lstrip().startswith("<"):
            cause = "HTML or XML, perhaps the error page of a failed download"
        detail = str(error) if "\n" in text else str(error).replace("line 1 column", "column")
        raise LayoutError(f"{place}: {cause} ({detail}). Expected {expected}.") from error


def _replace_lone_surrogates(text: str) -> str:
    """Half a surrogate pair cannot be stored as UTF-8. It becomes one U+FFFD, so that no offset moves."""
    if not _SURROGATE_ESCAPE.search(text):
        return text
    return _LONE_SURROGATE_ESCAPE.sub(lambda match: r"\ufffd" if match["lone"] else match[0], text)
