"""The grounds on which a turn is kept or deleted, and how often each proves right."""

from dataclasses import dataclass
from enum import Enum, auto

from sqg_data.records import Reason, Span
from sqg_data.relabel.turn_types import Asks


class Ground(Enum):
    # Kept
    QUOTED = auto()  # once in the evidence, character for character
    QUOTED_REPEATEDLY = auto()  # more than once in the evidence
    QUOTED_ELSEWHERE = auto()  # only outside the evidence
    ONLY_OCCURRENCE = auto()  # there is no evidence to go by
    LIKELIEST_OCCURRENCE = auto()  # likewise, and the question's words choose among several
    SAME_WORDS = auto()  # but for spelling, inflection and light words
    MOST_WORDS = auto()
    SOME_WORDS = auto()
    PARAPHRASE = auto()  # short evidence in other words
    # Deleted
    UNKNOWN = auto()
    YES_OR_NO = auto()
    IMPLIED_YES_OR_NO = auto()  # "he did", "maybe", or any other reply to a yes/no question
    SCATTERED = auto()
    INFERRED = auto()  # a count, a choice or a number that was worked out
    NOT_FOUND = auto()


# The share of such decisions that agree with reference labels, smoothed, and estimated where examples are few.
# `benchmarks/relabeling.py` prints how well these hold.
_CONFIDENCE = {
    Ground.QUOTED: 0.998,
    Ground.QUOTED_REPEATEDLY: 0.75,
    Ground.QUOTED_ELSEWHERE: 0.9,
    Ground.ONLY_OCCURRENCE: 0.95,
    Ground.LIKELIEST_OCCURRENCE: 0.6,
    Ground.SAME_WORDS: 0.98,
    Ground.MOST_WORDS: 0.87,
    Ground.SOME_WORDS: 0.74,
    Ground.PARAPHRASE: 0.6,
    Ground.UNKNOWN: 0.996,
    Ground.YES_OR_NO: 0.997,
    Ground.IMPLIED_YES_OR_NO: 0.88,
    Ground.SCATTERED: 0.85,
    Ground.INFERRED: 0.93,
    Ground.NOT_FOUND: 0.55,
}
# After "Did he see anything?" or "By train?", even a quoted answer may be no more than a yes or a no.
_MOST_CONFIDENCE_IN_A_SPAN = {Asks.WHETHER_AND_WHAT: 0.75, Asks.UNCLEAR: 0.94, Asks.CHOICE: 0.93}

_REASONS: dict[Ground, Reason] = {
    Ground.UNKNOWN: "unanswerable",
    Ground.YES_OR_NO: "yes_no",
    Ground.IMPLIED_YES_OR_NO: "yes_no",
    Ground.SCATTERED: "scattered",
    Ground.INFERRED: "not_a_span",
    Ground.NOT_FOUND: "not_a_span",
}


@dataclass(frozen=True, slots=True)
class Verdict:
    """The span that answers a turn, if one does, and the ground for saying so."""

    ground: Ground
    span: Span | None = None

    @property
    def reason(self) -> Reason | None:
        return _REASONS.get(self.ground)

    def confidence(self, asked: Asks) -> float:
        ceiling = _MOST_CONFIDENCE_IN_A_SPAN.get(asked, 1.0) if self.span else 1.0
        return min(_CONFIDENCE[self.ground], ceiling)
