"""The work that a build does on one conversation. Every worker process imports this, so it stays free of pyarrow."""

from collections.abc import Callable

from sqg_data.records import Conversation, Decision, Passage, Split
from sqg_data.text import split_sentences

Decide = Callable[[Conversation, Split], list[Decision]]


def prepare(decide: Decide, admitted: tuple[Conversation, Split]) -> tuple[Passage, Split, list[Decision]]:
    """The passage in sentences, as yet without turns, and the decisions that will give it some."""
    conversation, split = admitted
    sentences = split_sentences(conversation.passage)
    passage = Passage(conversation.id, conversation.source, conversation.passage, sentences, turns=())
    return passage, split, decide(conversation, split)
