"""Making words whole: across line ends, and where a typesetter joined or parted their letters."""

import re
from collections.abc import Sequence
from dataclasses import replace

from sqg_data.documents.records import UNREADABLE, Block

BULLET = re.compile(r"^(?:[•◦▪▫■□●○‣⁃∙·➢►✓\uf000-\uf0ff]\s*|(?:[-–—*+]|\(?(?:\d{1,2}|[a-z]|[ivx]{2,4})[.)])\s+)")

_YEAR = r"(?:1[5-9]|20)\d\d[a-z]?"
CITATION = re.compile(
    rf"""
      (?<=[\s.,;:)"”a-z]) \[ (?:\d{{1,3}}(?:\s?[,–-]\s?\d{{1,3}})* | [A-Z][A-Za-z+]{{1,5}}\d\d[a-z]?) \]
    | \[ (?:edit | citation\sneeded) \]
    | \( (?=[^()]{{0,120}}?(?:\bet\sal\.,?|[A-Z][\w-]+\s(?:and|&)\s[A-Z][\w-]+,)\s{_YEAR}) [^()]{{1,400}} \)
    | \( (?:e\.g\.,?\s|see\s)? [A-Z][\w-]+,\s{_YEAR} (?:[,;][^()]{{1,200}})? \)
    """,
    re.VERBOSE,
)
LETTERS = str.maketrans(
    {"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "ﬅ": "st", "ﬆ": "st", "‐": "-", "‑": "-"}
    | dict.fromkeys("\u00ad\u200b\u2060\ufeff", "")
)

_SENTENCE_END = re.compile(r"""(?<!\bet al)(?<!\be\.g)(?<!\bi\.e)[.?!…]["'”’)\]]*\Z""")
_GLYPH = re.compile(r"\(cid:\d+\)|[\x00-\x08\x0e-\x1f\x7f-\x84\x86-\x9f\ue000-\uf8ff]")  # a glyph with no character
_SOFT_BREAK = re.compile(r"\u00ad[ \t]*\n\s*")
_BROKEN_WORD = re.compile(r"(?<![\w-])([\w-]*\w)-[ \t]*\n\s*(\w+)(?=(-\w)?)")
_DASH_AT_BREAK = re.compile(r"(?<=\S[—–/_])\n")
_WORD = re.compile(r"\w+(?:-\w+)*")
_GAP = re.compile(r" +(?=[,;:.?!](?:\s|$))")  # where a citation or struck-out text was
_PREFIXES = frozenset({"self", "well", "non", "half", "cross", "high", "low", "long", "so"})
_SHORTEST_HALF = 4  # "for-mat" is one word, though both its halves are words


def ends_sentence(text: str) -> bool:
    return bool(_SENTENCE_END.search(text[-12:]))


def mend_words(blocks: Sequence[Block]) -> list[Block]:
    """The blocks on one line each, without bullets and citations, and with `UNREADABLE` for each unknown glyph."""
    texts = [_SOFT_BREAK.sub("", block.text).translate(LETTERS) for block in blocks]
    hyphens = _Hyphens(texts)
    return [replace(block, text=_tidy(hyphens.join(text))) for block, text in zip(blocks, texts, strict=True)]


def _tidy(text: str) -> str:
    line = BULLET.sub("", " ".join(_DASH_AT_BREAK.sub("", text).split()))
    return _GAP.sub("", " ".join(_GLYPH.sub(UNREADABLE, CITATION.sub("", line)).split()))


class _Hyphens:
    """Decides whether a hyphen at a line's end belongs to its word, from how the document spells it elsewhere."""

    def __init__(self, texts: Sequence[str]) -> None:
        self._words = {word.lower() for text in texts for word in _WORD.findall(_BROKEN_WORD.sub(" ", text))}
        known = [self._as_elsewhere(match[1], match[2]) for text in texts for match in _BROKEN_WORD.finditer(text)]
        # A word processor breaks a line only at a hyphen that is there already.
        self._breaks_words = known.count("") >= known.count("-")

    def join(self, text: str) -> str:
        return _BROKEN_WORD.sub(lambda match: f"{match[1]}{self._joint(*match.groups())}{match[2]}", text)

    def _as_elsewhere(self, first: str, second: str) -> str | None:
        return next((joint for joint in ("", "-") if f"{first}{joint}{second}".lower() in self._words), None)

    def _joint(self, first: str, second: str, next_hyphen: str | None) -> str:
        if (joint := self._as_elsewhere(first, second)) is not None:
            return joint
        if second in ("and", "or"):  # pre- and post-war
            return "- "
        halves = (first.rpartition("-")[2].lower(), second.lower())
        shortest = 2 if "-" in first or next_hyphen else _SHORTEST_HALF
        is_compound = halves[0] in _PREFIXES or all(len(half) >= shortest and half in self._words for half in halves)
        changes_case = first[-1].islower() != second[0].islower() or first[-1].isdigit() or second[0].isdigit()
        return "-" if is_compound or changes_case or not self._breaks_words else ""
