"""The ways to decide a conversation's turns, with one decision for each. A source picks what suits its answers."""

from sqg_data.records import RULES, Conversation, Decision, Reason, SourceTurn, Span, Split
from sqg_data.relabel.repair.questions import repair_questions
from sqg_data.relabel.rules import judge_turns
from sqg_data.text import is_yes_or_no


def relabel(
    conversation: Conversation, split: Split, *, rewrite: bool = True, keep_spans: bool = False
) -> list[Decision]:
    """For free-form answers, as in CoQA: search for each span. Without `rewrite`, broken questions are only flagged.

    With `keep_spans`, an answer that the passage quotes is kept as it stands, before any other rule.
    """
    if conversation.answers_are_spans:  # an export: searching again could undo what people decided
        return keep_given_spans(conversation, split)
    decisions = [_decision(conversation, split, *judged) for judged in judge_turns(conversation, keep_spans=keep_spans)]
    return repair_questions(conversation.passage, decisions, rewrite=rewrite)


def keep_given_spans(conversation: Conversation, split: Split) -> list[Decision]:
    """For extractive answers, as in SQuAD: each turn's evidence is its span. An empty answer means unanswerable."""
    reasons = ((turn, _reason_to_delete(turn, conversation.passage)) for turn in conversation.turns)
    return [_decision(conversation, split, turn, None if why else turn.evidence, why, 1.0) for turn, why in reasons]


def keep_and_repair(conversation: Conversation, split: Split, *, rewrite: bool = True) -> list[Decision]:
    """For extractive dialogues, as in QuAC: `keep_given_spans`, then repair the questions that deletions break."""
    return repair_questions(conversation.passage, keep_given_spans(conversation, split), rewrite=rewrite)


def _reason_to_delete(turn: SourceTurn, passage: str) -> Reason | None:
    if not turn.answer:
        return "unanswerable"
    is_quoted = turn.evidence is not None and turn.evidence.of(passage).casefold() == turn.answer.casefold()
    if is_yes_or_no(turn.answer) and not is_quoted:
        return "yes_no"
    return None if turn.evidence else "not_a_span"


def _decision(
    source: Conversation, split: Split, turn: SourceTurn, span: Span | None, reason: Reason | None, confidence: float
) -> Decision:
    return Decision(
        passage_id=source.id,
        turn_id=turn.turn_id,
        split=split,
        original_question=turn.question,
        original_answer=turn.answer,
        evidence_start=turn.evidence.start if turn.evidence else None,
        evidence_end=turn.evidence.end if turn.evidence else None,
        keep=span is not None,
        reason=reason,
        start=span.start if span else None,
        end=span.end if span else None,
        question=turn.question,
        needs_rewrite=False,
        confidence=confidence,
        decided_by=RULES,
    )
