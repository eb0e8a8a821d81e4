"""Turning decisions, whether the rules' or people's, into a passage's turns."""

from collections.abc import Iterable
from dataclasses import replace

from sqg_data.errors import SqgError
from sqg_data.records import Decision, Passage, Turn
from sqg_data.text import sentence_at


def apply_decisions(passage: Passage, decisions: Iterable[Decision]) -> Passage:
    """`passage` with the turns that `decisions` keep, in the order given, in place of those that it had."""
    return replace(passage, turns=tuple(_turn(passage, decision) for decision in decisions if decision.keep))


def _turn(passage: Passage, decision: Decision) -> Turn:
    start, end = decision.start, decision.end
    if start is None or end is None or not 0 <= start < end <= len(passage.passage):
        raise SqgError(
            f"Passage {passage.id!r}, turn {decision.turn_id}: {start} to {end} is not a span of the passage's "
            f"{len(passage.passage)} characters. Give the turn a span, or delete it."
        )
    answer = passage.passage[start:end]
    return Turn(decision.turn_id, decision.question, answer, start, end, sentence_at(passage.sentences, start))
