"""The constant-question baseline (`floor` in results): one question for every turn, chosen on the training split."""

import random
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from sqg_models.evaluation.constant_search import ConstantSearch
from sqg_models.metrics.meteor import meteor
from sqg_models.metrics.quick_scores import score_lines
from sqg_models.metrics.tokens import scoring_line

# Enough to rank strings of frequent words, and a bound on the time for a corpus of any size.
_SEARCH_QUESTIONS = 10_000
_METEOR_QUESTIONS = 1_000


@dataclass(frozen=True, slots=True)
class ConstantQuestion:
    """The `question` that scored best on the training split, and its `score` on the evaluated one."""

    question: str
    score: float


class ConstantBaseline:
    """The best constants for `training_questions`, scored against `references`, which are tokenised lines."""

    def __init__(self, training_questions: Sequence[str], references: Sequence[str]) -> None:
        training = [scoring_line(question) for question in _sample(training_questions, _SEARCH_QUESTIONS)]
        search = ConstantSearch(training)
        # Tokenised again, a constant scores just what a file of predictions holding it would.
        self._best = {name: scoring_line(line) for name, line in search.best_by_score().items()}
        longer = map(scoring_line, search.lengthened(self._best["bleu_2"]))
        self._meteor_candidates = list(dict.fromkeys([*self._best.values(), *longer]))
        self._meteor_training = _sample(training, _METEOR_QUESTIONS)
        self._references = references

    def overlap_constants(self) -> dict[str, ConstantQuestion]:
        """The baseline for BLEU-1 to BLEU-4 and ROUGE-L."""
        return {
            name: ConstantQuestion(line, score_lines([line] * len(self._references), self._references)[name])
            for name, line in self._best.items()
        }

    def meteor_pairs(self) -> list[tuple[str, str]]:
        """Every candidate against training and evaluated questions, to join the caller's one run of Java."""
        questions = [*self._meteor_training, *self._references]
        return [(candidate, question) for candidate in self._meteor_candidates for question in questions]

    def meteor_constant(self, counts: NDArray[np.float64]) -> ConstantQuestion:
        """The baseline for METEOR, given the `meteor_counts` of `meteor_pairs`."""
        by_candidate = counts.reshape(len(self._meteor_candidates), -1, counts.shape[-1])
        training, evaluated = np.split(by_candidate, [len(self._meteor_training)], axis=1)
        best = meteor(training.sum(axis=1)).argmax()
        return ConstantQuestion(self._meteor_candidates[best], float(meteor(evaluated[best].sum(axis=0))))


def _sample(questions: Sequence[str], limit: int) -> list[str]:
    """At most `limit` questions: the same ones on every run, whatever their order."""
    return random.Random(0).sample(sorted(questions), min(limit, len(questions)))
