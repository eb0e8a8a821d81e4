"""The ways to decide a conversation's turns. A source picks the one that suits its answers."""

from sqg_data.records import Conversation, Decision, Split
from sqg_data.relabel.given_spans import keep_given_spans
from sqg_data.relabel.repair import repair_questions
from sqg_data.relabel.rules import relabel


def decide_free_form(conversation: Conversation, split: Split, *, rewrite: bool) -> list[Decision]:
    """For free-form answers, as in CoQA: search for each span, and repair the questions that deletions break."""
    if conversation.answers_are_spans:  # an export: searching again could undo what people decided
        return keep_given_spans(conversation, split)
    return relabel(conversation, split, rewrite=rewrite)


def decide_given_spans(conversation: Conversation, split: Split, *, rewrite: bool) -> list[Decision]:
    """For dialogues with extractive answers, as in QuAC: keep each span, and repair the questions likewise."""
    return repair_questions(conversation, keep_given_spans(conversation, split), rewrite=rewrite)
