"""Locating a turn's evidence (CoQA's rationale) in its passage, from offsets, from its text, or from both."""

from sqg_data.notices import Notices
from sqg_data.quotes import nearest, occurrences
from sqg_data.records import Span
from sqg_data.text import trim

_MOVED = "the {} text is not at its offsets, so its nearest occurrence is used"
_LOST = "the {} cannot be placed in the passage, so it is ignored"


class EvidenceLocator:
    """Locates the evidence in one file, and counts the problems so that each kind gets one warning.

    Evidence only guides the search for an answer, so a turn is worth keeping even when its evidence is faulty.
    """

    def __init__(self) -> None:
        self._notices = Notices("turn")

    def locate(
        self, passage: str, start: int | None, end: int | None, text: str | None, place: str, *, is_answer: bool = False
    ) -> Span | None:
        """The evidence without white space at its edges, or None. A negative offset means that there is none.

        Evidence is often cut in mid-word. If it `is_answer` itself, only its own offsets can place it inside one.
        """
        if (start is not None and start < 0) or (end is not None and end < 0):
            return None
        quote, subject = (text or "").strip(), "answer" if is_answer else "evidence"
        if start is not None and end is not None and start <= end <= len(passage):
            span = trim(passage, Span(start, end))
            if not quote or span.of(passage) == quote:
                return span if span.start < span.end else None
        if not quote and start is None and end is None:
            return None
        found = nearest(occurrences(passage, quote, inside_words=not is_answer), start or 0)
        if found is None:
            self._notices.add(place, _LOST.format(subject))
        elif start is not None and end is not None:
            self._notices.add(place, _MOVED.format(subject))
        return found

    def report(self) -> None:
        self._notices.report()
