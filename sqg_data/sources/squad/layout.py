"""The records of SQuAD's files, which QuAC's extend. Keys that are not named here are ignored."""

from collections.abc import Sequence
from typing import Annotated, Self

from pydantic import Field, model_validator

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

    def to_turn(self, turn_id: int, context: str, locator: EvidenceLocator, place: str) -> SourceTurn:
        """The turn, whose evidence is exactly its answer."""
        if self.is_impossible or not self.answers or not self.answers[0].text.strip():
            return SourceTurn(turn_id, self.question.strip(), "")
        text, start = self.answers[0].text, self.answers[0].answer_start
        start, end = (None, None) if start is None or start < 0 else (start, start + len(text))
        span = locator.locate(context, start, end, text, place)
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

    def to_question(self) -> Question:
        starts = self.answers.answer_start or [None]
        answers = [Answer(text=text, answer_start=starts[0]) for text in self.answers.text[:1]]
        return Question(id=self.id, question=self.question, answers=answers)
