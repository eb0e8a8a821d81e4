"""Mention detection: the names and noun phrases that a pronoun could refer to, from spaCy's parse."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sqg_data.records import Span
from sqg_data.text import tokenize
from sqg_models.linguistics.syntax import Syntax, parse

MAX_MENTION_WORDS = 6

_MODIFIERS = ("compound", "nmod", "amod")
_NOT_THINGS = ("DATE", "TIME", "PERCENT", "QUANTITY")


class Mention(NamedTuple):
    span: Span
    head: str
    """Its noun, or its whole name."""
    role: str
    """The head's dependency label."""
    is_name: bool
    is_plural: bool


def find_mentions(texts: Sequence[str], spacy_model: str) -> list[list[Mention]]:
    """Each text's mentions, possessors included, in the order in which they end."""
    return [list(_mentions(text, syntax)) for text, syntax in zip(texts, parse(texts, spacy_model), strict=True)]


def _mentions(text: str, syntax: Syntax) -> Iterator[Mention]:
    tokens = tokenize(text)
    found: dict[int, Mention] = {}
    for noun, (tag, role) in enumerate(zip(syntax.parts_of_speech, syntax.relations, strict=True)):
        is_word = text[tokens[noun].start].isalpha()
        if not (is_word and tag.startswith("NN")) or role in _MODIFIERS or syntax.entities[noun].endswith(_NOT_THINGS):
            continue
        is_name = tag.startswith("NNP")
        span = Span(tokens[_first_word(syntax, noun, is_name)].start, tokens[noun].end)
        found[noun] = this = Mention(span, (span if is_name else tokens[noun]).of(text), role, is_name, tag[-1] == "S")
        yield this

        partner = syntax.heads[noun]
        if role == "conj" and partner in found and noun - partner < MAX_MENTION_WORDS:
            first = found[partner]  # "Tom and Ann" is a third mention, besides Tom and Ann
            both = Span(first.span.start, span.end)
            yield Mention(both, f"{first.head} and {this.head}", first.role, first.is_name and is_name, True)


def _first_word(syntax: Syntax, noun: int, is_name: bool) -> int:
    """Where a mention begins: a name extends left over proper nouns, and another noun over its dependents."""
    first = noun
    while first > max(noun - MAX_MENTION_WORDS + 1, 0):
        tag = syntax.parts_of_speech[first - 1]
        depends = first <= syntax.heads[first - 1] <= noun or tag == "POS"
        if not (depends and (tag.startswith("NNP") if is_name else tag[0].isalpha())):
            break
        first -= 1
    return first
