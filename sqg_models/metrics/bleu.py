"""Corpus BLEU-1 to BLEU-4 (Papineni et al. 2002), as pycocoevalcap computes them."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import TypedDict

import numpy as np
from numpy.typing import NDArray

from sqg_models.metrics.references import References, alternatives

ORDERS = (1, 2, 3, 4)
BLEU_NAMES = tuple(f"bleu_{order}" for order in ORDERS)

# pycocoevalcap's guards against division by zero. They decide the score when an order has no match.
_TINY = 1e-15
_SMALL = 1e-9


class Brevity(TypedDict):
    brevity_penalty: float
    length_ratio: float
    hypothesis_tokens: int
    reference_tokens: int


def bleu_counts(hypotheses: Sequence[str], references: References) -> NDArray[np.float64]:
    """A row for each tokenised line: matched n-grams by order, proposed n-grams by order, reference length.

    Of several references, the length is the closest to the hypothesis's, and the shorter in a tie.
    """
    rows = []
    for line, reference in zip(hypotheses, references, strict=True):
        ours, theirs = line.split(), list(map(str.split, alternatives(reference)))
        _, length = min([(abs(len(each) - len(ours)), len(each)) for each in theirs])
        rows.append([*_matched_ngrams(ours, *theirs), *proposed_ngrams(ours), length])
    return np.array(rows, dtype=np.float64).reshape(-1, 2 * len(ORDERS) + 1)


def bleu(totals: NDArray[np.float64]) -> NDArray[np.float64]:
    """BLEU-1 to BLEU-4 on 0-100, shaped (..., 4), from summed rows of `bleu_counts`, shaped (..., 9)."""
    matched, proposed, reference_length = np.split(totals, [len(ORDERS), -1], axis=-1)
    precisions = (matched + _TINY) / (proposed + _SMALL)
    brevity_penalty, _ = _penalty_and_ratio(proposed[..., :1], reference_length)
    scores: NDArray[np.float64] = 100 * brevity_penalty * precisions.cumprod(axis=-1) ** (1 / np.array(ORDERS))
    return scores


def brevity(totals: NDArray[np.float64]) -> Brevity:
    """What BLEU is multiplied by for being too short, and why, from summed rows of `bleu_counts`, shaped (9,)."""
    ours, theirs = totals[len(ORDERS)], totals[-1]
    penalty, ratio = map(float, _penalty_and_ratio(ours, theirs))
    return Brevity(
        brevity_penalty=penalty, length_ratio=ratio, hypothesis_tokens=int(ours), reference_tokens=int(theirs)
    )


def _penalty_and_ratio(
    length: NDArray[np.float64], reference_length: NDArray[np.float64]
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    ratio = (length + _TINY) / (reference_length + _SMALL)
    return np.exp(np.minimum(1 - 1 / ratio, 0)), ratio


def ngrams(tokens: Sequence[str], order: int) -> Iterator[tuple[str, ...]]:
    return zip(*[tokens[offset:] for offset in range(order)], strict=False)


def proposed_ngrams(tokens: Sequence[str]) -> list[int]:
    return [max(len(tokens) - order + 1, 0) for order in ORDERS]


def _matched_ngrams(hypothesis: Sequence[str], reference: Sequence[str], *others: Sequence[str]) -> list[int]:
    """An n-gram counts at most as often as any one reference has it."""
    matched = [0] * len(ORDERS)
    for order in ORDERS:
        unmatched = Counter(ngrams(reference, order))
        for other in others:
            unmatched |= Counter(ngrams(other, order))
        for ngram in ngrams(hypothesis, order):
            if unmatched.get(ngram):
                unmatched[ngram] -= 1
                matched[order - 1] += 1
        if matched[order - 1] < 2:  # a longer match would hold two of this order
            break
    return matched
