"""A passage's words, and the runs of them that could be an answer. Rules bar only what is surely no whole phrase."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from sqg_data.english import lexicon
from sqg_data.records import Span
from sqg_data.text import split_sentences, tokenize
from sqg_models.asking.candidates import CONTENT_TAGS, VAGUE_WORDS
from sqg_models.asking.pos_tagging import Tag, tag
from sqg_models.asking.topics import is_balanced

MAX_PHRASE_WORDS = 12
MAX_PHRASE_CHARACTERS = 100
MAX_SENTENCE_WORDS = 100  # a longer one is read in parts

_NO_FIRST = {Tag.MARK, Tag.COMMA, Tag.TITLE_STOP, Tag.POSSESSIVE, Tag.AND, Tag.OF, Tag.BE, Tag.AUXILIARY, Tag.AGO}
_LAST = CONTENT_TAGS | {Tag.AGO, Tag.PARTICLE, Tag.OTHER, Tag.PRONOUN}
_NO_LAST_WORDS = lexicon.STOP_WORDS - {"it", "him", "her", "them"} | lexicon.QUESTION_WORDS
# Letters joined by a mark are one word to a reader, as in "Cargo.toml" or "TCP/IP". A dash parts words.
_JOINED_BEFORE = re.compile(r"(?:\w[^\w\s—(\[]{0,3}|[/\\~@#.-])(?<!--)\Z")
_JOINED_AFTER = re.compile(r"(?!['’]s\b|--)(?:[^\w\s—(\[]{0,3}\w|[+/\\-])")
_BREAK = re.compile(r"[;:!?]\s|[—•]|--|\s[-–]\s")


@dataclass(frozen=True, slots=True)
class Words:
    """A passage as tokens. `sentences` and `phrases` are ranges of their indices."""

    spans: list[Span]
    texts: list[str]
    tags: str
    sentences: list[range]
    phrases: list[range]


def find_words(passage: str) -> Words:
    spans: list[Span] = []
    sentences: list[range] = []
    for sentence in split_sentences(passage):
        first, shift = len(spans), sentence.start
        spans += (Span(token.start + shift, token.end + shift) for token in tokenize(sentence.of(passage)))
        starts = range(first, len(spans), MAX_SENTENCE_WORDS)
        sentences += (range(start, min(start + MAX_SENTENCE_WORDS, len(spans))) for start in starts)
    texts = [span.of(passage) for span in spans]
    vocabulary = set(texts)
    tags = "".join(tag(texts[sentence.start : sentence.stop], vocabulary) for sentence in sentences)
    words = Words(spans, texts, tags, sentences, [])
    words.phrases.extend(phrase for sentence in sentences for phrase in _phrases(passage, words, sentence))
    return words


def _phrases(passage: str, words: Words, sentence: range) -> Iterator[range]:
    can_end = {index for index in sentence if _can_end(passage, words, index, sentence)}
    for first in (index for index in sentence if _can_start(passage, words, index, sentence)):
        has_content = False
        for last in range(first, min(first + MAX_PHRASE_WORDS, sentence.stop)):
            phrase = passage[words.spans[first].start : words.spans[last].end]
            if len(phrase) > MAX_PHRASE_CHARACTERS or _BREAK.search(phrase):
                break
            has_content |= words.tags[last] in CONTENT_TAGS and words.texts[last].lower() not in VAGUE_WORDS
            if has_content and last in can_end and is_balanced(phrase):
                yield range(first, last + 1)


def _can_start(passage: str, words: Words, index: int, sentence: range) -> bool:
    start = words.spans[index].start
    # A sentence's first word may only seem to be a name.
    splits_name = index > sentence.start + 1 and words.tags[index - 1 : index + 1] == Tag.NAME * 2
    is_joined = _JOINED_BEFORE.search(passage, max(start - 4, 0), start)
    return words.tags[index] not in _NO_FIRST and not splits_name and not is_joined


def _can_end(passage: str, words: Words, index: int, sentence: range) -> bool:
    word = words.texts[index]
    following = words.tags[index + 1] if index + 1 in sentence else Tag.MARK
    splits_name = words.tags[index] == Tag.NAME and following in (Tag.NAME, Tag.TITLE_STOP)
    is_last = word == ")" or (words.tags[index] in _LAST and word not in _NO_LAST_WORDS)
    return is_last and not splits_name and not _JOINED_AFTER.match(passage, words.spans[index].end)
