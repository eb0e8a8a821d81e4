"""Tokenization for span matching.

A word's *key* is its normalized form: without case or accents, and numbers in digits. A *run* is a range of positions.
"""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Callable
from dataclasses import dataclass
from itertools import accumulate

from sqg_data.english.lexicon import STOP_WORDS
from sqg_data.english.numbers import NUMBER_OPENING, NUMBER_PHRASE, ROMAN_NUMERALS, in_digits
from sqg_data.records import Span

_SIGNS = {"$": "dollars", "£": "pounds", "€": "euros", "¥": "yen", "%": "percent", "°": "degrees"}
_LETTERS = r"[^\W_]+(?:[\u0300-\u036f]+[^\W_]*)*"  # a combining accent belongs to its word
# Most words are plain letters that begin no number. Trying that first, with case, saves a third of the time.
_PLAIN_WORD = rf"(?-i:(?!{NUMBER_OPENING}|{NUMBER_OPENING.title()})[A-Za-z][a-z]*+(?=[ ,]|\.\ ))"
_WORD = re.compile(
    rf"""(?=[^ ,.])(                            # failing early between words halves the time
      {_PLAIN_WORD}
    | {NUMBER_PHRASE}
    | (?:[^\W\d_]\.){{2,}}                      # U.S., p.m.
    | \d+(?:[.,:]\d+)+[^\W_]*                   # 1,000  3.5  10:30
    | {_LETTERS}(?:['’](?!s\b){_LETTERS})*
    | (?<=\w)['’]s\b                            # split from its noun, which can be an answer alone
    | [{"".join(_SIGNS)}]
    )""",
    re.VERBOSE | re.IGNORECASE,
)
_DROPPED = re.compile(r"[\u0300-\u036f'’, -]|(?<!\d)\.|[.:]00$")
_SENTENCE_END = re.compile(r"[.!?]\W*\s|\n\s*\n")
_MAX_MEMOIZED_WORDS = 2**16
_TITLES = frozenset({"mr", "mrs", "ms", "dr", "st", "mt", "prof", "gen", "sen", "gov", "rep", "lt", "col", "sgt"})


@dataclass(slots=True)
class Words:
    """A text, with the key and the offsets of each of its words."""

    text: str
    keys: list[str]
    starts: list[int]
    ends: list[int]

    @property
    def whole(self) -> range:
        return range(len(self.keys))

    @property
    def content(self) -> set[str]:
        return set(self.keys) - STOP_WORDS

    def written(self, position: int) -> str:
        return self.text[self.starts[position] : self.ends[position]]

    def span(self, run: range) -> Span:
        return Span(self.starts[run[0]], self.ends[run[-1]])

    def run_under(self, span: Span) -> range:
        """The words that `span` touches, whole, since evidence is often cut in mid-word."""
        return range(bisect_right(self.ends, span.start), bisect_left(self.starts, span.end))

    def gap_before(self, position: int) -> str:
        """The spaces and punctuation between a word and the one before it."""
        return self.text[self.ends[position - 1] if position else 0 : self.starts[position]]

    def opens_sentence(self, position: int) -> bool:
        if not position:
            return True
        gap, previous = self.gap_before(position), self.keys[position - 1]
        if gap == " " or previous in _TITLES or (len(previous) == 1 and self.written(position - 1).isupper()):
            return False
        return _SENTENCE_END.search(gap) is not None

    def sentences_around(self, run: range, reach: int) -> range:
        """`run` out to the ends of its sentences, or by `reach` words each way if that is less."""
        start, stop = run.start, run.stop
        while run.start - start < reach and not self.opens_sentence(start):
            start -= 1
        while stop - run.stop < reach and stop < len(self.keys) and not self.opens_sentence(stop):
            stop += 1
        return range(start, stop)


def read_words(text: str) -> Words:
    pieces = _WORD.split(text)  # gap, word, gap, ..., gap
    edges = list(accumulate(map(len, pieces)))
    return Words(text, list(map(_key, pieces[1::2])), starts=edges[:-1:2], ends=edges[1::2])


class _Memo(dict[str, str]):
    def __init__(self, function: Callable[[str], str]) -> None:
        self._function = function

    def __missing__(self, word: str) -> str:
        if len(self) >= _MAX_MEMOIZED_WORDS:
            self.clear()
        result = self[word] = self._function(word)
        return result


def memoized(function: Callable[[str], str]) -> Callable[[str], str]:
    """Like `lru_cache`, at a fraction of its cost for each call. There is one for every word of every passage."""
    return _Memo(function).__getitem__


@memoized
def _key(word: str) -> str:
    folded = unicodedata.normalize("NFKD", word).casefold()
    return _SIGNS.get(word) or ROMAN_NUMERALS.get(word) or in_digits(folded) or _DROPPED.sub("", folded)
