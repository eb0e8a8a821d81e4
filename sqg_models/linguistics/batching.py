"""Running a model on batches of inputs of similar length, which need little padding."""

from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")


def map_by_length(
    compute: Callable[[list[T]], Iterable[R]], items: Sequence[T], batch_size: int, length: Callable[[T], int]
) -> list[R]:
    """`compute` gives a result for each item of a batch. They come back in the order of `items`."""
    by_length = sorted(range(len(items)), key=lambda index: length(items[index]))
    results: dict[int, R] = {}
    for first in range(0, len(items), batch_size):
        batch = by_length[first : first + batch_size]
        results.update(zip(batch, compute([items[index] for index in batch]), strict=True))
    return [results[index] for index in range(len(items))]
