"""ROUGE-L (Lin 2004), as pycocoevalcap computes it."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import LCSseq

from sqg_models.metrics.references import References, paired

BETA = 1.2


def rouge_counts(hypotheses: Sequence[str], references: References) -> NDArray[np.float64]:
    """A row for each tokenised line: its F-measure, and a 1 that counts it.

    With several references, the best precision and the best recall may come from different ones.
    """
    # rapidfuzz compares hashes, and takes a one-letter string for its code point. Numbering the tokens is exact.
    numbers: dict[str, int] = {}

    def numbered(line: str) -> list[int]:
        return [numbers.setdefault(token, len(numbers)) for token in line.split(" ")]

    lines, starts = paired(hypotheses, references)
    pairs = ((numbered(ours), numbered(theirs)) for ours, theirs in lines)
    lengths = [(LCSseq.similarity(ours, theirs), len(ours), len(theirs)) for ours, theirs in pairs]
    common, length, reference_length = np.array(lengths, dtype=np.float64).reshape(-1, 3).T
    if len(lines) > len(starts):  # as if against one reference, whose length gives the best recall
        recall = np.maximum.reduceat(common / reference_length, starts)
        common, length = np.maximum.reduceat(common, starts), length[starts]
        reference_length = common / np.where(recall > 0, recall, 1)
    scores = f_measure(common, length, reference_length)
    return np.column_stack([scores, np.ones_like(scores)])


def rouge_l(totals: NDArray[np.float64]) -> NDArray[np.float64]:
    """ROUGE-L on 0-100, shaped (...), from summed rows of `rouge_counts`, shaped (..., 2)."""
    return 100 * totals[..., 0] / totals[..., 1]


def f_measure(
    common_length: NDArray[np.float64], hypothesis_length: NDArray[np.float64], reference_length: NDArray[np.float64]
) -> NDArray[np.float64]:
    """(1 + b²) P R / (R + b² P), rearranged so that a pair with nothing in common needs no special case."""
    return (1 + BETA**2) * common_length / (hypothesis_length + BETA**2 * reference_length)
