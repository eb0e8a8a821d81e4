"""Writing and parsing spans as plain text, for sheets and the terminal: `saw [Tom]'s dog` says which Tom."""

import re
import reprlib
from collections.abc import Sequence

from annotation.core.records import Unreadable
from sqg_data.quotes import EDGE_PUNCTUATION, occurrences
from sqg_data.records import Span

_CONTEXT_CHARACTERS = 60
_BRACKETED = re.compile(r"(?P<before>[^\[\]]*)\[(?P<inside>[^\[\]]*[^\[\]\s][^\[\]]*)\](?P<after>[^\[\]]*)")
# A spreadsheet's autocorrect swaps these marks.
_LOOKALIKES = {mark: f"[{marks}]" for marks in ("'‘’", '"“”', "–—-") for mark in marks}


def excerpt(text: str, span: Span) -> str:
    """The span in brackets, between whole words of its context, on one line."""
    start, end = max(span.start - _CONTEXT_CHARACTERS, 0), span.end + _CONTEXT_CHARACTERS
    before, after = text[start : span.start], text[span.end : end]
    if start > 0:
        before = re.sub(r"^\S*", "…", before)
    if end < len(text):
        after = re.sub(r"\S*\Z", "…", after, count=1)
    return " ".join(f"{before}[{span.of(text)}]{after}".split())


def locate(text: str, typed: str, hints: Sequence[Span | None]) -> Span:
    """Find `typed` in `text`, as whole words. If it occurs more than once, `hints` must single out one place.

    Quotation marks or a full stop that were typed around the words are no part of them, unless the text has them too.
    """
    forms = map(_BRACKETED.fullmatch, (typed.strip("… "), typed.strip(f"…{EDGE_PUNCTUATION}")))
    places = next(filter(None, (_places(text, *marked.groups()) for marked in forms if marked)), [])
    places = places or _places(text, "", typed, "") or occurrences(text, typed)
    if not places:
        raise Unreadable(f"{reprlib.repr(typed)} is not in the passage. Copy whole words from it")
    for hint in hints:
        places = [place for place in places if hint and place.overlaps(hint)] or places
    if len(places) > 1:
        raise Unreadable(
            f"{reprlib.repr(typed)} is in the passage {len(places)} times. "
            f"Put it in brackets between its neighbours, as in: {excerpt(text, places[0]).strip('… ')}"
        )
    return places[0]


def _places(text: str, before: str, inside: str, after: str) -> list[Span]:
    whole = f"{before}{inside}{after}".strip()
    opening = r"(?<!\w)" if whole[0].isalnum() else ""
    closing = r"(?!\w)" if whole[-1].isalnum() else ""
    parts = [_pattern(before), f"({_pattern(inside)})", _pattern(after)]
    pattern = r"\s*".join(filter(None, parts))
    # The look-ahead lets matches overlap.
    return [Span(*match.span(1)) for match in re.finditer(f"(?={opening}{pattern}{closing})", text, re.IGNORECASE)]


def _pattern(words: str) -> str:
    return r"\s+".join("".join(_LOOKALIKES.get(mark, re.escape(mark)) for mark in word) for word in words.split())
