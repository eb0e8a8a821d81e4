"""The model-labelled turns in `labels/`, joined to the text of the reference corpus."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from sqg_data import Dataset, Decision, Passage, Span, SqgError
from sqg_data.relabel.spans.words import read_words
from sqg_models.repairing.rewriting import Gap, gaps, redrafted
from sqg_models.repairing.second_look import Doubt

_LABELS = Path(__file__).with_name("labels")
_PERMITTED_SOURCES = {"cnn", "gutenberg", "wikipedia"}
# Shares of the passages. The second look needs more, because its calibration is fitted on them.
_HELD_OUT_FROM_REWRITING, _HELD_OUT_FROM_SECOND_LOOK = 0.15, 0.35

Copied = tuple[int, Literal["question", "answer"], int, int]  # a turn, its field, and a slice of that field's words


class _Label(BaseModel):
    passage_id: str
    turn_id: int

    def is_among(self, share: float) -> bool:
        """Whether its passage is in a fixed, pseudo-random share of all passages."""
        return int.from_bytes(hashlib.sha256(self.passage_id.encode()).digest()[:4]) / 2**32 < share


class _RewriteLabel(_Label):
    rewrite: list[str | Copied] | None  # None for a sound question
    hides_previous: bool = False  # the case arises by deleting the turn before
    follow_up: str | None = None  # a question of our own stands in this turn's place
    is_sluice: bool = False  # may be among Hansen and Søgaard's sluices, which are for scoring only


class _SpanLabel(_Label):
    span: tuple[int, int] | None  # None for a turn to delete


@dataclass(frozen=True)
class LabelledGap:
    gap: Gap
    rewrite: str | None
    is_natural: bool
    is_held_out: bool


@dataclass(frozen=True)
class LabelledDoubt:
    doubt: Doubt
    span: Span | None
    is_held_out: bool


class Corpus:
    """The training passages whose licence allows learning from them, with the rules' decisions."""

    def __init__(self, path: Path) -> None:
        dataset = Dataset(path)
        self.path = path
        self.passages = {each.id: each for each in dataset.passages("train") if each.source in _PERMITTED_SOURCES}
        self.decisions: dict[str, dict[int, Decision]] = defaultdict(dict)
        for decision in dataset.decisions():
            self.decisions[decision.passage_id][decision.turn_id] = decision

    def gaps(self) -> Iterator[LabelledGap]:
        """Labelled turns that today's rules no longer leave after a deletion are passed over."""
        for label in map(_RewriteLabel.model_validate_json, _lines("rewrites.jsonl")):
            passage = self._passage(label)
            drafts = redrafted(passage, self._turns_up_to(label))
            gap = next((gap for gap in gaps(drafts) if gap.turn.turn_id == label.turn_id), None)
            if gap and not label.is_sluice:
                is_natural = not (label.hides_previous or label.follow_up)
                yield LabelledGap(gap, self._rewrite(label), is_natural, label.is_among(_HELD_OUT_FROM_REWRITING))

    def doubts(self) -> Iterator[LabelledDoubt]:
        for label in map(_SpanLabel.model_validate_json, _lines("spans.jsonl")):
            passage = self._passage(label)
            doubt = Doubt.of(self.decisions[passage.id][label.turn_id], passage, read_words(passage.passage))
            span = Span(*label.span) if label.span else None
            yield LabelledDoubt(doubt, span, label.is_among(_HELD_OUT_FROM_SECOND_LOOK))

    def _passage(self, label: _Label) -> Passage:
        if label.passage_id not in self.passages:
            raise SqgError(f"{self.path} has no training passage {label.passage_id!r}. Name the reference corpus.")
        return self.passages[label.passage_id]

    def _turns_up_to(self, label: _RewriteLabel) -> list[Decision]:
        turns = self.decisions[label.passage_id]
        *earlier, previous = (turn for turn_id, turn in turns.items() if turn_id < label.turn_id)
        if label.hides_previous:
            previous = replace(previous, keep=False, reason="not_a_span", start=None, end=None)
        if label.follow_up:
            own = replace(previous, turn_id=label.turn_id, original_question=label.follow_up, keep=True, start=0, end=0)
            return [*earlier, previous, own]
        return [*earlier, previous, turns[label.turn_id]]

    def _rewrite(self, label: _RewriteLabel) -> str | None:
        def words(turn_id: int, field: str, start: int, stop: int) -> str:
            text: str = getattr(self.decisions[label.passage_id][turn_id], f"original_{field}")
            return " ".join(text.split()[start:stop])

        if label.rewrite is None:
            return None
        return " ".join(piece if isinstance(piece, str) else words(*piece) for piece in label.rewrite)


def _lines(name: str) -> list[str]:
    return (_LABELS / name).read_text("utf-8").splitlines()
