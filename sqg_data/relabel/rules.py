"""Deciding each turn of a conversation: first by the kind of its answer, then by a search for its span."""

from sqg_data.records import RULES, Conversation, Decision, SourceTurn, Span, Split
from sqg_data.relabel import turn_types
from sqg_data.relabel.repair import repair_questions
from sqg_data.relabel.spans.boundaries import with_signs
from sqg_data.relabel.spans.exact_match import quotations
from sqg_data.relabel.spans.search import search
from sqg_data.relabel.spans.words import read_words
from sqg_data.relabel.turn_types import Asks
from sqg_data.relabel.verdicts import Ground, Verdict


def relabel(conversation: Conversation, split: Split, *, rewrite: bool = True) -> list[Decision]:
    """One decision for each turn of `conversation`, in order. Without `rewrite`, broken questions are only flagged."""
    passage = conversation.passage
    words = None  # read only if some turn needs a search
    decisions = []
    for turn in conversation.turns:
        asked = turn_types.asks(turn.question)
        verdict = _by_kind(passage, turn, asked) or _as_quoted(passage, turn)
        if verdict is None:
            words = words or read_words(passage)
            verdict = search(words, turn, asked)
        span = with_signs(passage, verdict.span, turn.answer) if verdict.span else None
        decisions.append(
            Decision(
                passage_id=conversation.id,
                turn_id=turn.turn_id,
                split=split,
                original_question=turn.question,
                original_answer=turn.answer,
                evidence_start=turn.evidence.start if turn.evidence else None,
                evidence_end=turn.evidence.end if turn.evidence else None,
                keep=span is not None,
                reason=verdict.reason,
                start=span.start if span else None,
                end=span.end if span else None,
                question=turn.question,
                needs_rewrite=False,
                confidence=verdict.confidence(asked),
                decided_by=RULES,
            )
        )
    return repair_questions(conversation, decisions, rewrite=rewrite)


def _by_kind(passage: str, turn: SourceTurn, asked: Asks) -> Verdict | None:
    if turn_types.is_unknown(turn.answer):
        return Verdict(Ground.UNKNOWN)
    if turn_types.is_yes_or_no(turn.answer):
        if asked is Asks.WHAT and turn_types.is_about_speech(turn.question) and (said := _as_quoted(passage, turn)):
            return Verdict(Ground.MOST_WORDS, said.span)
        return Verdict(Ground.YES_OR_NO)
    if turn_types.implies_verdict(turn.answer, asked):
        return Verdict(Ground.IMPLIED_YES_OR_NO)
    may_be_typo = asked in (Asks.WHETHER_AND_WHAT, Asks.UNCLEAR) and turn_types.resembles_yes_or_no(turn.answer)
    if may_be_typo and not quotations(passage, turn.answer, Span(0, len(passage))):
        return Verdict(Ground.IMPLIED_YES_OR_NO)
    return None


def _as_quoted(passage: str, turn: SourceTurn) -> Verdict | None:
    spans = quotations(passage, turn.answer, turn.evidence) if turn.evidence else []
    return Verdict(Ground.QUOTED if len(spans) == 1 else Ground.QUOTED_REPEATEDLY, spans[0]) if spans else None
