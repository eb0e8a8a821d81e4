"""Agreement between each two annotators. Memory grows with the pairs that share an item, whatever the labels."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from annotation.core.arrays import Integers

MAX_PAIRS = 200_000


@dataclass(frozen=True)
class Pair:
    """Two annotators, on the `items` that both labelled."""

    first: str
    second: str
    items: int
    raw_agreement: float
    cohen_kappa: float | None


def measure_pairs(annotators: "pd.Series[Any]", items: Integers, labels: Integers) -> tuple[list[Pair], int]:
    """The pairs in order of name, and how many annotators were left out to keep them within the limit.

    The arguments have an entry for each vote. Cohen's (1960) kappa needs only a confusion matrix's trace and margins,
    and sparse products give those for all pairs at once.
    """
    if not len(items):
        return [], 0
    people, names = pd.factorize(annotators, sort=True)
    is_paired = _busiest(people, items)

    def voted(mask: Any) -> Any:  # (items, annotators)
        return sparse.csr_array((np.ones(mask.sum()), (items[mask], people[mask])), (items.max() + 1, len(names)))

    at_all = voted(is_paired[people])
    shared = sparse.triu(at_all.T @ at_all, k=1).tocsr().sorted_indices().tocoo()
    if not shared.nnz:
        return [], int((~is_paired).sum())
    agreeing, by_chance = np.zeros(shared.nnz), np.zeros(shared.nnz)
    for label in range(labels.max() + 1):
        chose = voted(is_paired[people] & (labels == label))
        margins = (chose.T @ at_all).tocsr()  # how often the row's annotator chose it, on the column's items
        agreeing += (chose.T @ chose).tocsr()[shared.row, shared.col]
        by_chance += margins[shared.row, shared.col] * margins[shared.col, shared.row]
    raw, expected = agreeing / shared.data, by_chance / shared.data**2
    kappas = [(seen - chance) / (1 - chance) if chance < 1 else None for seen, chance in np.c_[raw, expected].tolist()]
    written = np.array(list(map(str, names)), dtype=object)
    columns = (written[shared.row], written[shared.col], shared.data.astype(int).tolist(), raw.tolist(), kappas)
    return list(map(Pair, *columns)), int((~is_paired).sum())


def _busiest(people: Integers, items: Integers) -> Any:
    """Whether each annotator is among the most active, whose pairs cannot be more than the limit."""
    ranks = np.argsort(np.argsort(-np.bincount(people), kind="stable"))
    count = len(ranks)
    while True:
        per_item = np.bincount(items[ranks[people] < count])
        if min(count * (count - 1), int(per_item @ (per_item - 1))) <= 2 * MAX_PAIRS:
            return ranks < count
        count = count * 9 // 10
