"""The order of the rules for a free-form answer: its type, then an exact match in the evidence, then a search."""

from collections.abc import Iterator

from sqg_data.records import Conversation, Reason, SourceTurn, Span
from sqg_data.relabel import turn_types
from sqg_data.relabel.spans.boundaries import with_signs
from sqg_data.relabel.spans.exact_match import exact_matches
from sqg_data.relabel.spans.quoted import quoted_answer
from sqg_data.relabel.spans.search import search
from sqg_data.relabel.spans.words import read_words
from sqg_data.relabel.turn_types import QuestionType
from sqg_data.relabel.verdicts import Category, Verdict


def judge_turns(
    conversation: Conversation, *, keep_spans: bool = False
) -> Iterator[tuple[SourceTurn, Span | None, Reason | None, float]]:
    """Each turn with its span or its reason for deletion, and the confidence."""
    passage = conversation.passage
    words = None  # tokenized only if some turn needs a search
    for turn in conversation.turns:
        if keep_spans and (quoted := quoted_answer(passage, turn)):
            yield turn, quoted.span, None, quoted.category.confidence
            continue
        asked = turn_types.question_type(turn.question)
        verdict = _by_type(passage, turn, asked) or _by_exact_match(passage, turn)
        if verdict is None:
            words = words or read_words(passage)
            verdict = search(words, turn, asked)
        span = with_signs(passage, verdict.span, turn.answer) if verdict.span else None
        yield turn, span, verdict.category.reason, verdict.confidence(asked)


def _by_type(passage: str, turn: SourceTurn, asked: QuestionType) -> Verdict | None:
    if turn_types.is_unknown(turn.answer):
        return Verdict(Category.UNKNOWN)
    if turn_types.is_yes_or_no(turn.answer):
        asks_for_a_quote = asked is QuestionType.WH and turn_types.is_about_speech(turn.question)
        if asks_for_a_quote and (said := _by_exact_match(passage, turn)):
            return Verdict(Category.MOST_WORDS, said.span)
        return Verdict(Category.YES_OR_NO)
    if turn_types.implies_yes_or_no(turn.answer, asked):
        return Verdict(Category.IMPLIED_YES_OR_NO)
    may_be_yes_no = asked in (QuestionType.OPEN_YES_NO, QuestionType.UNCLEAR)
    may_be_typo = may_be_yes_no and turn_types.resembles_yes_or_no(turn.answer)
    if may_be_typo and not exact_matches(passage, turn.answer, Span(0, len(passage))):
        return Verdict(Category.IMPLIED_YES_OR_NO)
    return None


def _by_exact_match(passage: str, turn: SourceTurn) -> Verdict | None:
    spans = exact_matches(passage, turn.answer, turn.evidence) if turn.evidence else []
    return Verdict(Category.EXACT if len(spans) == 1 else Category.EXACT_REPEATED, spans[0]) if spans else None
