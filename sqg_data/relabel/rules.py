"""Deciding each turn of a conversation: the order in which the rules are tried, and how sure each is."""

from dataclasses import dataclass

from sqg_data.records import RULES, Conversation, Decision, Reason, SourceTurn, Split
from sqg_data.relabel import kinds, search
from sqg_data.relabel.edges import with_natural_edges
from sqg_data.relabel.repair import repair_questions
from sqg_data.relabel.words import Words, read_words

_CLOSE_F1 = 0.8  # a near match in the evidence that is this close beats an exact match elsewhere
_LEAST_F1 = 0.5
_LEAST_F1_WITHOUT_EVIDENCE = 0.6  # a whole passage offers more chance resemblances
_WHOLE_LIST = 0.75  # the share of a list's words that makes it all there
_LONGEST_FRAGMENT = 3  # words, as in "What kind?"


@dataclass(frozen=True, slots=True)
class _Verdict:
    """The run of words that answers a turn, or the reason why none does."""

    confidence: float
    run: range | None = None
    reason: Reason | None = None


def relabel(conversation: Conversation, split: Split, *, rewrite: bool = True) -> list[Decision]:
    """One decision for each turn of `conversation`, in order."""
    passage = read_words(conversation.passage)
    decisions: list[Decision] = []
    for turn in conversation.turns:
        verdict = _judge(passage, turn)
        span = with_natural_edges(passage.text, passage.span(verdict.run), turn.answer) if verdict.run else None
        follows_deletion = bool(decisions) and not decisions[-1].keep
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
                needs_rewrite=span is not None and follows_deletion and _is_fragment(turn.question),
                confidence=round(verdict.confidence, 3),
                decided_by=RULES,
            )
        )
    return repair_questions(conversation, decisions, rewrite=rewrite)


def _judge(passage: Words, turn: SourceTurn) -> _Verdict:
    answer = read_words(turn.answer)
    if kinds.is_unknown(answer):
        return _Verdict(0.99, reason="unanswerable")
    if kinds.is_yes_or_no(answer):
        return _Verdict(0.99, reason="yes_no")
    if turn.evidence and (evidence := search.run_under(passage, turn.evidence)):
        return _judge_at_evidence(passage, answer, evidence)
    return _judge_anywhere(passage, answer, read_words(turn.question))


def _judge_at_evidence(passage: Words, answer: Words, evidence: range) -> _Verdict:
    exact = min(search.exact_runs(passage, answer), key=lambda run: search.words_outside(run, evidence), default=None)
    if exact and search.words_outside(exact, evidence) < len(exact):
        return _Verdict(0.99, exact)
    near = search.best_near_match(passage, answer, evidence)
    if exact and (near is None or near.f1 < _CLOSE_F1):
        return _Verdict(0.7, exact)
    return _judge_near_match(passage, answer, near, _LEAST_F1)


def _judge_anywhere(passage: Words, answer: Words, question: Words) -> _Verdict:
    if runs := search.exact_runs(passage, answer):
        exact = max(runs, key=lambda run: search.shared_context(passage, run, question))
        return _Verdict(0.95 if len(runs) == 1 else 0.6, exact)
    near = search.best_near_match(passage, answer, range(len(passage.keys)))
    return _judge_near_match(passage, answer, near, _LEAST_F1_WITHOUT_EVIDENCE)


def _judge_near_match(passage: Words, answer: Words, near: search.NearMatch | None, least_f1: float) -> _Verdict:
    if near is None:
        return _Verdict(0.7, reason="not_a_span")
    if kinds.is_list(answer) and (near.recall < _WHOLE_LIST or near.f1 < least_f1):
        parts = search.content_keys(answer)
        if len(parts.intersection(passage.keys)) >= _WHOLE_LIST * len(parts):
            return _Verdict(0.6, reason="scattered")
    if near.f1 < least_f1:
        return _Verdict(0.5, reason="not_a_span")
    return _Verdict(0.95 * near.f1, near.run)


def _is_fragment(question: str) -> bool:
    """Whether a question leans on the turn before it: it is very short, and names nobody."""
    words = question.split()
    return len(words) <= _LONGEST_FRAGMENT and not any(word.istitle() for word in words[1:])
