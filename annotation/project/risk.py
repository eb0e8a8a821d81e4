"""How likely each automatic decision is to be wrong in its keep, its span or its question.

A decision's `confidence` covers only the first two, so the chance of a wrong question is added here. The rates are
those of the rules on the even-numbered reference passages (see `benchmarks/planning.py`).
"""

from collections.abc import Sequence
from enum import Enum

import numpy as np

from annotation.core.arrays import Floats, Integers
from sqg_data.records import Decision, is_automatic

_UNSURE_BELOW = 0.99


class Kind(Enum):
    """A kind of turn, with the chance that its question is wrong."""

    BROKEN = "Lost their context, not rewritten", 0.9
    REWRITTEN = "Rewritten automatically", 0.17
    AFTER_DELETION = "Follow a deleted turn", 0.05
    UNSURE = "Other unsure decisions", 0.002
    SURE = "Sure decisions", 0.002
    BY_PEOPLE = "Decided by people", 0.0

    def __init__(self, label: str, wrong_question: float) -> None:
        self.label, self.wrong_question = label, wrong_question


def kinds_of(decisions: Sequence[Decision]) -> list[Kind]:
    return list(map(_kind, decisions, [None, *decisions]))


def risks_of(decisions: Sequence[Decision]) -> Floats:
    """It is 0 where people decided, since their `confidence` is a share of votes, and no probability."""
    return np.array(list(map(_risk, decisions, kinds_of(decisions))), dtype=float)


def riskiest_first(risks: Floats) -> Integers:
    """Equal risks stay in the dataset's order, which leaves people fewer passages to read."""
    return np.argsort(-risks, kind="stable")


def _kind(decision: Decision, before: Decision | None) -> Kind:
    if not is_automatic(decision.decided_by):
        return Kind.BY_PEOPLE
    if decision.keep and decision.question != decision.original_question:
        return Kind.REWRITTEN
    if decision.keep and decision.needs_rewrite:
        return Kind.BROKEN
    if decision.keep and before and not before.keep and _follows(decision, before):
        return Kind.AFTER_DELETION
    return Kind.UNSURE if decision.confidence < _UNSURE_BELOW else Kind.SURE


def _follows(decision: Decision, before: Decision) -> bool:
    return (before.passage_id, before.turn_id + 1) == (decision.passage_id, decision.turn_id)


def _risk(decision: Decision, kind: Kind) -> float:
    return 0.0 if kind is Kind.BY_PEOPLE else 1 - decision.confidence * (1 - kind.wrong_question * decision.keep)
