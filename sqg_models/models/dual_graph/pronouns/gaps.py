"""What the pronoun classifier reads for a placeholder: the words that it could stand for, each with its traits."""

import math
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from enum import IntEnum
from functools import cache
from itertools import accumulate, chain
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sqg_data.english.lexicon import PRONOUN_OF
from sqg_data.records import Passage
from sqg_data.text import tokenize
from sqg_models.inputs.words import Questions, fold
from sqg_models.linguistics.masked_lm import PRONOUNS

PLACEHOLDER = "[p]"
KINDS = ("he", "she", "it", "they")
"""A pronoun's kind is its gender and number, named by its subject form."""

WORDS_BEFORE, WORDS_AFTER = 60, 25  # the answer's first word
EARLIER_TURNS = 2
MAX_QUESTION_WORDS, MAX_ANSWER_WORDS = 14, 8
NEIGHBOURS = (-2, -1, 1, 2)
_OPENING_WORDS = 15  # where a passage tends to name its subject
_FOLLOWING_WORDS = 24


class Place(IntEnum):
    """Where a word stands. The earlier turns' questions and answers take the numbers from HISTORY on."""

    EARLIER_SENTENCE = 0
    PREVIOUS_SENTENCE = 1
    BEFORE_ANSWER = 2
    ANSWER = 3
    AFTER_ANSWER = 4
    LATER_SENTENCE = 5
    HISTORY = 6


PLACES = Place.HISTORY + 2 * EARLIER_TURNS
WORD_TRAITS = 2 * len(KINDS) + 3
"""How many of a word's traits, the first, are the same wherever it stands."""
TRAITS = WORD_TRAITS + 6 + 2 * EARLIER_TURNS


class Exchange(NamedTuple):
    question: Sequence[str]
    """With placeholders."""
    answer: range
    """Positions in the passage's words."""


class Gap(NamedTuple):
    """A placeholder, and the S words of the passage and of the earlier turns that it could stand for."""

    words: list[str]
    places: NDArray[np.int8]  # (S,)
    traits: NDArray[np.float16]  # (S, TRAITS)
    neighbours: list[str]
    """The question's words at `NEIGHBOURS`, with "" beyond its ends."""
    question: Sequence[str]
    kind_shares: list[float]
    """Of the passage's own pronouns."""


def coarsen(words: Sequence[str]) -> list[str]:
    return [PLACEHOLDER if word in PRONOUNS else word for word in words]


def gaps_of(passage: Passage, coarse: Questions) -> Iterator[Gap]:
    """One for each placeholder, in order."""
    tokens = _tokens_by_sentence(passage)
    starts = [start for sentence in tokens for start, _ in sentence]
    exchanges = [
        Exchange(question, range(max(bisect_right(starts, turn.start) - 1, 0), bisect_right(starts, turn.end - 1)))
        for turn, question in zip(passage.turns, coarse, strict=True)
    ]
    return Text(_forms(passage, tokens)).gaps(exchanges)


def sentences_of(passage: Passage) -> list[list[str]]:
    """Each sentence's words, as written."""
    return _forms(passage, _tokens_by_sentence(passage))


def _tokens_by_sentence(passage: Passage) -> list[list[tuple[int, int]]]:
    """Where each starts and ends in the whole passage."""
    return [
        [(each.start + token.start, each.start + token.end) for token in tokenize(each.of(passage.passage))]
        for each in passage.sentences
    ]


def _forms(passage: Passage, tokens: Sequence[Sequence[tuple[int, int]]]) -> list[list[str]]:
    return [[passage.passage[start:end] for start, end in sentence] for sentence in tokens]


