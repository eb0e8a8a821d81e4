"""Sentences and tokens, as offsets into the unchanged text. Nothing here needs downloaded data."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import pairwise
from typing import Any

from sqg_data.records import Span

_ABBREVIATIONS = """
    mr mrs ms dr prof sr jr st mt ft rev hon gen col lt sgt capt cmdr adm maj cpl pvt gov sen rep pres
    inc ltd co corp bros dept univ ave blvd rd vs etc approx vol pp fig ca cf
    jan feb apr jun jul aug sep sept oct nov dec e.g i.e a.m p.m u.s u.k u.n u.s.a d.c l.a b.c a.d ph.d
"""
_ABBREVIATED = frozenset(_ABBREVIATIONS.split())
# A blank line, or a full stop between a plain word and a capital.
_LIKELY_BREAK = re.compile(r"\n\s*\n| (?P<word>[a-z]{2,}+)\.(?=\s+[A-Z])")
_INNER_STOP = re.compile(r"[.!?](?![\"'”’]?$)")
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
    """Words and punctuation marks, cut as in the Penn Treebank. Every character but white space is in one token."""
    return [Span(*match.span()) for match in _TOKEN.finditer(text)]


def split_sentences(text: str) -> tuple[Span, ...]:
    """The sentences of `text`, without the white space around them. A blank line always ends one."""
    sentences: list[Span] = []
    for stretch in _between_sure_breaks(text):
        if not _INNER_STOP.search(text, stretch.start, stretch.end):  # most are one sentence, and Punkt is slow
            sentences.append(stretch)
            continue
        for index, (start, end) in enumerate(_punkt().span_tokenize(stretch.of(text))):
            sentence = Span(stretch.start + start, stretch.start + end)
            if index and _continues_speech(sentences[-1].of(text), sentence.of(text)):
                sentence = Span(sentences.pop().start, sentence.end)
            sentences.append(sentence)
    return tuple(sentences)


def sentence_at(sentences: Sequence[Span], offset: int) -> int:
    """The index of the sentence that holds `offset`; between two sentences, the earlier."""
    return max(bisect_right(sentences, offset, key=lambda sentence: sentence.start) - 1, 0)


def trim(text: str, span: Span) -> Span:
    """`span` without the white space at its edges."""
    inside = span.of(text)
    start = span.start + len(inside) - len(inside.lstrip())
    return Span(start, start + len(inside.strip()))


def is_yes_or_no(text: str) -> bool:
    """Whether `text` is one of these two words and no more."""
    return text.casefold().rstrip(".") in {"yes", "no"}


def _between_sure_breaks(text: str) -> Iterator[Span]:
    ends = [gap.end() for gap in _LIKELY_BREAK.finditer(text) if gap["word"] not in _ABBREVIATED]
    stretches = (trim(text, Span(start, end)) for start, end in pairwise([0, *ends, len(text)]))
    return (stretch for stretch in stretches if stretch.start < stretch.end)


def _continues_speech(previous: str, sentence: str) -> bool:
    """Punkt ends a sentence inside `"Stop!" said Tom.`"""
    return previous[-1] in "\"'”’" and sentence[0].islower()


@cache
def _punkt() -> Any:
    from nltk.tokenize.punkt import PunktParameters, PunktSentenceTokenizer  # slow to import

    parameters = PunktParameters()
    parameters.abbrev_types = set(_ABBREVIATED)
    return PunktSentenceTokenizer(parameters)
