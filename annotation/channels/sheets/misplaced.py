"""Noticing work that was typed in a cell that is not read back, and would be lost."""

import re
from collections.abc import Iterable, Iterator, Mapping

from annotation.core.keywords import VOTE_WORDS, normalise_keyword
from annotation.core.records import Unreadable
from sqg_data.io.columns import Row, title_key
from sqg_data.notices import quoted
from sqg_data.quotes import occurrences
from sqg_data.terminal import printable

_KEYWORDS = {*VOTE_WORDS, "ok", "no span", "accept", "fix", "reject"}
# Spreadsheets change spaces, quotes and capitals, and a CSV that is not saved as UTF-8 loses or garbles all but ASCII.
_CHANGEABLE = re.compile(r"[^a-z0-9\[\]]")
_CHANGEABLE_IN_UTF_8 = re.compile(r"[^\w\[\]]")


def stray_keywords(row: Row) -> Iterator[tuple[str, str]]:
    """The titles and cells that hold just a keyword."""
    titles = row.header.titles
    for position, cell in row.all_cells.items():
        if 0 < len(cell) < 20 and normalise_keyword(cell) in _KEYWORDS:
            yield titles[position] if position < len(titles) else "", cell.strip()


def require_no_stray(strays: Iterable[tuple[str, str]], written: Mapping[str, str], column: str) -> None:
    """`written` is the row as it was sent, in which an answer may happen to be "no" or "D"."""
    for title, cell in strays:
        if normalise_keyword(cell) != normalise_keyword(written.get(title.lower(), "")):
            place = f"under {quoted(title)}" if title else "in a column without a title"
            raise Unreadable(f"{quoted(cell)} stands {place}, which is not read. Move it under {column!r}")


def require_span_intact(row: Row, written: Mapping[str, str], passage: str) -> None:
    """Refuse brackets that were moved under `text`, or a span typed over `answer`."""
    cells = dict(zip(map(title_key, row.header.titles), map(str.strip, row.all_cells.values()), strict=False))
    text, answer = cells.get("text", ""), cells.get("answer", "")
    remedy = "and is not read. Write the right words under 'span'"
    if text and _are_brackets_moved(text, printable(written["text"])):
        raise Unreadable(f"the cell under 'text' was changed, {remedy}")
    suggested = written["text"].partition("[")[2].rpartition("]")[0]
    is_changed = _essence(answer) not in ("", _essence(printable(written["answer"])), _essence(suggested))
    may_be_reformatted = answer.startswith("#") or any(map(str.isdigit, answer))  # as #NAME? or 03-May-19
    if is_changed and (not may_be_reformatted or (any(map(str.isalpha, answer)) and occurrences(passage, answer))):
        raise Unreadable(f"the cell under 'answer' was changed, {remedy}")


def _are_brackets_moved(cell: str, written: str) -> bool:
    ours, theirs = (_CHANGEABLE_IN_UTF_8.sub("", text.lower()) for text in (written, cell))
    return _essence(cell) != _essence(written) or (ours != theirs and sorted(ours) == sorted(theirs))


def _essence(text: str) -> str:
    return _CHANGEABLE.sub("", text.lower())
