"""Checking each kept question against the deleted turns just before it, and rewriting it if it depends on them."""

from collections.abc import Sequence
from dataclasses import replace

from sqg_data.records import Decision
from sqg_data.relabel.repair.ellipsis_detection import is_elliptical
from sqg_data.relabel.repair.ellipsis_resolution import complete
from sqg_data.relabel.repair.pronouns import lost_antecedent
from sqg_data.relabel.repair.turns import DeletedTurn, KeptTurn, Question


def repair_questions(passage: str, decisions: Sequence[Decision], *, rewrite: bool) -> list[Decision]:
    """A passage's `decisions`, in order, with `needs_rewrite` set. With `rewrite`, so is `question`, where safe."""
    repaired: list[Decision] = []
    kept: list[KeptTurn] = []
    deleted: list[DeletedTurn] = []  # the deleted turns since the last kept one
    for decision in decisions:
        # Across a gap in the source's ids, the question followed a turn that the source lacks.
        if repaired and repaired[-1].turn_id + 1 != decision.turn_id:
            deleted.clear()
        if not decision.keep:
            deleted.append(DeletedTurn.read(decision.turn_id, decision.original_question, decision.original_answer))
        else:
            restored = _restore(Question.read(decision.question), deleted, kept, passage) if deleted else None
            if restored is not None:
                decision = replace(decision, needs_rewrite=True, question=restored if rewrite else decision.question)
            kept.append(KeptTurn(decision.original_question, passage[decision.start : decision.end]))
            deleted.clear()
        repaired.append(decision)
    return repaired


def _restore(question: Question, deleted: Sequence[DeletedTurn], kept: Sequence[KeptTurn], passage: str) -> str | None:
    """None if the question needs no rewrite. Otherwise the rewrite, or its own text if no rewrite is safe."""
    antecedent = lost_antecedent(question, deleted, kept, passage)
    if antecedent and antecedent.restored:
        return antecedent.restored
    if is_elliptical(question, deleted[-1], kept):
        return complete(question, deleted, passage) or question.text
    return question.text if antecedent else None
