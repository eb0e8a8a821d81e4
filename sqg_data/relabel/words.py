"""Words with their offsets, each under a key that ignores case, accents and how a number is written."""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache

from rapidfuzz import fuzz

from sqg_data.records import Span


def _numbered(names: str, values: range) -> dict[str, str]:
    return dict(zip(names.split(), map(str, values), strict=True))


_UNITS = _numbered("one two three four five six seven eight nine", range(1, 10))
_TEENS = _numbered("ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen", range(10, 20))
_TENS = _numbered("twenty thirty forty fifty sixty seventy eighty ninety", range(20, 100, 10))
_COMPOUNDS = {ten + unit: _TENS[ten][0] + _UNITS[unit] for ten in _TENS for unit in _UNITS}
_NUMBERS = {"zero": "0", **_UNITS, **_TEENS, **_TENS, **_COMPOUNDS}

_LETTERS = r"[\w\u0300-\u036f]+"  # a combining accent belongs to its word
_WORD = re.compile(
    rf"""
      (?:[^\W\d_]\.){{2,}}                                 # U.S., p.m.
    | \d+(?:[.,:]\d+)+\w*                                  # 1,000  3.5  10:30
    | (?:{"|".join(_TENS)})[-\ ](?:{"|".join(_UNITS)})\b   # twenty-five
    | (?<=\w)['’]s\b                                       # apart from its noun, which can be an answer alone
    | {_LETTERS}(?:['’](?!s\b){_LETTERS})*
    """,
    re.VERBOSE | re.IGNORECASE,
)
_DROPPED = re.compile(r"[\u0300-\u036f'’, -]|(?<!\d)\.")
_ENDING = re.compile(r"(?<=\w{3})(?:ing|ed|es|s|e|ly)$")

_FUNCTION_WORDS = """
    a an the s and or of to in on at by for from with as about because that it its he she they his her their him them
    is are was were be been has have had
"""
FUNCTION_WORDS = frozenset(_FUNCTION_WORDS.split())

_TYPO_SIMILARITY = 80
_SHORTEST_WITH_TYPO = 4


@dataclass(frozen=True, slots=True)
class Words:
    """A text, with the key and the offsets of each of its words."""

    text: str
    keys: list[str]
    starts: list[int]
    ends: list[int]

    def span(self, positions: range) -> Span:
        """The characters of a run of words."""
        return Span(self.starts[positions[0]], self.ends[positions[-1]])


def read_words(text: str) -> Words:
    found = list(_WORD.finditer(text))
    keys = [_key(word.group()) for word in found]
    return Words(text, keys, [word.start() for word in found], [word.end() for word in found])


def alike(key: str, other: str) -> bool:
    """Whether two keys differ only by an inflection or a typo. Numbers that differ at all are not alike."""
    if key == other:
        return True
    if key[:1] != other[:1] or not (key.isalpha() and other.isalpha()):
        return False
    if _ENDING.sub("", key) == _ENDING.sub("", other):
        return True
    return min(len(key), len(other)) >= _SHORTEST_WITH_TYPO and fuzz.ratio(key, other) >= _TYPO_SIMILARITY


@lru_cache(maxsize=1 << 15)
def _key(word: str) -> str:
    key = _DROPPED.sub("", unicodedata.normalize("NFKD", word).casefold())
    return _NUMBERS.get(key, key)
