"""A line of the JSON Lines that `export` writes, and `build-from-coqa` reads back."""

from typing import Self

from pydantic import BaseModel, model_validator

from sqg_data.errors import require_readable_version
from sqg_data.io.validation import validate
from sqg_data.records import MAX_TURN_ID, Conversation, SourceTurn, Span, Split, Turn
from sqg_data.sources.shared.evidence import EvidenceLocator

FORMAT_VERSION = 1

_EXPECTED = "a line as `sqg-data export` writes it"


class _Header(BaseModel):
    format_version: int = FORMAT_VERSION


class PassageLine(_Header):
    """A row of a dataset's split, with the split's name."""

    split: Split | None = None
    id: str
    source: str
    passage: str
    sentences: tuple[Span, ...]
    turns: tuple[Turn, ...]

    @model_validator(mode="after")
    def _turn_ids_are_usable(self) -> Self:
        if len({turn.turn_id for turn in self.turns if 0 <= turn.turn_id <= MAX_TURN_ID}) < len(self.turns):
            raise ValueError(f"each turn needs a turn_id of its own, from 0 to {MAX_TURN_ID:,}")
        return self


def read_passage_line(value: object, locator: EvidenceLocator, place: str) -> Conversation:
    require_readable_version(place, "export", validate(value, _Header, place, _EXPECTED).format_version, FORMAT_VERSION)
    line = validate(value, PassageLine, place, _EXPECTED)
    turns = []
    for turn in line.turns:
        span = locator.locate(line.passage, turn.start, turn.end, turn.answer, f"{place}, turn {turn.turn_id}")
        turns.append(SourceTurn(turn.turn_id, turn.question, turn.answer, span))
    is_one_sentence = len(line.sentences) == 1
    return Conversation(
        line.id, line.source, line.passage, tuple(turns), is_one_sentence=is_one_sentence, answers_are_spans=True
    )
