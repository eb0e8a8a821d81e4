"""Going through a conversation's kept questions, each with the deleted turns that came just before it."""

from collections.abc import Sequence
from dataclasses import replace

from sqg_data.records import Conversation, Decision
from sqg_data.relabel.repair.ellipsis import complete
from sqg_data.relabel.repair.omissions import leans_on
from sqg_data.relabel.repair.pronouns import lost_antecedent
from sqg_data.relabel.repair.reading import Kept, Question, Removed


def repair_questions(conversation: Conversation, decisions: Sequence[Decision], *, rewrite: bool) -> list[Decision]:
    """`decisions`, one for each turn of `conversation` in order, with `needs_rewrite` set.

    With `rewrite`, `question` is restored too, where that is safe.
    """
    repaired: list[Decision] = []
    kept: list[Kept] = []
    for decision in decisions:
        previous = repaired[-1] if repaired else None
        # Across a gap in the source's ids, the question followed some turn that we never had.
        if decision.keep and previous and not previous.keep and previous.turn_id + 1 == decision.turn_id:
            removed = Removed.read(previous.original_question, previous.original_answer)
            restored = _restore(Question.read(decision.question), removed, kept, conversation.passage)
            if restored is not None:
                question = restored if rewrite else decision.question
                decision = replace(decision, needs_rewrite=True, question=question)
        if decision.keep:
            kept.append(Kept(decision.original_question, conversation.passage[decision.start : decision.end]))
        repaired.append(decision)
    return repaired


def _restore(question: Question, removed: Removed, kept: Sequence[Kept], passage: str) -> str | None:
    """None for a sound question. For a broken one its rewrite, or its own text if no rewrite is safe."""
    antecedent = lost_antecedent(question, removed, kept, passage)
    if antecedent and antecedent.restored:
        return antecedent.restored
    if leans_on(question, removed):
        return complete(question, removed, passage) or question.text
    return question.text if antecedent else None
