"""The categories into which the rules sort a turn, each with its confidence and any reason for deletion."""

from enum import Enum
from typing import NamedTuple

from sqg_data.records import Reason, Span
from sqg_data.relabel.turn_types import QuestionType

# After "Did he see anything?" or "By train?", even an exact match may amount to a yes or a no.
_MAX_SPAN_CONFIDENCE = {QuestionType.OPEN_YES_NO: 0.75, QuestionType.UNCLEAR: 0.94, QuestionType.CHOICE: 0.93}


class Category(Enum):
    """A confidence is the category's precision against reference labels, smoothed, or estimated where it is rare.

    `benchmarks/relabeling.py` prints the calibration.
    """

    EXACT = "occurs once in the evidence, character for character", 0.998
    EXACT_REPEATED = "occurs more than once in the evidence", 0.75
    EXACT_ELSEWHERE = "occurs only outside the evidence", 0.9
    ONLY_OCCURRENCE = "has no evidence, and occurs once", 0.95
    LIKELIEST_OCCURRENCE = "has no evidence, and the question's words choose among its occurrences", 0.6
    SAME_WORDS = "differs only in spelling, inflection and stop words", 0.98
    MOST_WORDS = "has most of its content words in the span", 0.87
    SOME_WORDS = "has some of its content words in the span", 0.74
    PARAPHRASE = "paraphrases short evidence", 0.6
    UNKNOWN = "says that the passage does not tell", 0.996, "unanswerable"
    YES_OR_NO = "is yes or no", 0.997, "yes_no"
    IMPLIED_YES_OR_NO = "is another reply to a yes/no question, such as 'he did'", 0.88, "yes_no"
    SCATTERED = "is a list whose items lie far apart", 0.85, "scattered"
    INFERRED = "is a count, a choice or a number that takes reasoning", 0.93, "not_a_span"
    NOT_FOUND = "matches nothing", 0.55, "not_a_span"

    def __init__(self, description: str, confidence: float, reason: Reason | None = None) -> None:
        self.description, self.confidence, self.reason = description, confidence, reason


class Verdict(NamedTuple):
    """The category of a turn's answer, and its span if it has one."""

    category: Category
    span: Span | None = None

    def confidence(self, asked: QuestionType) -> float:
        if self.span is None or asked is QuestionType.WH:
            return self.category.confidence
        return min(self.category.confidence, _MAX_SPAN_CONFIDENCE.get(asked, 1.0))
