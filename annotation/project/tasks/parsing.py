"""Parsing what a person typed, ticked or dragged into an `Answer`. Invalid input raises `Unreadable`."""

import reprlib
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TypeVar

from annotation.core.excerpts import locate
from annotation.core.keywords import VOTE_WORDS, normalise_keyword
from annotation.core.records import Unreadable
from annotation.project.state.records import Answer, Stage, Verdict
from annotation.project.tasks.cards import Card
from sqg_data.records import Span
from sqg_data.text import trim

T = TypeVar("T")

CONFIRMED, NO_SPAN = "ok", "no span"

_VERDICT_WORDS = {word: verdict for verdict in Verdict for word in (verdict.name.lower(), verdict.name[0].lower())}
_CONFIRMING = {CONFIRMED, "okay", "yes", "y", "keep", "k", "✓"}
_REFUSING = {NO_SPAN, "no span fits"}
_AMBIGUOUS = {"no", "none", "n", "x", "delete", "del", "d"}  # could mean "no span", or be words of the passage
_DASHES = {"-", "–", "—"}
_NO_REWRITE = _CONFIRMING | _DASHES | {"no", "none", "n", "na", "n/a", "same", "unchanged", "no change", "no rewrite"}


@dataclass(frozen=True)
class Edit:
    """A person's changes to a card's proposal."""

    no_span: bool = False
    span: Span | None = None
    question: str = ""


def parse_vote(typed: str) -> Answer:
    return Answer(keep=_parse_keyword(typed, VOTE_WORDS, "keep or delete"))


def parse_verdict(typed: str) -> Verdict:
    return _parse_keyword(typed, _VERDICT_WORDS, "accept, fix or reject")


def parse_edit(card: Card, span: str, question: str) -> Edit:
    """`span` is empty or `ok` to leave the span alone, `no span`, or words of the passage."""
    word, question = normalise_keyword(span), _parse_rewrite(question)
    if not span or word in _CONFIRMING:
        return Edit(question=question)
    if word in _REFUSING:
        return Edit(no_span=True)
    if word in _AMBIGUOUS or not (_has_words(word) or word.startswith("[")):
        raise Unreadable(
            f"{reprlib.repr(span)} is unclear. Write {CONFIRMED} to leave the span, {NO_SPAN!r} to delete the turn, "
            "or put it in [brackets] if it is the answer"
        )
    return Edit(span=locate(card.text, span, [card.proposal.span, card.evidence]), question=question)


def apply_edit(card: Card, edit: Edit) -> Answer:
    """The card's proposal after `edit`."""
    if edit.no_span:
        return Answer(keep=False)
    span = edit.span or card.proposal.span
    if span is None:
        raise Unreadable(f"no span is given, and none was suggested. Mark the answer, or say {NO_SPAN!r}")
    if not 0 <= span.start < span.end <= len(card.text) or span.of(card.text).isspace():
        raise Unreadable(f"{span.start} to {span.end} holds no words of the passage. Mark the answer again")
    span = trim(card.text, span)
    question = card.proposal.question or card.turn.question
    if edit.question.split() not in ([], question.split()):
        question = " ".join(edit.question.split())
    return Answer(True, span.start, span.end, question)


def audit_answer(card: Card, verdict: Verdict, edit: Edit, feedback: str) -> Answer:
    """An auditor's answer. To fix a vote is to reverse it; other work is fixed by `edit`."""
    if card.about == Stage.VOTE:
        corrected = Answer(keep=not card.proposal.keep) if verdict == Verdict.FIX else card.proposal
    elif edit.no_span or edit.span or card.proposal.span:
        corrected = apply_edit(card, edit)
    else:
        corrected = card.proposal
    is_changed = corrected.span != card.proposal.span or corrected.keep != card.proposal.keep
    is_changed |= corrected.span is not None and corrected.question != card.proposal.question
    if verdict == Verdict.FIX and not is_changed:
        raise Unreadable("the verdict is fix, but nothing is changed. Give the right span or question, or reject")
    if verdict == Verdict.ACCEPT and is_changed:
        raise Unreadable("the verdict is accept, but the work is changed. Make the verdict fix, or undo the change")
    fix = corrected if verdict == Verdict.FIX else Answer()
    return fix._replace(verdict=verdict, feedback=feedback.strip() or None)


def _parse_rewrite(typed: str) -> str:
    """The rewrite, or nothing for a placeholder such as `n/a` or `-`, which must not become the question."""
    word = normalise_keyword(typed)
    if not word or word in _NO_REWRITE:
        return ""
    if word in _REFUSING | _AMBIGUOUS or not _has_words(word):
        raise Unreadable(f"the rewrite {reprlib.repr(typed)} is no question. Write the whole question, or nothing")
    return typed


def _has_words(text: str) -> bool:
    return any(map(str.isalnum, text))


def _parse_keyword(typed: str, meanings: Mapping[str, T], expected: str) -> T:
    if (word := normalise_keyword(typed)) not in meanings:
        raise Unreadable(f"{reprlib.repr(typed)} is not understood. Write {expected}")
    return meanings[word]
