"""The results of `Asker.ask`. `sqg ask --json` prints the same."""

from dataclasses import dataclass, field

FORMAT_VERSION = 1


@dataclass(frozen=True, slots=True)
class Exchange:
    """A question and its answer.

    Attributes:
        question: The generated question.
        answer: The text from `start` to `end`.
        start, end: The answer's offsets in the text, in Unicode code points. `end` is exclusive.
    """

    question: str
    answer: str
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class Asked:
    """The conversation about one text.

    Attributes:
        format_version: The version of this record's JSON form.
        turns: The questions and answers, in order.
        dropped: Those that failed a check.
    """

    format_version: int = field(default=FORMAT_VERSION, kw_only=True, repr=False)
    turns: tuple[Exchange, ...]
    dropped: tuple[Exchange, ...]
