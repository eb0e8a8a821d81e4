"""Whether a question's pronoun has anything to refer to, judged by names alone, so that it needs no parser."""

import re
from collections.abc import Iterator, Sequence

from sqg_data.english import lexicon
from sqg_data.records import Passage
from sqg_models.models.pretrained.prompts import PromptSettings, window

_PERSONAL = frozenset(word for word, pronoun in lexicon.PRONOUN_OF.items() if pronoun in ("he", "she"))
_NO_NAME = frozenset().union(
    lexicon.QUESTION_WORDS,
    lexicon.AUXILIARIES,
    lexicon.PRONOUNS,
    lexicon.POSSESSIVES,
    lexicon.ARTICLES,
    lexicon.DEMONSTRATIVES,
    lexicon.PREPOSITIONS,
    lexicon.CONJUNCTIONS,
)
_WORD = re.compile(r"[^\W\d_]{2,}")


def has_pronoun(question: str) -> bool:
    """Whether it has a pronoun of the third person."""
    return any(word in lexicon.PRONOUN_OF for word in _WORD.findall(question.lower()))


def dangling_pronouns(passage: Passage, questions: Sequence[str], settings: PromptSettings) -> Iterator[int]:
    """The indices of the questions that say "he" or "she" of somebody whom the conversation has not just named.

    That somebody is taken to be named in the text before the answer. The conversation has just named them if the
    latest question to hold a name, or an answer since, holds one of those. `questions` is read as the turns go by,
    so a caller may replace a question as soon as its index is yielded.
    """
    common_words = _NO_NAME | {word for word in _WORD.findall(passage.passage) if word.islower()}

    def names(text: str) -> set[str]:
        return {word for word in _WORD.findall(text) if word[0].isupper() and word.lower() not in common_words}

    in_focus: set[str] = set()
    for index, turn in enumerate(passage.turns):
        if _PERSONAL.intersection(_WORD.findall(questions[index].lower())) and not names(questions[index]):
            candidates = names(window(passage, turn, settings)[0])
            if candidates and not candidates & in_focus:
                yield index
        in_focus = (names(questions[index]) or in_focus) | names(turn.answer)
