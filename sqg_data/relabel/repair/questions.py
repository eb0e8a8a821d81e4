"""Going through a conversation's kept questions, each with the deleted turns that came just before it."""

from collections.abc import Sequence
from dataclasses import replace

from sqg_data.records import Conversation, Decision
from sqg_data.relabel.repair.ellipsis_detection import leans_on
from sqg_data.relabel.repair.ellipsis_resolution import complete
from sqg_data.relabel.repair.pronouns import lost_antecedent
from sqg_data.relabel.repair.turns import Kept, Question, Removed


def repair_questions(conversation: Conversation, decisions: Sequence[Decision], *, rewrite: bool) -> list[Decision]:
    """`decisions`, one for each turn of `conversation` in order, with `needs_rewrite` set.

    With `rewrite`, `question` is restored too, where that is safe.
    """
    repaired: list[Decision] = []
    kept: list[Kept] = []
    run: list[Removed] = []  # the deleted turns since the last kept one
    for decision in decisions:
        # Across a gap in the source's ids, the question followed some turn that we never had.
        if repaired and repaired[-1].turn_id + 1 != decision.turn_id:
            run.clear()
        if not decision.keep:
            run.append(Removed.read(decision.turn_id, decision.original_question, decision.original_answer))
        else:
            restored = _restore(Question.read(decision.question), run, kept, conversation.passage) if run else None
            if restored is not None:
                decision = replace(decision, needs_rewrite=True, question=restored if rewrite else decision.question)
            kept.append(Kept(decision.original_question, conversation.passage[decision.start : decision.end]))
            run.clear()
        repaired.append(decision)
    return repaired


def _restore(question: Question, run: Sequence[Removed], kept: Sequence[Kept], passage: str) -> str | None:
    """None for a sound question. For a broken one its rewrite, or its own text if no rewrite is safe."""
    antecedent = lost_antecedent(question, run, kept, passage)
    if antecedent and antecedent.restored:
        return antecedent.restored
    if leans_on(question, run[-1], kept):
        return complete(question, run, passage) or question.text
    return question.text if antecedent else None
