"""The records of SQuAD's files, which QuAC's extend. Keys that are not named here are ignored."""

from collections.abc import Sequence
from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from sqg_data.file_kinds import QUAC_NO_ANSWER
from sqg_data.io.validation import Record
from sqg_data.records import MAX_TURN_ID, WIKIPEDIA, Conversation, SourceTurn, derived_id
from sqg_data.sources.shared.evidence import EvidenceLocator


class Answer(Record):
    """A span of the context. Without a start, it is the text's first occurrence."""

    text: str
    answer_start: int | None = None


class Question(Record):
    """A question. Only the first answer is used; with none, it is unanswerable. `turn_id` defaults to its position."""

    id: str | None = None
    turn_id: Annotated[int, Field(ge=0, le=MAX_TURN_ID)] | None = None
    question: str
    answers: list[Answer]
    is_impossible: bool = False

    @model_validator(mode="before")
    @classmethod
    def _from_near_layouts(cls, question: Any) -> Any:
        """Other tools write one answer without a list, answers as bare text, or none at all if there is none."""
        match question:
            case {"answers": {"text": list(texts), **rest}}:
                starts = rest.get("answer_start") or [None]
                start = starts[0] if isinstance(starts, list) else starts
                return {**question, "answers": [{"text": text, "answer_start": start} for text in texts[:1]]}
            case {"answers": dict(answer)}:
                return {**question, "answers": [answer]}
            case {"answers": [str(text), *_]}:
                return {**question, "answers": [{"text": text}]}
            case {"is_impossible": True}:
                return {**question, "answers": question.get("answers") or []}
        return question

    def to_turn(self, turn_id: int, context: str, locator: EvidenceLocator, place: str) -> SourceTurn:
        """The turn, whose evidence is exactly its answer."""
        if self.is_impossible or not self.answers or self.answers[0].text.strip() in ("", QUAC_NO_ANSWER):
            return SourceTurn(turn_id, self.question.strip(), "")
        text, start = self.answers[0].text, self.answers[0].answer_start
        start, end = (None, None) if start is None or start < 0 else (start, start + len(text))
        span = locator.locate(context, start, end, text, place, is_answer=True)
        return SourceTurn(turn_id, self.question.strip(), text.strip(), span)


class Paragraph(Record):
    """A passage and its questions. `source` is its domain, by default `wikipedia`."""

    id: str | None = None
    source: str | None = None
    context: str
    qas: Sequence[Question]

    @model_validator(mode="after")
    def _has_text_and_distinct_turns(self) -> Self:
        if not self.context.strip():
            raise ValueError("the context is empty")
        if len(set(self.turn_ids())) < len(self.qas):
            raise ValueError("two questions have the same turn_id")
        return self

    def turn_ids(self) -> list[int]:
        return [position if each.turn_id is None else each.turn_id for position, each in enumerate(self.qas, 1)]

    def to_conversation(self, article: str | None, locator: EvidenceLocator, place: str) -> Conversation:
        turns = tuple(
            question.to_turn(turn_id, self.context, locator, f"{place}, question {turn_id}")
            for turn_id, question in zip(self.turn_ids(), self.qas, strict=True)
        )
        passage_id = self.id or derived_id(self.context)
        return Conversation(passage_id, self.source or WIKIPEDIA, self.context, turns, article=article)


class Article(Record):
    """An item of `data` in an official SQuAD file."""

    title: str | None = None
    paragraphs: list[Paragraph]


class SquadFile(Record):
    """An official SQuAD file, v1.1 or v2."""

    data: list[Article]


class FlatQuestion(Question):
    """A question beside its paragraph's text, as in a row of the Hugging Face layout."""

    title: str | None = None
    context: str


class HubAnswers(Record):
    text: list[str]
    answer_start: list[int | None]


class HubQuestion(Record):
    """A row of SQuAD in the Hugging Face layout."""

    id: str | None = None
    title: str | None = None
    context: str
    question: str
    answers: HubAnswers

    def to_question(self) -> FlatQuestion:
        return FlatQuestion.model_validate(self.model_dump())
