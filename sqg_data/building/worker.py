"""The work that a build does on one conversation. Every worker process imports this, so it stays free of pyarrow."""

from collections.abc import Callable

from sqg_data.records import Conversation, Decision, Passage, Span, Split
from sqg_data.text import split_sentences, trim

Decide = Callable[[Conversation, Split], list[Decision]]


def prepare(decide: Decide, admitted: tuple[Conversation, Split]) -> tuple[Passage, Split, list[Decision]]:
    """Split the passage into sentences and decide its turns. The writer applies the decisions."""
    conversation, split = admitted
    text = conversation.passage
    sentences = (trim(text, Span(0, len(text))),) if conversation.is_one_sentence else split_sentences(text)
    passage = Passage(conversation.id, conversation.source, text, sentences, turns=())
    return passage, split, decide(conversation, split)
