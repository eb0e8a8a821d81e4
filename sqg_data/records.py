"""The records that flow through the toolkit: conversations in, decisions about their turns, passages out.

Offsets count Unicode code points in the unchanged passage, end exclusive.
The dataclasses have no `slots`, which would make pickling them for worker processes several times slower.
"""

import hashlib
from dataclasses import dataclass, field
from typing import Literal, get_args

Split = Literal["train", "validation", "test"]
SPLITS: tuple[Split, ...] = get_args(Split)

Reason = Literal["yes_no", "unanswerable", "scattered", "not_a_span"]
REASONS: tuple[Reason, ...] = get_args(Reason)

RULES = "rules"  # `Decision.decided_by`, where neither a model nor a person has decided
MODEL_PREFIX = "model:"  # before the name of a model that has

UNKNOWN_SOURCE = "unknown"  # values of `Conversation.source`
WIKIPEDIA = "wikipedia"
MAX_TURN_ID = 2**31 - 1


def is_automatic(decided_by: str) -> bool:
    """Whether the rules or a model decided, and no person."""
    return decided_by == RULES or decided_by.startswith(MODEL_PREFIX)


def derived_id(passage: str) -> str:
    """An id for a passage that has none: a hash of its text, which survives reordering or converting the file."""
    return hashlib.sha256(passage.encode("utf-8", "surrogatepass")).hexdigest()[:16]


@dataclass(frozen=True, order=True)
class Span:
    """A range of characters in a text.

    Attributes:
        start, end: Offsets in Unicode code points, end exclusive.
    """

    start: int
    end: int

    def of(self, text: str) -> str:
        """Slice a text.

        Args:
            text: The text that the offsets refer to.

        Returns:
            `text[start:end]`.

        Example:
            >>> sqg_data.Span(4, 7).of("Ann ran.")
            'ran'
        """
        return text[self.start : self.end]

    def overlaps(self, other: "Span") -> bool:
        """Test for a shared character.

        Args:
            other: A span of the same text.

        Returns:
            Whether they overlap. Adjacent spans do not.

        Example:
            >>> sqg_data.Span(0, 3).overlaps(sqg_data.Span(3, 7))
            False
        """
        return self.start < other.end and other.start < self.end


@dataclass(frozen=True)
class SourceTurn:
    """A question and its free-form answer, as a source gives them.

    Attributes:
        turn_id: The turn's number in its conversation. Numbers may have gaps.
        question, answer: Their text. The answer need not occur in the passage.
        evidence: The part of the passage that supports the answer (CoQA's rationale), if known.
    """

    turn_id: int
    question: str
    answer: str
    evidence: Span | None = None


@dataclass(frozen=True)
class Conversation:
    """A passage with its turns as a source gives them, in order.

    Attributes:
        id, source: The passage's id, and its domain, such as "wikipedia".
        passage, turns: The text, and the turns about it.
        article: A title. The passages of one article share a split.
        is_one_sentence: Whether to skip sentence splitting.
        answers_are_spans: Whether each turn's evidence is exactly its answer, so that no search is needed.
        split: The split that the source names for it, if any.
    """

    id: str
    source: str
    passage: str
    turns: tuple[SourceTurn, ...]
    article: str | None = field(default=None, kw_only=True)
    is_one_sentence: bool = field(default=False, kw_only=True)
    answers_are_spans: bool = field(default=False, kw_only=True)
    split: Split | None = field(default=None, kw_only=True)


@dataclass(frozen=True, kw_only=True)
class Decision:
    """What becomes of one source turn: deleted for a reason, or kept with a span and a question.

    Attributes:
        passage_id, turn_id, split: Which turn it is.
        original_question, original_answer: As in the source.
        evidence_start, evidence_end: The source's evidence, or None.
        keep, reason: Whether the turn is kept, and if not, why.
        start, end: The answer's span, or None if the turn is deleted.
        question: The question to store, rewritten or not.
        needs_rewrite: Whether the original question depended on a deleted turn.
        confidence: How likely the decision is to be right, from 0 to 1.
        decided_by: "rules", "model:NAME", or the stages of annotation that decided.
    """

    passage_id: str
    turn_id: int
    split: Split
    original_question: str
    original_answer: str
    evidence_start: int | None
    evidence_end: int | None
    keep: bool
    reason: Reason | None
    start: int | None
    end: int | None
    question: str
    needs_rewrite: bool
    confidence: float
    decided_by: str


@dataclass(frozen=True)
class Turn:
    """A kept turn.

    Attributes:
        turn_id: Its number in the source, so deleted turns leave gaps.
        question: Its text, rewritten or not.
        answer, start, end: The answer and its offsets: `answer == passage[start:end]`.
        sentence: The index of the sentence in which the answer begins.
    """

    turn_id: int
    question: str
    answer: str
    start: int
    end: int
    sentence: int


@dataclass(frozen=True)
class Passage:
    """One row of a dataset's split.

    Attributes:
        id, source: An id that is unique in the dataset, and the domain, such as "wikipedia".
        passage, sentences: The source's text, unchanged, and the span of each sentence.
        turns: The kept turns, in order.
    """

    id: str
    source: str
    passage: str
    sentences: tuple[Span, ...]
    turns: tuple[Turn, ...]
