"""ROUGE-L (Lin 2004) with one reference, as pycocoevalcap computes it."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import LCSseq

BETA = 1.2


def rouge_counts(hypotheses: Sequence[str], references: Sequence[str]) -> NDArray[np.float64]:
    """A row for each pair of tokenised lines: its F-measure, and a 1 that counts the pair."""
    # rapidfuzz compares hashes, and takes a one-letter string for its code point. Numbering the tokens is exact.
    numbers: dict[str, int] = {}

    def numbered(line: str) -> list[int]:
        return [numbers.setdefault(token, len(numbers)) for token in line.split(" ")]

    pairs = zip(map(numbered, hypotheses), map(numbered, references), strict=True)
    lengths = [(LCSseq.similarity(ours, theirs), len(ours), len(theirs)) for ours, theirs in pairs]
    scores = f_measure(*np.array(lengths, dtype=np.float64).reshape(-1, 3).T)
    return np.column_stack([scores, np.ones_like(scores)])


def rouge_l(totals: NDArray[np.float64]) -> NDArray[np.float64]:
    """ROUGE-L on 0-100, shaped (...), from summed rows of `rouge_counts`, shaped (..., 2)."""
    return 100 * totals[..., 0] / totals[..., 1]


def f_measure(
    common_length: NDArray[np.float64], hypothesis_length: NDArray[np.float64], reference_length: NDArray[np.float64]
) -> NDArray[np.float64]:
    """(1 + b²) P R / (R + b² P), rearranged so that a pair with nothing in common needs no special case."""
    return (1 + BETA**2) * common_length / (hypothesis_length + BETA**2 * reference_length)