class Text:
    """A passage's words, and what the whole passage tells about each."""

    def __init__(self, sentences: Sequence[Sequence[str]]) -> None:
        forms = [form for sentence in sentences for form in sentence]
        self.words = list(map(fold, forms))
        self._sentence_starts = np.array([0, *accumulate(map(len, sentences[:-1]))])
        self._names = {fold(form) for form in forms if form[0].isupper()} - set(forms)
        self._counts, self._opening = Counter(self.words), set(self.words[:_OPENING_WORDS])
        self._followers = self._following_pronouns()
        self._traits_of = cache(self._word_traits)

    def gaps(self, exchanges: Sequence[Exchange]) -> Iterator[Gap]:
        kinds = Counter(PRONOUN_OF[word] for word in self.words if word in PRONOUN_OF)
        shares = [kinds[kind] / (kinds.total() + 1) for kind in KINDS]
        for turn, (question, _) in enumerate(exchanges):
            if PLACEHOLDER in question:
                candidates = self._candidates(exchanges[turn], exchanges[max(turn - EARLIER_TURNS, 0) : turn][::-1])
                by_position = dict(enumerate(question))
                for position in (position for position, word in enumerate(question) if word == PLACEHOLDER):
                    around = [by_position.get(position + step, "") for step in NEIGHBOURS]
                    yield Gap(*candidates, around, question[:MAX_QUESTION_WORDS], shares)

    def _candidates(
        self, exchange: Exchange, earlier: Sequence[Exchange]
    ) -> tuple[list[str], NDArray[np.int8], NDArray[np.float16]]:
        """earlier: the latest first."""
        answer = exchange.answer
        history: list[Sequence[str]] = [() for _ in range(2 * EARLIER_TURNS)]
        for back, (question, span) in enumerate(earlier):
            history[2 * back] = question[:MAX_QUESTION_WORDS]
            history[2 * back + 1] = self.words[span.start : span.stop][:MAX_ANSWER_WORDS]

        near = np.arange(max(answer.start - WORDS_BEFORE, 0), min(answer.start + WORDS_AFTER, len(self.words)))
        sentences = self._sentence_of(near)
        words = [*(self.words[at] for at in near.tolist()), *chain(*history)]
        lengths = list(map(len, history))
        history_places = np.repeat(np.arange(Place.HISTORY, PLACES), lengths)
        places = np.concatenate([self._places(near, sentences, answer), history_places])
        # In its sentence, question or answer.
        positions = np.concatenate([near - self._sentence_starts[sentences], *map(np.arange, lengths)])

        distances, was_asked = np.full(len(words), np.inf), np.zeros(len(words))
        distances[: len(near)] = abs(near - answer.start)
        if earlier:
            was_asked[: len(near)] = sentences == self._sentence_of(earlier[0].answer.start)
        traits = [
            np.reshape([self._traits_of(word) for word in words], (-1, WORD_TRAITS)),
            np.exp(-distances / 4),
            np.exp(-distances / 20),
            positions == 0,
            np.exp(-positions / 3),
            was_asked,
            *([word in said for word in words] for said in map(set, (exchange.question, *history))),
        ]
        return words, places.astype(np.int8), np.column_stack(traits).astype(np.float16)

    def _word_traits(self, word: str) -> NDArray[np.float64]:
        followers = self._followers.get(word, {})
        total = sum(followers.values()) + 0.5  # so that one distant pronoun is weak evidence
        traits = [
            *(PRONOUN_OF.get(word) == kind for kind in KINDS),
            *(followers.get(kind, 0) / total for kind in KINDS),
            word in self._names,
            word in self._opening,
            math.log1p(self._counts[word]),
        ]
        return np.array(traits)

    def _following_pronouns(self) -> dict[str, dict[str, float]]:
        """For each name, the kinds of the first pronoun after it, weighted by nearness: a guess at its own kind."""
        followers: defaultdict[str, defaultdict[str, float]] = defaultdict(lambda: defaultdict(float))
        kind, distance = None, 0
        for word in reversed(self.words):
            if kind and word in self._names and distance < _FOLLOWING_WORDS:
                followers[word][kind] += 0.93**distance
            kind, distance = (PRONOUN_OF[word], 0) if word in PRONOUN_OF else (kind, distance + 1)
        return dict(followers)

    def _sentence_of(self, at: ArrayLike) -> NDArray[np.intp]:
        return np.asarray(self._sentence_starts.searchsorted(at, "right") - 1)

    def _places(self, near: NDArray[np.intp], sentences: NDArray[np.intp], answer: range) -> NDArray[np.intp]:
        sentences_on = sentences - self._sentence_of(answer.start)
        places = np.where(near < answer.start, Place.BEFORE_ANSWER, Place.AFTER_ANSWER)
        places[sentences_on < -1] = Place.EARLIER_SENTENCE
        places[sentences_on == -1] = Place.PREVIOUS_SENTENCE
        places[sentences_on > 0] = Place.LATER_SENTENCE
        places[(answer.start <= near) & (near < answer.stop)] = Place.ANSWER
        return places
