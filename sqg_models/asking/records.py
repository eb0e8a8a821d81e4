"""What asking about a text gives. `sqg ask --json` prints the same."""

from dataclasses import dataclass, field

FORMAT_VERSION = 1


@dataclass(frozen=True, slots=True)
class Exchange:
    """A question and its answer, which is the text from `start` to `end`, counting Unicode code points."""

    question: str
    answer: str
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class Asked:
    """The conversation about one text, and the questions that the check dropped from it."""

    format_version: int = field(default=FORMAT_VERSION, kw_only=True, repr=False)
    turns: tuple[Exchange, ...]
    dropped: tuple[Exchange, ...]
