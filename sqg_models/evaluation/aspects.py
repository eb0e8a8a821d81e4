"""Automatic measures of the aspects that human raters judge: pronouns, and repeated and generic questions."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from sqg_data.english import lexicon
from sqg_data.english.lexicon import PRONOUN_OF
from sqg_models.evaluation.joining import PredictedTurn

# A question of these words alone could be asked about any passage.
GENERIC_WORDS = frozenset().union(
    lexicon.QUESTION_WORDS,
    lexicon.AUXILIARIES,
    lexicon.PRONOUNS,
    lexicon.ARTICLES,
    lexicon.DEMONSTRATIVES,
    lexicon.PREPOSITIONS,
    lexicon.CONJUNCTIONS,
    lexicon.SOMEONE,
    lexicon.SOMETHING,
    lexicon.SOMEWHERE,
    lexicon.word_set("doing done happen happened happens else other next then there not many much kind one"),
    ("cannot", "ca", "wo"),  # the last two are what is left of "can't" and "won't"
)

_CLITIC = re.compile(r"\s?(?:n['’]t|['’](?:s|re|ve|ll|d|m))\b")
_WORD = re.compile(r"[^\W_]+")


@dataclass(frozen=True, slots=True)
class Share:
    """The percentage of the generated questions that have some property, and of the references."""

    generated: float
    reference: float


@dataclass(frozen=True, slots=True)
class PronounAccuracy:
    """Of the `turns` where both questions have a pronoun, the percentage where they agree; None if there are none."""

    score: float | None
    turns: int


def repeated(turns: Sequence[PredictedTurn]) -> Share:
    """Questions that have the words of an earlier one about the same passage."""

    def share(questions: Iterable[str]) -> float:
        distinct = {(turn.passage_id, _words(question)) for turn, question in zip(turns, questions, strict=True)}
        return 100 * (len(turns) - len(distinct)) / len(turns)

    return Share(share(turn.hypothesis for turn in turns), share(turn.reference for turn in turns))


def distinct(hypotheses: Sequence[str], references: Sequence[str]) -> Share:
    """Questions with different words, over all passages. A model that has collapsed to a few scores low."""
    return Share(*(100 * len(set(map(_words, side))) / len(side) for side in (hypotheses, references)))


def generic(turns: Sequence[PredictedTurn]) -> Share:
    return _share(turns, lambda question: GENERIC_WORDS.issuperset(_words(question)))


def with_pronoun(turns: Sequence[PredictedTurn]) -> Share:
    return _share(turns, lambda question: bool(_pronouns(question)))


def opening_with_pronoun(turns: Sequence[PredictedTurn]) -> Share:
    return with_pronoun(list({turn.passage_id: turn for turn in reversed(turns)}.values()))


def pronoun_accuracy(turns: Sequence[PredictedTurn]) -> PronounAccuracy:
    """A question agrees if the reference has each of its pronouns, in whatever case: "his" agrees with "he"."""
    pairs = ((_pronouns(turn.hypothesis), _pronouns(turn.reference)) for turn in turns)
    agree = [ours <= theirs for ours, theirs in pairs if ours and theirs]
    return PronounAccuracy(100 * sum(agree) / len(agree) if agree else None, len(agree))


def _share(turns: Sequence[PredictedTurn], holds: Callable[[str], bool]) -> Share:
    return Share(
        100 * sum(holds(turn.hypothesis) for turn in turns) / len(turns),
        100 * sum(holds(turn.reference) for turn in turns) / len(turns),
    )


def _pronouns(question: str) -> set[str]:
    return {PRONOUN_OF[word] for word in _words(question) if word in PRONOUN_OF}


def _words(question: str) -> tuple[str, ...]:
    """Runs of letters and digits, in lower case. "n't" is read as "not", and the other clitics are dropped."""
    return tuple(_WORD.findall(_CLITIC.sub(lambda clitic: " not" * clitic[0].endswith("t"), question.lower())))
