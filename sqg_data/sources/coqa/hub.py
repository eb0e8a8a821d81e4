"""A conversation in the layout of CoQA on the Hugging Face Hub: parallel lists, and no turn ids."""

from typing import Self

from pydantic import BaseModel, ConfigDict, model_validator

from sqg_data.records import UNKNOWN_SOURCE, Conversation, SourceTurn, derived_id
from sqg_data.sources.shared.evidence import EvidenceLocator


class HubAnswers(BaseModel):
    """Free-form answers, and the offsets of their evidence. Offsets of -1 mean that there is none."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    input_text: list[str]
    answer_start: list[int | None] | None = None
    answer_end: list[int | None] | None = None


class HubConversation(BaseModel):
    """A row of CoQA in the Hugging Face layout."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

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
        for turn_id, (question, answer, start, end) in enumerate(
            zip(self.questions, self.answers.input_text, starts, ends, strict=True), 1
        ):
            evidence = locator.locate(self.story, start, end, None, f"{place}, turn {turn_id}")
            turns.append(SourceTurn(turn_id, question.strip(), answer.strip(), evidence))
        return Conversation(self.id or derived_id(self.story), self.source or UNKNOWN_SOURCE, self.story, tuple(turns))
