"""The records that flow through the toolkit: conversations in, decisions about their turns, passages out.

Offsets count Unicode code points in the unchanged passage, end exclusive.
The records have no slots, which would make passing them to and from worker processes several times slower.
"""

import hashlib
from dataclasses import dataclass, field
from typing import Literal, get_args

Split = Literal["train", "validation", "test"]
SPLITS: tuple[Split, ...] = get_args(Split)

Reason = Literal["yes_no", "unanswerable", "scattered", "not_a_span"]
REASONS: tuple[Reason, ...] = get_args(Reason)

RULES = "rules"  # `Decision.decided_by`, where no person has decided

UNKNOWN_SOURCE = "unknown"  # values of `Conversation.source`
WIKIPEDIA = "wikipedia"
MAX_TURN_ID = 2**31 - 1


def derived_id(passage: str) -> str:
    """An id for a passage that has none: a hash of its text, which survives reordering or converting the file."""
    return hashlib.sha256(passage.encode("utf-8", "surrogatepass")).hexdigest()[:16]


@dataclass(frozen=True, order=True)
class Span:
    """A stretch of a text."""

    start: int
    end: int

    def of(self, text: str) -> str:
        return text[self.start : self.end]

    def overlaps(self, other: "Span") -> bool:
        return self.start < other.end and other.start < self.end


@dataclass(frozen=True)
class SourceTurn:
    """A question and its free-form answer, as a source gives them."""

    turn_id: int
    question: str
    answer: str
    evidence: Span | None = None


@dataclass(frozen=True)
class Conversation:
    """A passage with its turns as a source gives them, in order.

    The passages of one `article` share a split. With `answers_are_spans`, each turn's evidence is its exact answer.
    """

    id: str
    source: str
    passage: str
    turns: tuple[SourceTurn, ...]
    article: str | None = field(default=None, kw_only=True)
    is_one_sentence: bool = field(default=False, kw_only=True)
    answers_are_spans: bool = field(default=False, kw_only=True)


@dataclass(frozen=True, kw_only=True)
class Decision:
    """What becomes of one source turn: deleted for a reason, or kept with a span and a question."""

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
    """A kept turn. `answer` is the passage from `start` to `end`, and it begins in the sentence numbered `sentence`."""

    turn_id: int
    question: str
    answer: str
    start: int
    end: int
    sentence: int


@dataclass(frozen=True)
class Passage:
    """One row of a dataset's split: a text, its sentences, and its kept turns in order."""

    id: str
    source: str
    passage: str
    sentences: tuple[Span, ...]
    turns: tuple[Turn, ...]
