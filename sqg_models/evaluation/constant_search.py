"""The search for the constant-question baseline: the string that scores best when it is asked on every turn."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import LCSseq
from rapidfuzz.process import cdist

from sqg_models.metrics.bleu import BLEU_NAMES, ORDERS, bleu, ngrams, proposed_ngrams
from sqg_models.metrics.rouge import f_measure

Tokens = tuple[str, ...]
Objective = Callable[[Sequence[Tokens]], NDArray[np.float64]]

_FREQUENT_QUESTIONS = 200
_STARTS = 3
_PHRASES_OF_ORDER = {1: 30, 2: 15, 3: 10, 4: 10}
_MAX_TOKENS = 24
_RECALL_LENGTHS = (12, 18, _MAX_TOKENS)


class ConstantSearch:
    """Hill climbing from frequent questions, by deleting, inserting and substituting frequent words and phrases."""

    def __init__(self, lines: Sequence[str]) -> None:
        questions = Counter(tuple(line.split()) for line in sorted(lines))  # sorted, so ties ignore the input's order
        self._bleu = _ConstantBleu(questions)
        self._frequent = [question[:_MAX_TOKENS] for question, _ in questions.most_common(_FREQUENT_QUESTIONS)]
        self._phrases = [phrase for order, n in _PHRASES_OF_ORDER.items() for phrase in self._bleu.commonest(order, n)]
        self._rouge = _ConstantRouge(questions, {word for text in self._frequent + self._phrases for word in text})

    def best_by_score(self) -> dict[str, str]:
        """The best line found for each of BLEU-1 to BLEU-4 and ROUGE-L."""
        objectives = {name: self._bleu.objective(order) for order, name in zip(ORDERS, BLEU_NAMES, strict=True)}
        objectives["rouge_l"] = self._rouge.scores
        return {name: " ".join(self._maximise(objective)) for name, objective in objectives.items()}

    def lengthened(self, line: str) -> list[str]:
        """Longer versions of `line` that cover more of the questions' words, for a metric that favours recall."""
        tokens = tuple(line.split())
        words = [word for word in self._phrases if len(word) == 1 and word[0] not in tokens]
        versions = []
        for word in words[: max(_RECALL_LENGTHS[-1] - len(tokens), 0)]:
            placements = [tokens[:at] + word + tokens[at:] for at in range(len(tokens) + 1)]
            tokens = placements[self._bleu.objective(2)(placements).argmax()]
            if len(tokens) in _RECALL_LENGTHS:
                versions.append(" ".join(tokens))
        return versions

    def _maximise(self, objective: Objective) -> Tokens:
        starts = np.argsort(-objective(self._frequent), kind="stable")[:_STARTS]
        visited: set[Tokens] = set()
        optima = [self._climb(self._frequent[start], objective, visited) for start in starts]
        return optima[objective(optima).argmax()]

    def _climb(self, tokens: Tokens, objective: Objective, visited: set[Tokens]) -> Tokens:
        """Take the best edit until none gains, or until the path joins that of an earlier climb."""
        while tokens not in visited:
            visited.add(tokens)
            options = list(dict.fromkeys([tokens, *self._edits(tokens)]))
            tokens = options[objective(options).argmax()]  # the first of equals, so a tie stays put
        return tokens

    def _edits(self, tokens: Tokens) -> Iterator[Tokens]:
        for start in range(len(tokens) + 1):
            for end in range(start, min(start + 2, len(tokens)) + 1):
                for phrase in [(), *self._phrases]:
                    edited = tokens[:start] + phrase + tokens[end:]
                    if 0 < len(edited) <= _MAX_TOKENS:
                        yield edited


class _ConstantBleu:
    """Corpus BLEU of a constant from a table of n-grams, at a cost that does not grow with the corpus."""

    def __init__(self, questions: Counter[Tokens]) -> None:
        self._questions = questions.total()
        self._reference_length = sum(len(question) * count for question, count in questions.items())
        self._document_counts: Counter[tuple[Tokens, int]] = (
            Counter()
        )  # (n-gram, k) -> questions that hold it k times or more
        for question, count in questions.items():
            for occurrence in _occurrences(question):
                self._document_counts[occurrence] += count
        self._known_totals: dict[Tokens, list[int]] = {}

    def commonest(self, order: int, limit: int) -> list[Tokens]:
        counts = Counter(
            {ngram: n for (ngram, k), n in self._document_counts.items() if k == 1 and len(ngram) == order}
        )
        return [ngram for ngram, _ in counts.most_common(limit)]

    def objective(self, order: int) -> Objective:
        return lambda constants: bleu(np.array([self._totals(tokens) for tokens in constants], float))[:, order - 1]

    def _totals(self, tokens: Tokens) -> list[int]:
        if tokens not in self._known_totals:
            matched = [0] * len(ORDERS)
            for occurrence in _occurrences(tokens):
                matched[len(occurrence[0]) - 1] += self._document_counts.get(occurrence, 0)
            proposed = [count * self._questions for count in proposed_ngrams(tokens)]
            self._known_totals[tokens] = [*matched, *proposed, self._reference_length]
        return self._known_totals[tokens]


def _occurrences(tokens: Tokens) -> Iterator[tuple[Tokens, int]]:
    """Each n-gram of `tokens`, with 1 for its first occurrence, 2 for its second, and so on."""
    seen: dict[Tokens, int] = {}
    for order in ORDERS:
        for ngram in ngrams(tokens, order):
            seen[ngram] = k = seen.get(ngram, 0) + 1
            yield ngram, k


class _ConstantRouge:
    """ROUGE-L of constants made of `vocabulary`. Other words cannot match, so many questions become one pattern."""

    def __init__(self, questions: Counter[Tokens], vocabulary: set[str]) -> None:
        self._letters = {word: chr(number) for number, word in enumerate(sorted(vocabulary))}
        patterns: Counter[tuple[str, int]] = Counter()
        for question, count in questions.items():
            patterns[self._spell(question), len(question)] += count
        self._patterns = [pattern for pattern, _ in patterns]
        self._lengths = np.array([length for _, length in patterns], float)
        self._weights = np.array(list(patterns.values())) / patterns.total()

    def scores(self, constants: Sequence[Tokens]) -> NDArray[np.float64]:
        spelled = [self._spell(tokens) for tokens in constants]
        common_lengths = cdist(spelled, self._patterns, scorer=LCSseq.similarity, dtype=np.uint8)
        scores = [
            100 * f_measure(common, np.array(len(tokens) or 1), self._lengths) @ self._weights
            for tokens, common in zip(constants, common_lengths, strict=True)
        ]
        return np.array(scores, np.float64).round(9)  # so that the order of summing breaks no tie

    def _spell(self, tokens: Tokens) -> str:
        return "".join([self._letters.get(token, "") for token in tokens])
