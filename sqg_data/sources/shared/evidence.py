"""Locating a turn's evidence (CoQA's rationale) in its passage, from offsets, from its text, or from both."""

import re
from collections import Counter

from sqg_data.progress import note
from sqg_data.records import Span
from sqg_data.terminal import counted
from sqg_data.text import trim

MAX_LOOSE_MATCH_WORDS = 300  # in repetitive text, a loose match takes quadratic time

_MOVED = "the {} text is not at its offsets, so its nearest occurrence is used"
_LOST = "the {} cannot be placed in the passage, so it is ignored"


class EvidenceLocator:
    """Locates the evidence in one file, and counts the problems so that each kind gets one warning.

    Evidence only guides the search for an answer, so a turn is worth keeping even when its evidence is faulty.
    """

    def __init__(self, subject: str = "evidence") -> None:
        self._subject = subject  # what warnings call it
        self._counts: Counter[str] = Counter()
        self._first_places: dict[str, str] = {}

    def locate(self, passage: str, start: int | None, end: int | None, text: str | None, place: str) -> Span | None:
        """The evidence without white space at its edges, or None. A negative offset means that there is none."""
        if (start is not None and start < 0) or (end is not None and end < 0):
            return None
        quote = (text or "").strip()
        if start is not None and end is not None and start <= end <= len(passage):
            span = trim(passage, Span(start, end))
            if not quote or span.of(passage) == quote:
                return span if span.start < span.end else None
        if not quote and start is None and end is None:
            return None
        found = _nearest_occurrence(passage, quote, start or 0) if quote else None
        if found is None:
            self._count(_LOST, place)
        elif start is not None and end is not None:
            self._count(_MOVED, place)
        return found

    def report(self) -> None:
        for fault, count in self._counts.items():
            turns = counted(count, "turn")
            note(f"Warning: {self._first_places[fault]}: {fault.format(self._subject)} ({turns} in this file).")

    def _count(self, fault: str, place: str) -> None:
        self._counts[fault] += 1
        self._first_places.setdefault(fault, place)


def _nearest_occurrence(passage: str, quote: str, offset: int) -> Span | None:
    """Try whole words in the same case, then in any case, then inside words. White space may always differ."""
    if len(quote.split()) > MAX_LOOSE_MATCH_WORDS:
        start = passage.find(quote, offset)
        start = passage.find(quote) if start < 0 else start
        return None if start < 0 else Span(start, start + len(quote))
    words = r"\s+".join(map(re.escape, quote.split()))
    for pattern in (rf"(?<!\w){words}(?!\w)", rf"(?i)(?<!\w){words}(?!\w)", rf"(?i){words}"):
        if spans := [Span(*match.span()) for match in re.finditer(pattern, passage)]:
            return min(spans, key=lambda span: abs(span.start - offset))
    return None
