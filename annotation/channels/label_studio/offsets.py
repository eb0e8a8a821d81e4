"""Checking a marked span's offsets against the text that Label Studio reports for it."""

import re

from annotation.core.records import Unreadable
from sqg_data.quotes import occurrences
from sqg_data.records import Span

_LINE_BREAK = re.compile(r"\\[nr]")  # how the editor writes one in a span's text


def checked_span(passage: str, span: Span, reported: object) -> Span:
    """`span`, or the one place of its `reported` text if they disagree, as where offsets count UTF-16 units."""
    if not isinstance(reported, str) or _visible(reported) in ("", _visible(span.of(passage))):
        return span
    places = occurrences(passage, _LINE_BREAK.sub(" ", reported))
    places = [place for place in places if span.start in _miscounted(passage[: place.start])] or places
    if len(places) != 1:
        raise Unreadable("the span's offsets disagree with its text, which does not say where it is")
    return places[0]


def _visible(text: str) -> str:
    return "".join(_LINE_BREAK.sub("", text).split())


def _miscounted(before: str) -> set[int]:
    """The offsets that other editors give after `before`: an emoji counts twice, and CRLF perhaps once."""
    emoji, line_breaks = sum(ord(character) > 0xFFFF for character in before), before.count("\r\n")
    return {len(before) + more - fewer for more in (0, emoji) for fewer in (0, line_breaks)}
