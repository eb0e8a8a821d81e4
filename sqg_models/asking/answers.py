"""Locating the user's answers in a text."""

import re
from collections.abc import Iterable, Set
from itertools import chain

from rapidfuzz import fuzz

from sqg_data.errors import SqgError
from sqg_data.records import Span
from sqg_data.text import trim

MAX_ANSWER_CHARACTERS = 2000
_COMPARED_CHARACTERS = 64  # the search for a near match is quick up to this length
_QUOTED_CHARACTERS = 100
_LONGEST_WORD = 30

# An offset that is inside neither a word nor a number such as 1,500.
_EDGE = r"(?!(?<=\w)\w|(?<=\w)[\u0300-\u036f]|(?<=\d)[.,]\d|(?<=\d[.,])\d)"
_AT_EDGE = re.compile(_EDGE)
_APOSTROPHE = re.compile("['’]")

Answer = str | tuple[int, int] | Span


def locate(text: str, answers: Iterable[Answer]) -> list[Span]:
    """The place of each answer, in the order given and without white space at its edges.

    Words are looked for after the previous answer, and then from the start. An occurrence not yet used is preferred.
    """
    places: list[Span] = []
    taken: set[Span] = set()
    for answer in answers:
        if isinstance(answer, str):
            place = _find(text, answer.strip(), places[-1].end if places else 0, taken)
        else:
            place = _within(text, answer if isinstance(answer, Span) else Span(*answer))
        if place.end - place.start > MAX_ANSWER_CHARACTERS:
            raise SqgError(
                f"The answer at {place.start}:{place.end} is longer than the limit of "
                f"{MAX_ANSWER_CHARACTERS:,} characters. Give a phrase or a sentence."
            )
        places.append(place)
        taken.add(place)
    return places


def _within(text: str, span: Span) -> Span:
    if not 0 <= span.start < span.end <= len(text):
        raise SqgError(
            f"The offsets {span.start}:{span.end} are not a span of the text. "
            f"Give START:END with 0 <= START < END <= {len(text)}."
        )
    if span.of(text).isspace():
        raise SqgError(f"The offsets {span.start}:{span.end} hold only white space. Give those of a word or a phrase.")
    return trim(text, span)


def _find(text: str, answer: str, after: int, taken: Set[Span]) -> Span:
    if not answer:
        raise SqgError("An answer is blank. Give a word or a phrase of the text.")
    exact = re.escape(answer)
    loose = r"\s+".join(_APOSTROPHE.sub("['’]", re.escape(word)) for word in answer.split())
    used_before = None
    for words in (exact, f"(?i:{loose})"):
        pattern = re.compile(_EDGE + words + _EDGE)
        for match in chain(pattern.finditer(text, after), pattern.finditer(text)):
            if (place := Span(*match.span())) not in taken:
                return place
            used_before = used_before or place
    if used_before:
        return used_before
    raise SqgError(f"The answer {_quoted(answer)} is not in the text. {_hint(text, answer)}")


def _hint(text: str, answer: str) -> str:
    lowered = text.replace("İ", "I").lower()  # the one letter whose lower case is longer, which would shift offsets
    match = fuzz.partial_ratio_alignment(answer[:_COMPARED_CHARACTERS].lower(), lowered)
    if not match or not match.score:
        return "Nothing there is like it: copy the answer from the text."
    alike = Span(match.dest_start, min(max(match.dest_end, match.dest_start + len(answer)), len(text)))
    near = _whole_words(text, trim(text, alike))
    line = text.count("\n", 0, near.start) + 1
    return (
        f"The nearest match is {_quoted(near.of(text))}, on line {line}: "
        f"give those words, or the offsets {near.start}:{near.end}."
    )


def _whole_words(text: str, span: Span) -> Span:
    before = range(span.start, max(span.start - _LONGEST_WORD, -1), -1)
    after = range(span.end, span.end + _LONGEST_WORD)
    return Span(
        next((offset for offset in before if _AT_EDGE.match(text, offset)), span.start),
        next((offset for offset in after if _AT_EDGE.match(text, offset)), span.end),
    )


def _quoted(words: str) -> str:
    """On one line, and with control codes spelled out."""
    line = " ".join(words.split())
    return repr(line if len(line) <= _QUOTED_CHARACTERS else line[:_QUOTED_CHARACTERS] + "...")
