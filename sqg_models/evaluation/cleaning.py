"""What other systems leave in their questions that is no fault of the questions, yet costs them their n-grams."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import replace

from sqg_data.notices import quoted
from sqg_data.terminal import counted
from sqg_models.evaluation.joining import PredictedTurn

_SPECIAL_TOKEN = re.compile(r"</?s>|<(?:pad|[bes]os|sep|extra_id_\d+)>|<\|\w+\|>|\[(?:CLS|SEP|PAD)\]", re.IGNORECASE)
_LABEL = re.compile(r"\A\s*(?:question|Q)\s*:", re.IGNORECASE)
_CURLY_QUOTE = re.compile("[‘’“”]")
_STRAIGHT_QUOTES = str.maketrans("‘’“”", "''\"\"")
_LOOSE_ACCENT = re.compile(r"\w[\u0300-\u036f]")  # Unicode's decomposed form, which macOS favours
_DEBRIS = {
    "special tokens": _SPECIAL_TOKEN,
    "a label in front": _LABEL,
    "curly quotes": _CURLY_QUOTE,
    "accents written apart from their letters": _LOOSE_ACCENT,
}


def cleaned(turn: PredictedTurn) -> PredictedTurn:
    """The reference's typography is made plain too, or one that has curly quotes would no longer match."""
    return replace(turn, hypothesis=cleaned_question(turn.hypothesis), reference=plain(turn.reference))


def cleaned_question(question: str) -> str:
    return plain(" ".join(_LABEL.sub("", _SPECIAL_TOKEN.sub(" ", question)).split()))


def debris_warnings(hypotheses: Sequence[str], references: Sequence[str]) -> Iterator[str]:
    """What the reference has too costs nothing, and is not counted."""
    for name, pattern in _DEBRIS.items():
        pairs = zip(hypotheses, references, strict=True)
        found = [match for ours, theirs in pairs if (match := pattern.search(ours)) and match[0] not in theirs]
        if found:
            yield (
                f"{name}, such as {quoted(found[0][0])}, in {len(found):,} of {counted(len(hypotheses), 'question')}. "
                "They are scored as they stand, which lowers the scores. To clean them, use sqg evaluate --clean."
            )


def plain(text: str) -> str:
    return unicodedata.normalize("NFC", text).translate(_STRAIGHT_QUOTES)
