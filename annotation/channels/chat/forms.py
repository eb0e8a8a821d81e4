"""A card as a prompt, and the reply as an answer. A model gets what a person gets: the same guidelines and card."""

from collections.abc import Sequence
from functools import partial

from pydantic import BaseModel, ConfigDict, Field

from annotation.core.excerpts import locate
from annotation.core.records import Unreadable
from annotation.project.state.records import Answer, Stage
from annotation.project.tasks.cards import Card
from annotation.project.tasks.parsing import Edit, apply_edit, parse_vote
from sqg_data.chat.prompts import Prompt, UnusableReplyError, filled_form

MAX_QUESTION_CHARACTERS = 300
_VOTE_TOKENS, _SPAN_TOKENS = 8, 30  # in a usual reply

_ROLE = 'You annotate one turn of a conversation about a "passage": its "question" and its "answer".'
_VOTE_FORM = 'Reply with JSON alone: {"vote": "keep"} or {"vote": "delete"}'
_SPAN_FORM = (
    'The "suggested_span" and the "suggested_question" may be wrong. Reply with JSON alone: {"span": "...", '
    '"question": "..."}. Copy the span from the passage, or give null if none fits. If its words occur more than '
    'once, put them in brackets between their neighbours, as in "saw [Tom] there". Give the question whole, changed '
    "or not."
)
_CLOSED = ConfigDict(json_schema_extra={"additionalProperties": False})  # as a strict schema must be


class _Vote(BaseModel):
    model_config = _CLOSED

    vote: str = Field(json_schema_extra={"enum": ["keep", "delete"]})


class _Span(BaseModel):
    model_config = _CLOSED

    span: str | None
    question: str | None


def prompt_for(card: Card, guidelines: Sequence[str]) -> Prompt[Answer]:
    """The card's note is left out, so a model cannot tell its test from real work."""
    data: dict[str, object] = {
        "passage": card.text,
        "earlier_turns": card.history,
        "question": card.turn.original_question,
        "answer": card.turn.original_answer,
        "evidence": card.evidence and card.evidence.of(card.text),
    }
    if card.task.stage == Stage.VOTE:
        return Prompt("\n".join([_ROLE, *guidelines, _VOTE_FORM]), data, _vote_in, _VOTE_TOKENS, _Vote)
    suggested = card.proposal.span
    data |= {"suggested_span": suggested and suggested.of(card.text), "suggested_question": card.proposal.question}
    return Prompt("\n".join([_ROLE, *guidelines, _SPAN_FORM]), data, partial(_span_in, card), _SPAN_TOKENS, _Span)


def _vote_in(reply: str) -> Answer:
    try:
        return parse_vote(filled_form(_Vote, reply).vote if "{" in reply else reply)
    except Unreadable:
        raise UnusableReplyError("the vote was neither keep nor delete") from None


def _span_in(card: Card, reply: str) -> Answer:
    form = filled_form(_Span, reply)
    if form.span is None:
        return apply_edit(card, Edit(no_span=True))
    question = " ".join((form.question or "").split())
    given = {" ".join((each or "").split()) for each in ("", card.turn.original_question, card.proposal.question)}
    is_question = "?" in question and question.isprintable() and len(question) <= MAX_QUESTION_CHARACTERS
    if question not in given and not is_question:
        raise UnusableReplyError("the rewrite was not one short question")
    suggested = card.proposal.span
    try:
        if not form.span.strip():
            raise Unreadable
        is_confirmed = suggested is not None and form.span == suggested.of(card.text)
        span = suggested if is_confirmed else locate(card.text, form.span, [suggested, card.evidence])
        return apply_edit(card, Edit(span=span, question=question))
    except Unreadable:
        raise UnusableReplyError("the span was not the words of one place in the passage") from None
