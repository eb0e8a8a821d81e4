"""What the pronoun classifier learns from: the pronouns of questions, and the far commoner ones of running text."""

import json
import random
from collections.abc import Iterable, Iterator
from enum import IntEnum
from pathlib import Path
from typing import NamedTuple

from sqg_data import Passage
from sqg_data.io.files import open_text
from sqg_data.text import tokenize
from sqg_models.inputs.words import fold, question_words
from sqg_models.linguistics.masked_lm import PRONOUNS
from sqg_models.models.dual_graph.pronouns.gaps import PLACEHOLDER, Exchange, Gap, Text, coarsen, gaps_of, sentences_of

CLOZE_REACH = 4  # words on each side
CLOZE_SENTENCES = 6
# With the other pronouns in sight, a cloze teaches little about names and nouns.
SHARE_OF_OTHERS_HIDDEN = 0.7


class Style(IntEnum):
    COQA = 0
    OTHER_QUESTIONS = 1
    REWRITE = 2
    CLOZE = 3


class Example(NamedTuple):
    gap: Gap
    pronoun: int
    style: Style


def from_questions(passages: Iterable[Passage], style: Style) -> Iterator[Example]:
    for passage in passages:
        questions = [question_words(turn.question) for turn in passage.turns]
        if pronouns := [PRONOUNS.index(word) for words in questions for word in words if word in PRONOUNS]:
            for gap, pronoun in zip(gaps_of(passage, list(map(coarsen, questions))), pronouns, strict=True):
                yield Example(gap, pronoun, style)


def from_rewrites(file: Path) -> Iterator[Example]:
    """CANARD's self-contained rewrite of a question names what its pronouns stand for, so it serves as the passage."""
    with open_text(file) as lines:
        for record in map(json.loads, lines):
            question, rewrite = question_words(record["question"]), record["rewrite"]
            if pronouns := [PRONOUNS.index(word) for word in question if word in PRONOUNS]:
                forms = [token.of(rewrite) for token in tokenize(rewrite)]
                text = Text([[PLACEHOLDER if fold(form) in PRONOUNS else form for form in forms]])
                gaps = text.gaps([Exchange(coarsen(question), range(len(forms), len(forms)))])
                yield from (Example(gap, pronoun, Style.REWRITE) for gap, pronoun in zip(gaps, pronouns, strict=True))


def from_running_text(passages: Iterable[Passage]) -> Iterator[Example]:
    """The words around each pronoun serve as the question, and the text before it as the passage."""
    for passage in passages:
        draw, sentences = random.Random(passage.id), sentences_of(passage)
        for number, sentence in enumerate(sentences):
            words = list(map(fold, sentence))
            for at in (at for at, word in enumerate(words) if word in PRONOUNS and (number or at)):
                before = [*sentences[max(number - CLOZE_SENTENCES, 0) : number], sentence[:at]]
                if draw.random() < SHARE_OF_OTHERS_HIDDEN:
                    before = [[PLACEHOLDER if fold(form) in PRONOUNS else form for form in each] for each in before]
                text, first = Text(before), max(at - CLOZE_REACH, 0)
                question = coarsen(words[first : at + CLOZE_REACH + 1])
                gaps = list(text.gaps([Exchange(question, range(len(text.words), len(text.words)))]))
                yield Example(gaps[question[: at - first].count(PLACEHOLDER)], PRONOUNS.index(words[at]), Style.CLOZE)
