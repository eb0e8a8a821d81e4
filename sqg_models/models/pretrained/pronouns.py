"""Whether a question's pronoun has anything to refer to, judged by names alone, so that it needs no parser."""

import re
from collections.abc import Iterator, Sequence

from sqg_data.english import lexicon
from sqg_data.records import Passage
from sqg_models.models.pretrained.prompts import window
from sqg_models.models.pretrained.settings import PretrainedSettings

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


def dangling_pronouns(passage: Passage, questions: Sequence[str], settings: PretrainedSettings) -> Iterator[int]:
    """The indices of the questions that have a pronoun but no name, where the pronoun has nothing to refer to.

    In an opening or a stand-alone question, no pronoun has. Later, "he" or "she" is taken to be somebody named in the
    text before the answer, who must also be named in the latest question to hold a name, or in an answer since.
    `questions` is read as the turns go by, so a caller may replace a question as soon as its index is yielded.
    """
    common_words = _NO_NAME | {word for word in _WORD.findall(passage.passage) if word.islower()}

    def names(text: str) -> set[str]:
        return {word for word in _WORD.findall(text) if word[0].isupper() and word.lower() not in common_words}

    in_focus: set[str] = set()
    for index, turn in enumerate(passage.turns):
        pronouns = {lexicon.PRONOUN_OF.get(word) for word in _WORD.findall(questions[index].lower())} - {None}
        if pronouns and not names(questions[index]):
            if index == 0 or settings.asks_alone(passage):
                yield index
            elif settings.ground_pronouns == "all" and pronouns & {"he", "she"}:
                candidates = names(window(passage, turn, settings)[0])
                if candidates and not candidates & in_focus:
                    yield index
        in_focus = (names(questions[index]) or in_focus) | names(turn.answer)
