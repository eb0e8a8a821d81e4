"""One document as one text: for answers that the user gives, and for offsets into the file itself."""

import re
from array import array
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from sqg_data.documents.records import Excerpt
from sqg_data.documents.words import LETTERS
from sqg_data.errors import SqgError
from sqg_models.asking.records import Asked, Exchange
from sqg_models.documents.records import AskedPassage

_JOINT = "\n\n"
_LETTER = re.compile(r"[^\W_]")
# Letters before and from a place, by which it is recognised. Fewer are tried where something was left out beside it.
_CONTEXTS = ((40, 40), (0, 40), (40, 1), (0, 10), (10, 1), (0, 1))


def joined(passages: Sequence[Excerpt]) -> str:
    return _JOINT.join(passage.text for passage in passages)


def by_passage(passages: Sequence[Excerpt], asked: Asked) -> Iterator[AskedPassage]:
    """A conversation about `joined(passages)`, with each turn in the passage that holds its answer."""
    start = 0
    for passage in passages:
        turns, dropped = (tuple(_within(passage.text, start, each)) for each in (asked.turns, asked.dropped))
        yield AskedPassage(passage.document, passage.page, passage.text, turns, dropped)
        start += len(passage.text) + len(_JOINT)


def _within(passage: str, start: int, turns: Iterable[Exchange]) -> Iterator[Exchange]:
    for turn in turns:
        if start <= turn.start < start + len(passage):
            if turn.end > start + len(passage):
                raise SqgError(f"The answer {turn.answer[:50]!r} runs from one passage into the next. Shorten it.")
            yield replace(turn, start=turn.start - start, end=turn.end - start)


def in_source(source: str, passages: Iterable[AskedPassage]) -> Asked:
    """The conversations about the prose of a plain text, with their answers as spans of the text as it stands.

    Reading only leaves things out and changes what lies between letters, so a place is known by the letters around it.
    """
    letters, offsets = _letters(source)
    turns: list[Exchange] = []
    dropped: list[Exchange] = []
    cursor = 0
    for each in passages:
        own = _letters(each.passage)[0]
        moved = {}
        for turn in sorted({*each.turns, *each.dropped}, key=lambda turn: turn.start):
            first, end = (len(_letters(each.passage[:offset])[0]) for offset in (turn.start, turn.end))
            cursor = _find(letters, cursor, own, first)
            last = _find(letters, cursor, own, max(end - 1, first))
            moved[turn] = _with_punctuation(turn, source, offsets[cursor], offsets[last] + 1)
        turns += (moved[turn] for turn in each.turns)
        dropped += (moved[turn] for turn in each.dropped)
    return Asked(tuple(turns), tuple(dropped))


def _letters(text: str) -> tuple[str, Sequence[int]]:
    """The letters and digits of `text`, and the offset of each."""
    offsets = array("L", (match.start() for match in _LETTER.finditer(text) for _ in match[0].translate(LETTERS)))
    return "".join(_LETTER.findall(text.translate(LETTERS))), offsets


def _find(letters: str, cursor: int, own: str, place: int) -> int:
    for most_before, after in _CONTEXTS:
        before = min(most_before, place)
        if (found := letters.find(own[place - before : place + after], max(cursor - before, 0))) >= 0:
            return min(found + before, len(letters) - 1)
    return cursor


def _with_punctuation(turn: Exchange, source: str, start: int, end: int) -> Exchange:
    """As in "$5" and "40%"."""
    opening, *_, closing = ["", ""] if not _LETTER.search(turn.answer) else _LETTER.split(turn.answer)
    start -= len(opening) * source.endswith(opening, 0, start)
    end += len(closing) * source.startswith(closing, end)
    return Exchange(turn.question, source[start:end], start, end)
