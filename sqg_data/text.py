"""Sentence splitting and tokenization, as offsets into the unchanged text. Nothing here needs downloaded data."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from operator import attrgetter

from sqg_data.records import Span
from sqg_data.sentence_boundaries import sentence_ends

_BLANK_LINE = re.compile(r"\n\s*\n")
_START = attrgetter("start")
_TOKEN = re.compile(
    r"""
      (?:[^\W\d_]\.){2,}                      # U.S., p.m.
    | \d+(?:[.,:]\d+)+                        # 1,000  3.5  10:30
    | \w+?(?=n['’]t\b) | n['’]t\b             # did n't
    | (?<=\w)['’](?:s|re|ve|ll|d|m)\b         # Tom 's
    | \w+(?:(?:-|['’](?!(?:s|re|ve|ll|d|m)\b))\w+)*
    | \.{2,} | -{2,} | \S
    """,
    re.VERBOSE | re.IGNORECASE,
)


def tokenize(text: str) -> list[Span]:
    """Words and punctuation marks, split as in the Penn Treebank. Every character but white space is in one token."""
    return [Span(*match.span()) for match in _TOKEN.finditer(text)]


def split_sentences(text: str) -> tuple[Span, ...]:
    """The sentences of `text`, without the white space around them. A blank line always ends one."""
    sentences: list[Span] = []
    for paragraph in _cut(text, 0, (gap.end() for gap in _BLANK_LINE.finditer(text)), len(text)):
        ends = (paragraph.start + end for end in sentence_ends(paragraph.of(text)))
        for index, sentence in enumerate(_cut(text, paragraph.start, ends, paragraph.end)):
            if index and _continues_speech(text, sentences[-1], sentence):
                sentence = Span(sentences.pop().start, sentence.end)
            sentences.append(sentence)
    return tuple(sentences)


def sentence_at(sentences: Sequence[Span], offset: int) -> int:
    """The index of the sentence that holds `offset`; between two sentences, the earlier."""
    return max(bisect_right(sentences, offset, key=_START) - 1, 0)


def trim(text: str, span: Span) -> Span:
    """`span` without the white space at its edges."""
    inside = span.of(text)
    return span if inside and inside == inside.strip() and span.end <= len(text) else _trimmed(inside, span.start)


def is_yes_or_no(text: str) -> bool:
    """Whether `text` is one of these two words and nothing else."""
    return text.casefold().rstrip(".") in {"yes", "no"}


def _cut(text: str, start: int, cuts: Iterable[int], end: int) -> Iterator[Span]:
    """The trimmed pieces of the text from `start` to `end`, without the empty ones."""
    for first, last in pairwise([start, *cuts, end]):
        if (piece := text[first:last]) and not piece.isspace():
            yield _trimmed(piece, first)


def _trimmed(piece: str, offset: int) -> Span:
    start = offset + len(piece) - len(piece.lstrip())
    return Span(start, start + len(piece.strip()))


def _continues_speech(text: str, previous: Span, sentence: Span) -> bool:
    """No sentence ends inside `"Stop!" said Tom.`"""
    return text[previous.end - 1] in "\"'”’" and text[sentence.start].islower()
