"""Answer candidates: the phrases of a passage that would make good answers, each with a score."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from sqg_data.english.lexicon import word_set
from sqg_data.records import Span
from sqg_data.text import split_sentences, tokenize
from sqg_models.asking.pos_tagging import Tag, tag

MAX_CHARACTERS = 80
_WEIGHT_IF_MENTIONED = 0.35  # people ask about a thing where it first appears
_WEIGHT_IF_UNFINISHED = 0.3


def _any(*tags: Tag) -> str:
    return f"[{''.join(tags)}]"


_NOUN = _any(Tag.WORD, Tag.NAME, Tag.TIME)
_INSIDE = _any(Tag.WORD, Tag.NAME, Tag.TIME, Tag.NUMBER, Tag.YEAR, Tag.CALENDAR, Tag.POSSESSIVE, Tag.TITLE_STOP)
_STARTS = f"(?<!{_INSIDE})(?<!{_any(Tag.DETERMINER, Tag.CURRENCY, Tag.ROUGHLY)})"
_ENDS = f"(?!{_INSIDE}|{Tag.OF})"

_PLAIN_NAME = f"{Tag.NAME}(?:{Tag.TITLE_STOP}?{Tag.NAME})*"
_NAME = f"{_PLAIN_NAME}(?:{Tag.OF}{Tag.DETERMINER}?{_PLAIN_NAME}|{_any(Tag.NUMBER, Tag.YEAR)})?"
_PLAIN_THING = f"{Tag.DETERMINER}?{_INSIDE}{{0,4}}{_NOUN}"
_THING = f"{_PLAIN_THING}(?:{Tag.OF}{_PLAIN_THING})?"
_THINGS = f"{_THING}(?:(?:{Tag.COMMA}{_THING}){{0,3}}{Tag.COMMA}?{Tag.AND}{_THING})"
_NOT_SUBJECT = f"(?!{_any(Tag.VERB, Tag.BE, Tag.AUXILIARY, Tag.ING)})"
_AMOUNT = f"{Tag.ROUGHLY}*{Tag.CURRENCY}?{Tag.NUMBER}+(?:{Tag.TO}{Tag.NUMBER}+)?"
_DAY = f"{Tag.NUMBER}?{Tag.CALENDAR}+{Tag.NUMBER}?(?:{Tag.COMMA}?{Tag.YEAR})?{Tag.TIME}?"
_PREPOSITION = _any(Tag.PLACE_PREPOSITION, Tag.PREPOSITION, Tag.TO)
_ACTION = f"{Tag.VERB}{Tag.PARTICLE}?{_PREPOSITION}?{_THING}{_ENDS}"
_CLAUSE_END = _any(Tag.COMMA, Tag.MARK)

# A kind of answer: its weight, and its pattern of tags. The answer is the group, and the rest is context.
# The weights roughly follow how often CoQA's crowd workers chose such a phrase.
_KINDS = {
    "date": (1.0, f"{_STARTS}({Tag.PLACE_PREPOSITION}?(?:{_DAY}|{Tag.YEAR}))(?!{_INSIDE})"),
    "amount": (1.0, f"{_STARTS}({_AMOUNT}(?:{Tag.WORD}{{0,2}}{_NOUN}{Tag.WORD}?{Tag.AGO}?)?)(?!{_INSIDE})"),
    "name": (0.95, f"(?<!{_any(Tag.NAME, Tag.TITLE_STOP, Tag.POSSESSIVE)})({Tag.DETERMINER}?{_NAME}){_ENDS}"),
    "reason": (0.9, f"({Tag.BECAUSE}[^{Tag.COMMA}{Tag.MARK}]{{2,10}})(?={_CLAUSE_END}|$)"),
    "list": (0.8, f"(?<={_any(Tag.VERB, Tag.BE, Tag.PREPOSITION)})({_THINGS}){_ENDS}{_NOT_SUBJECT}"),
    "place or time": (0.65, f"({Tag.PLACE_PREPOSITION}(?={_any(Tag.DETERMINER, Tag.NAME)}){_THING}){_ENDS}"),
    "object": (0.6, f"(?<={_any(Tag.VERB, Tag.ING, Tag.BE, Tag.AUXILIARY)}){Tag.PARTICLE}?({_THING}){_ENDS}"),
    "purpose": (0.6, f"(?<={_NOUN})({Tag.TO}{_ACTION})"),
    "action": (0.55, f"(?<={_any(Tag.PRONOUN, Tag.NAME, Tag.TO, Tag.AND)})({_ACTION})"),
    "thing": (0.3, f"{_STARTS}({_THING}){_ENDS}"),
    "words": (0.01, f"({_NOUN}{{1,3}})"),  # for text that is not in sentences
}
_PATTERNS = [(weight, re.compile(pattern)) for weight, pattern in _KINDS.values()]
CONTENT_TAGS = {Tag.NAME, Tag.WORD, Tag.TIME, Tag.CALENDAR, Tag.YEAR, Tag.NUMBER, Tag.VERB, Tag.ING}
# A phrase made of these alone, such as "a long time" or "in fact", tells nothing.
VAGUE_WORDS = word_set("""
    thing things way ways time times lot lots bit kind sort part fact course case order addition example end moment
    while day one first last next other same own few little long good great sure able rest whole front top side
    hand beginning cnn st sir mr mrs people man
