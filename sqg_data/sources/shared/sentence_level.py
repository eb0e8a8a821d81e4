"""Cutting a turn's sentence out of its passage, for generators that read one sentence and one answer."""

from dataclasses import replace
from functools import lru_cache

from sqg_data.records import Conversation, SourceTurn, Span
from sqg_data.text import sentence_at, split_sentences, tokenize

_sentences = lru_cache(maxsize=1)(split_sentences)  # a passage's turns come one after another


def answer_sentence(conversation: Conversation, turn: SourceTurn, new_id: str) -> Conversation:
    """`turn` alone, with the sentence that holds its evidence as the passage. Sentences that it crosses are joined.

    A turn without evidence will be deleted. Its passage is the sentence that shares the most words with it.
    """
    text = conversation.passage
    if turn.evidence is None:
        wording = f"{turn.question} {turn.answer}"
        sentence = max(_sentences(text), key=lambda each: shared_words(each.of(text), wording))
    else:
        sentence = sentence_around(text, turn.evidence)
        turn = replace(turn, evidence=Span(turn.evidence.start - sentence.start, turn.evidence.end - sentence.start))
    return replace(conversation, id=new_id, passage=sentence.of(text), turns=(turn,), is_one_sentence=True)


def sentence_around(text: str, span: Span) -> Span:
    sentences = _sentences(text)
    first, last = sentence_at(sentences, span.start), sentence_at(sentences, span.end - 1)
    return Span(sentences[first].start, sentences[last].end)


def shared_words(text: str, other: str) -> int:
    return len(_words(text) & _words(other))


def _words(text: str) -> set[str]:
    return {token.of(text).casefold() for token in tokenize(text) if text[token.start].isalnum()}
