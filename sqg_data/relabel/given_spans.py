"""Deciding the turns of a source whose answers are spans already, so that there is nothing to search for."""

from sqg_data.records import RULES, Conversation, Decision, Reason, SourceTurn, Split
from sqg_data.text import is_yes_or_no


def keep_given_spans(conversation: Conversation, split: Split) -> list[Decision]:
    """One decision for each turn, whose evidence is its answer. An empty answer means that there is none."""
    decisions = []
    for turn in conversation.turns:
        reason = _reason_to_delete(turn, conversation.passage)
        start, end = (turn.evidence.start, turn.evidence.end) if turn.evidence else (None, None)
        decisions.append(
            Decision(
                passage_id=conversation.id,
                turn_id=turn.turn_id,
                split=split,
                original_question=turn.question,
                original_answer=turn.answer,
                evidence_start=start,
                evidence_end=end,
                keep=reason is None,
                reason=reason,
                start=None if reason else start,
                end=None if reason else end,
                question=turn.question,
                needs_rewrite=False,
                confidence=1.0,
                decided_by=RULES,
            )
        )
    return decisions


def _reason_to_delete(turn: SourceTurn, passage: str) -> Reason | None:
    if not turn.answer:
        return "unanswerable"
    is_quoted = turn.evidence is not None and turn.evidence.of(passage).casefold() == turn.answer.casefold()
    if is_yes_or_no(turn.answer) and not is_quoted:
        return "yes_no"
    return None if turn.evidence else "not_a_span"
