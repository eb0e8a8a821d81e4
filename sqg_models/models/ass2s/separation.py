"""Sentences with placeholders for their answer and their named entities."""

from collections.abc import Iterator
from dataclasses import dataclass

from sqg_models.inputs.syntax_features import ENTITIES
from sqg_models.inputs.words import Excerpt
from sqg_models.linguistics.syntax import Syntax

# An entity word's placeholder is the id of its tag, as in "B-PERSON". One more id stands for the whole answer.
PLAIN = ENTITIES.ids["O"]
ANSWER = len(ENTITIES)
PLACEHOLDERS = ANSWER + 1

# An entity's other words, such as "the" and "of", also have their ordinary uses in the question.
_NAMES_AND_NUMBERS = ("NNP", "NNPS", "CD")


@dataclass(frozen=True, slots=True)
class Separated:
    """`words` has one in the answer's place, and `placeholders` has an id for each."""

    words: list[str]
    placeholders: list[int]
    answer: list[str]


def separate(excerpt: Excerpt, syntax: Syntax) -> Separated:
    """The answer is cut out by position, so the same words elsewhere in the sentence stay."""
    (answer,) = excerpt.answers
    words, placeholders = list(excerpt.words), list(_placeholders(syntax))
    words[answer.start : answer.stop] = ["[answer]"]
    placeholders[answer.start : answer.stop] = [ANSWER]
    return Separated(words, placeholders, excerpt.words[answer.start : answer.stop])


def _placeholders(syntax: Syntax) -> Iterator[int]:
    previous = PLAIN
    for tag, part_of_speech in zip(syntax.entities, syntax.parts_of_speech, strict=True):
        own = tag.replace("I-", "B-", 1) if previous == PLAIN else tag
        previous = ENTITIES.ids.get(own, PLAIN) if part_of_speech in _NAMES_AND_NUMBERS else PLAIN
        yield previous
