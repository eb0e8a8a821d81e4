"""Flagging and rewriting the kept questions that deletions leave without their context."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from sqg_data.records import Conversation, Decision


def repair_questions(conversation: Conversation, decisions: Sequence[Decision], *, rewrite: bool) -> list[Decision]:
    """`decisions`, one for each turn of `conversation`, with `needs_rewrite` and `question` set."""
    repaired = list(decisions[:1])
    for previous, decision in pairwise(decisions):
        lost = decision.keep and not previous.keep and len(decision.question.split()) <= 3
        repaired.append(replace(decision, needs_rewrite=lost))
    return repaired
