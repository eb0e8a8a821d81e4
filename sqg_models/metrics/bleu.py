"""Corpus BLEU-1 to BLEU-4 (Papineni et al. 2002) with one reference, as pycocoevalcap computes them."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

ORDERS = (1, 2, 3, 4)
BLEU_NAMES = tuple(f"bleu_{order}" for order in ORDERS)

# pycocoevalcap's guards against division by zero. They decide the score when an order has no match.
_TINY = 1e-15
_SMALL = 1e-9


def bleu_counts(hypotheses: Sequence[str], references: Sequence[str]) -> NDArray[np.float64]:
    """A row for each pair of tokenised lines: matched n-grams by order, proposed n-grams by order, reference length."""
    rows = []
    for hypothesis_line, reference_line in zip(hypotheses, references, strict=True):
        hypothesis, reference = hypothesis_line.split(), reference_line.split()
        rows.append([*_matched_ngrams(hypothesis, reference), *proposed_ngrams(hypothesis), len(reference)])
    return np.array(rows, dtype=np.float64).reshape(-1, 2 * len(ORDERS) + 1)


def bleu(totals: NDArray[np.float64]) -> NDArray[np.float64]:
    """BLEU-1 to BLEU-4 on 0-100, shaped (..., 4), from summed rows of `bleu_counts`, shaped (..., 9)."""
    matched, proposed, reference_length = np.split(totals, [len(ORDERS), -1], axis=-1)
    precisions = (matched + _TINY) / (proposed + _SMALL)
    length_ratio = (proposed[..., :1] + _TINY) / (reference_length + _SMALL)
    brevity_penalty = np.exp(np.minimum(1 - 1 / length_ratio, 0))
    scores: NDArray[np.float64] = 100 * brevity_penalty * precisions.cumprod(axis=-1) ** (1 / np.array(ORDERS))
    return scores


def ngrams(tokens: Sequence[str], order: int) -> Iterator[tuple[str, ...]]:
    return zip(*[tokens[offset:] for offset in range(order)], strict=False)


def proposed_ngrams(tokens: Sequence[str]) -> list[int]:
    return [max(len(tokens) - order + 1, 0) for order in ORDERS]


def _matched_ngrams(hypothesis: Sequence[str], reference: Sequence[str]) -> list[int]:
    matched = [0] * len(ORDERS)
    for order in ORDERS:
        unmatched = Counter(ngrams(reference, order))
        for ngram in ngrams(hypothesis, order):
            if unmatched.get(ngram):
                unmatched[ngram] -= 1
                matched[order - 1] += 1
        if matched[order - 1] < 2:  # a longer match would hold two of this order
            break
    return matched