""")
_ADJECTIVES = word_set("""
    big small little large long short tall high low old young new good bad great best dark bright sharp soft hard warm
    cold hot deep wide thin thick heavy strong tiny huge pretty black white red green blue brown grey gray certain own
""")
_ADJECTIVE_ENDINGS = ("ous", "ful", "less", "ive", "ical", "ional", "ial", "ic", "ible", "iest")


@dataclass(frozen=True, slots=True)
class Candidate:
    span: Span
    score: float
    content: tuple[str, ...]
    """Its words that carry meaning, in lower case."""


def find_candidates(text: str, chunk: Span) -> Iterator[Candidate]:
    """The candidates in one chunk of `text`. They may overlap."""
    passage = chunk.of(text)
    sentences = [_tokens(passage, sentence, chunk.start) for sentence in split_sentences(passage)]
    passage_words = {token.of(text) for tokens in sentences for token in tokens}
    mentioned: set[str] = set()
    for tokens in sentences:
        words = [token.of(text) for token in tokens]
        tags = tag(words, passage_words)
        weight_of_sentence = _weight_of_sentence(words)
        for weight, phrase in _phrases(tags):
            span = Span(tokens[phrase.start].start, tokens[phrase.stop - 1].end)
            content = tuple(words[index].lower() for index in phrase if tags[index] in CONTENT_TAGS)
            if VAGUE_WORDS.issuperset(content) or "chapter" in content or span.end - span.start > MAX_CHARACTERS:
                continue
            novelty = sum(word not in mentioned for word in content) / len(content)
            freshness = _WEIGHT_IF_MENTIONED + (1 - _WEIGHT_IF_MENTIONED) * novelty
            confidence = _confidence_in_word(tags, phrase.start) if len(phrase) == 1 else 1.0
            if _seems_unfinished(words, tags, phrase.stop - 1):
                confidence *= _WEIGHT_IF_UNFINISHED
            yield Candidate(span, weight * weight_of_sentence * freshness * confidence, content)
        mentioned.update(map(str.lower, words))


def _tokens(passage: str, sentence: Span, shift: int) -> list[Span]:
    shift += sentence.start
    return [Span(token.start + shift, token.end + shift) for token in tokenize(sentence.of(passage))]


def _phrases(tags: str) -> Iterator[tuple[float, range]]:
    for weight, pattern in _PATTERNS:
        for match in pattern.finditer(tags):
            yield weight, range(*match.span(1))


def _weight_of_sentence(words: Sequence[str]) -> float:
    """Headings and questions state no facts."""
    is_heading = not any(word.islower() for word in words)
    return 0.1 if is_heading or "?" in words else 1.0


def _confidence_in_word(tags: str, index: int) -> float:
    """Tags are least reliable for a single word, and most of all a sentence's first, which is always capitalised."""
    opens = not index or tags[index - 1] == Tag.MARK
    if opens and not tags.startswith((Tag.VERB, Tag.BE, Tag.AUXILIARY, Tag.AND), index + 1):
        return 0.2
    return 0.6 if tags[index] in (Tag.WORD, Tag.TIME, Tag.NUMBER) else 1.0


def _seems_unfinished(words: Sequence[str], tags: str, last: int) -> bool:
    """Whether a phrase seems to stop short of its noun, as in "a long[, white dress]" or "the old [fishing boat]"."""
    if tags[last] != Tag.WORD or last + 2 >= len(tags):
        return False
    is_adjective = words[last] in _ADJECTIVES or words[last].endswith(_ADJECTIVE_ENDINGS)
    return is_adjective or tags[last + 1] == Tag.ING or words[last + 1] in ("-", "/")
