"""What both tasks ask of a model: its likeliest replies to each prompt."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

NOTHING = "none"  # the reply for a sound question, and for an answer that no span gives
LONGEST_TEXT = 400  # characters of a question or an answer that a prompt holds


class Reply(NamedTuple):
    """A hypothesis of beam search, with the probability of its whole text."""

    text: str
    probability: float


Respond = Callable[[Sequence[str]], list[list[Reply]]]  # for each prompt, the likeliest reply first


def for_prompt(text: str, most_words: int) -> str:
    """The first words of `text` on one line. Capitals throughout are lowered, since they would be spelled out."""
    line = " ".join(text[:LONGEST_TEXT].split()[:most_words])
    return line.lower() if line.isupper() and " " in line else line
