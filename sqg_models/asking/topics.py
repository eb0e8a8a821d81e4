"""What a question and the text around its answer are about, as stems, so that the two can be compared."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Self

from sqg_data.english import lexicon
from sqg_data.english.lexicon import word_set
from sqg_data.records import Passage, Span, Turn
from sqg_data.relabel.spans.word_matching import stem
from sqg_data.text import sentence_at, tokenize
from sqg_models.asking.pos_tagging import Tag, tag

Stems = frozenset[str]

_FUNCTION_WORDS = (
    lexicon.STOP_WORDS
    | lexicon.QUESTION_WORDS
    | lexicon.PREPOSITIONS
    | word_set("""
        's n't 're 've 'll 'd not no ca wo cannot up down out many much more most else other another any all each one
        such then now ever still too so here
    """)
)
# People frame questions with these, whatever the passage says: "What kind of ...?", "In what year ...?"
_FRAMING_STEMS = frozenset(
    map(
        stem,
        word_set("""
            kind type sort name call term word know refer mean example year month day date time long old often far
            number amount percent percentage happen occur take place located reason purpose goal way thing person
            people country city company organization group part role title use make get go say need have do main
            according describe consider contain include function
        """),
    )
)
_AMOUNT_TAGS = {Tag.NUMBER, Tag.YEAR, Tag.TIME, Tag.CALENDAR}
_AMOUNTS = word_set("""
    no none one single both half few several most all dozen dozens hundreds thousands millions
""")
_REASON_CUES = word_set("because since as due to so for reason thanks avoid ensure")
_CUE_REACH = 3  # words
_STEM_LETTERS = 6  # so that "creation" matches "creating"
_SUBJECT = re.compile(f"(?:.*?{Tag.COMMA})??([^{Tag.COMMA}]+?)(?:{Tag.COMMA}.*?)??[{Tag.VERB}{Tag.BE}{Tag.AUXILIARY}]")
_PARAGRAPH_BREAK = re.compile(r"\n\r?\n\Z")
_SENTENCE_REACH = 600  # characters, for text without full stops
# Not "by": a question may turn "checked by [X]" round, into "Who checks?".
_GOVERNS = re.compile(rf"(\w[\w-]*) ({'|'.join(lexicon.PREPOSITIONS - {'by', 'of'})}) (?:the |an? )?\Z")

POINTER = re.compile(
    r"\b(?i:section|chapter|appendix|figure|table|listing|example|page|step|footnote)s? (?:[A-Z]\b|\d+)(?:[.-]\d+)*"
)
"""A reference to another place in the document, such as "Section 6.7"."""


def words_of(text: str) -> list[str]:
    """In lower case, without punctuation."""
    tokens = (token.of(text).lower().replace("’", "'") for token in tokenize(text))
    return [token for token in tokens if any(map(str.isalnum, token))]


def is_balanced(text: str) -> bool:
    """Whether each bracket and double quotation mark has its partner."""
    return text.count('"') % 2 == 0 and all(
        text.count(opening) == text.count(closing) and text.find(opening) <= text.find(closing)
        for opening, closing in zip("([{<“", ")]}>”", strict=True)
    )


def stems_of(words: Iterable[str]) -> list[str]:
    """Of the words that carry meaning."""
    parts = (part for word in words for part in word.split("-") if part and part not in _FUNCTION_WORDS)
    return [stem(part)[:_STEM_LETTERS] if part.isalpha() else part for part in parts]


def topic_of(words: Iterable[str]) -> list[str]:
    """As `stems_of`, without the words that only frame a question."""
    return stems_of(word for word in words if stem(word) not in _FRAMING_STEMS)


@dataclass(frozen=True, slots=True)
class Site:
    """An answer in its passage."""

    answer: Stems
    context: Stems
    """The topic of the rest of its sentence."""
    governor: tuple[str, str] | None
    """The preposition that leads up to it, after the word before that, as in "based on"."""
    is_amount: bool
    is_reason: bool
    """Whether a word such as "because" or "to" comes just before it, or opens it."""
    nearby: Stems
    """Of `near`."""
    passage: Stems
    subject: Stems
    """Of the answer's sentence or, if that is a pronoun, of the paragraph's last sentence whose subject is not."""
    sentence: Span
    """The answer's, in the whole text."""
    near: Span
    """That sentence with the one before it."""

    @classmethod
    def of(cls, passage: Passage, turn: Turn, answer: Span) -> Self:
        """`answer` is the turn's place in the whole text."""
        text, shift = passage.passage, answer.start - turn.start
        so_far = passage.sentences[: turn.sentence + 1]
        start = so_far[-2:][0].start
        end = passage.sentences[sentence_at(passage.sentences, turn.end - 1)].end
        before, after = text[so_far[-1].start : turn.start][-_SENTENCE_REACH:], text[turn.end : end][:_SENTENCE_REACH]
        governs, words = _GOVERNS.search(before), words_of(turn.answer)
        return cls(
            answer=frozenset(stems_of(words)),
            context=frozenset(topic_of(words_of(f"{before} {after}"))),
            governor=(governs[1].lower(), governs[2]) if governs else None,
            is_amount=_is_amount(words),
            is_reason=not _REASON_CUES.isdisjoint([*words_of(before)[-_CUE_REACH:], *words[:1]]),
            nearby=frozenset(stems_of(words_of(text[start:end]))),
            passage=_stems_of_passage(text),
            subject=_subject(text, so_far),
            sentence=Span(so_far[-1].start + shift, end + shift),
            near=Span(start + shift, end + shift),
        )


def _is_amount(words: list[str]) -> bool:
    has_digit = any(map(str.isdigit, "".join(words)))
    return has_digit or not _AMOUNTS.isdisjoint(words) or not _AMOUNT_TAGS.isdisjoint(tag(words, frozenset()))


@lru_cache(maxsize=64)
def _stems_of_passage(text: str) -> Stems:
    return frozenset(stems_of(words_of(text)))


def _subject(text: str, sentences: Sequence[Span]) -> Stems:
    for span in reversed(sentences):
        sentence = span.of(text)[:_SENTENCE_REACH]
        tokens = [token.of(sentence) for token in tokenize(sentence)]
        found = _SUBJECT.match(tag(tokens, frozenset()))
        words = words_of(" ".join(tokens[found.start(1) : found.end(1)])) if found else []
        if lexicon.PRONOUN_OF.keys().isdisjoint(words):
            return frozenset(stems_of(words))
        if _PARAGRAPH_BREAK.search(text, max(span.start - 4, 0), span.start):
            break
    return frozenset()
