"""The records of CoQA's official and Hugging Face layouts. Keys that are not named here are ignored."""

from collections import Counter
from operator import attrgetter
from typing import Annotated, Self

from pydantic import Field, model_validator

from sqg_data.io.validation import Record
from sqg_data.records import MAX_TURN_ID, UNKNOWN_SOURCE, Conversation, SourceTurn, derived_id
from sqg_data.sources.shared.evidence import EvidenceLocator

TurnId = Annotated[int, Field(ge=0, le=MAX_TURN_ID)]

_TURN_ID = attrgetter("turn_id")


class OfficialQuestion(Record):
    turn_id: TurnId
    input_text: str


class OfficialAnswer(Record):
    """A free-form answer, and the evidence for it. Offsets of -1 mean that there is none."""

    turn_id: TurnId
    input_text: str
    span_start: int | None = None
    span_end: int | None = None
    span_text: str | None = None


class OfficialConversation(Record):
    """An item of `data` in an official CoQA file, or a line of JSON Lines.

    `answers_are_spans` is this toolkit's addition: each turn's evidence is its answer, to be kept as it is.
    """

    id: str | None = None
    source: str | None = None
    story: str
    questions: list[OfficialQuestion]
    answers: list[OfficialAnswer]
    answers_are_spans: bool = False

    @model_validator(mode="after")
    def _each_turn_has_one_question_and_one_answer(self) -> Self:
        asked_ids, answered_ids = list(map(_TURN_ID, self.questions)), list(map(_TURN_ID, self.answers))
        if asked_ids == answered_ids and len(set(asked_ids)) == len(asked_ids):
            return self
        asked, answered = Counter(asked_ids), Counter(answered_ids)
        for turn_id in asked | answered:
            if (asked[turn_id], answered[turn_id]) != (1, 1):
                raise ValueError(
                    f"turn {turn_id} has {asked[turn_id]} in questions and {answered[turn_id]} in answers, "
                    "and needs one in each"
                )
        return self

    def to_conversation(self, locator: EvidenceLocator, place: str) -> Conversation:
        questions = {question.turn_id: question.input_text for question in self.questions}
        turns = []
        for answer in sorted(self.answers, key=_TURN_ID):
            turn_id = answer.turn_id
            evidence = locator.locate(
                self.story, answer.span_start, answer.span_end, answer.span_text, f"{place}, turn {turn_id}"
            )
            turns.append(SourceTurn(turn_id, questions[turn_id].strip(), answer.input_text.strip(), evidence))
        passage_id, source = self.id or derived_id(self.story), self.source or UNKNOWN_SOURCE
        return Conversation(passage_id, source, self.story, tuple(turns), answers_are_spans=self.answers_are_spans)


class OfficialFile(Record):
    """An official CoQA file."""

    data: list[OfficialConversation]


class HubAnswers(Record):
    """Free-form answers, and the offsets of their evidence. Offsets of -1 mean that there is none."""

    input_text: list[str]
    answer_start: list[int | None] | None = None
    answer_end: list[int | None] | None = None


class HubConversation(Record):
    """A row of CoQA in the Hugging Face layout."""

    id: str | None = None
    source: str | None = None
    story: str
    questions: list[str]
    answers: HubAnswers

    @model_validator(mode="after")
    def _lists_are_parallel(self) -> Self:
        for name, values in self.answers:
            if values is not None and len(values) != len(self.questions):
                raise ValueError(
                    f"questions has {len(self.questions)} items and answers.{name} has {len(values)}, "
                    "but they must pair up"
                )
        return self

    def to_conversation(self, locator: EvidenceLocator, place: str) -> Conversation:
        absent: list[int | None] = [None] * len(self.questions)
        starts, ends = self.answers.answer_start or absent, self.answers.answer_end or absent
        turns = []
        rows = zip(self.questions, self.answers.input_text, starts, ends, strict=True)
        for turn_id, (question, answer, start, end) in enumerate(rows, 1):
            evidence = locator.locate(self.story, start, end, None, f"{place}, turn {turn_id}")
            turns.append(SourceTurn(turn_id, question.strip(), answer.strip(), evidence))
        return Conversation(self.id or derived_id(self.story), self.source or UNKNOWN_SOURCE, self.story, tuple(turns))
