"""Placing an answer that the passage quotes, whatever its question."""

from sqg_data.quotes import nearest, occurrences
from sqg_data.records import SourceTurn
from sqg_data.relabel.spans.exact_match import shared_context
from sqg_data.relabel.spans.words import read_words
from sqg_data.relabel.turn_types import is_unknown
from sqg_data.relabel.verdicts import Category, Verdict
from sqg_data.text import is_yes_or_no


def quoted_answer(passage: str, turn: SourceTurn) -> Verdict | None:
    """A bare "no" or "unknown" occurs in many passages by chance, so it counts only where its evidence marks it."""
    if turn.evidence and turn.evidence.of(passage).casefold() == turn.answer.casefold():
        return Verdict(Category.EXACT, turn.evidence)
    if is_yes_or_no(turn.answer) or is_unknown(turn.answer) or not (spans := occurrences(passage, turn.answer)):
        return None
    if turn.evidence:
        inside = [span for span in spans if span.overlaps(turn.evidence)]
        category = {0: Category.EXACT_ELSEWHERE, 1: Category.EXACT}.get(len(inside), Category.EXACT_REPEATED)
        return Verdict(category, nearest(inside or spans, turn.evidence.start))
    if len(spans) == 1:
        return Verdict(Category.ONLY_OCCURRENCE, spans[0])
    words, question = read_words(passage), read_words(turn.question)
    likeliest = max(spans, key=lambda span: shared_context(words, words.run_under(span), question))
    return Verdict(Category.LIKELIEST_OCCURRENCE, likeliest)
