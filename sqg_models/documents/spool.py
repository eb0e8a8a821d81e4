"""A sequence that lives on disk, so that memory does not grow with a job."""

import pickle
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

T = TypeVar("T")


@contextmanager
def spooled(items: Iterable[T]) -> Iterator[Iterable[T]]:
    """Take all of `items` now, and yield them to be read any number of times, one pass after another."""
    with tempfile.TemporaryFile() as file:  # it has no name, so only our own pickles are ever in it
        count = 0
        for item in items:
            pickle.dump(item, file)
            count += 1

        class Passes:
            def __iter__(self) -> Iterator[T]:
                file.seek(0)
                return (pickle.load(file) for _ in range(count))

        yield Passes()
