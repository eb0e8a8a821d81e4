"""Revising automatic decisions: first keeps and spans, then the questions that depend on them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from sqg_data.records import MODEL_PREFIX, RULES, Decision, Passage, is_automatic
from sqg_data.relabel.spans.words import read_words
from sqg_models.repairing.calibration import Calibration
from sqg_models.repairing.replies import Respond
from sqg_models.repairing.rewriting import gaps, known_words, redrafted
from sqg_models.repairing.second_look import UNSURE_BELOW, Doubt, Opinion

Dialogue = tuple[Passage, list[Decision]]


@dataclass(frozen=True)
class Reviser:
    """The model called `name`, as it decides. It is credited with each decision that it changes or weighs anew."""

    name: str
    respond: Respond
    calibration: Calibration

    def look_again(self, dialogues: Sequence[Dialogue]) -> None:
        """Restore the unsure turns whose answer the model finds, and weigh the others anew, in place."""
        doubts = [(turns, *doubt) for passage, turns in dialogues for doubt in _doubts(passage, turns)]
        replies = self.respond([doubt.prompt() for *_, doubt in doubts])
        for (turns, position, doubt), answered in zip(doubts, replies, strict=True):
            turns[position] = self._credited(self._weighed(doubt.turn, doubt.opinion(answered)))

    def rewrite(self, dialogues: Sequence[Dialogue]) -> None:
        """Revise the flags and questions, in place. A question whose gap has closed returns to its first wording."""
        drafts = [redrafted(passage, turns) for passage, turns in dialogues]
        open_gaps = [[gap for gap in gaps(turns) if is_automatic(gap.turn.decided_by)] for turns in drafts]
        replies = iter(self.respond([gap.prompt() for each in open_gaps for gap in each]))
        for (passage, turns), passage_gaps in zip(dialogues, open_gaps, strict=True):
            known = known_words(passage, turns)
            rewrites = {
                gap.position: gap.rewrite(answered, passage.passage, known)
                for gap, answered in zip(passage_gaps, replies, strict=False)
                if gap.need(answered) >= self.calibration.least_need
            }
            for position, turn in enumerate(turns):
                question = rewrites.get(position, turn.original_question)
                revised = replace(turn, question=question, needs_rewrite=position in rewrites)
                if revised != turn and is_automatic(turn.decided_by):
                    turns[position] = self._credited(revised)

    def _weighed(self, turn: Decision, opinion: Opinion) -> Decision:
        restores, confidence = self.calibration.weigh(turn, opinion)
        if restores and (span := opinion.rival):
            return replace(turn, keep=True, reason=None, start=span.start, end=span.end, confidence=confidence)
        return replace(turn, confidence=confidence)

    def _credited(self, turn: Decision) -> Decision:
        return replace(turn, decided_by=MODEL_PREFIX + self.name)


def _doubts(passage: Passage, turns: Sequence[Decision]) -> Iterator[tuple[int, Doubt]]:
    """Only the rules' decisions: the calibration takes their confidence, which a model's has replaced."""
    words = None
    for position, turn in enumerate(turns):
        if turn.decided_by == RULES and turn.confidence < UNSURE_BELOW:
            words = words or read_words(passage.passage)
            yield position, Doubt.of(turn, passage, words)
