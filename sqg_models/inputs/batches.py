"""Bucketing examples of similar length into batches, and padding them."""

import math
import random
from collections.abc import Iterator, Sequence
from typing import Protocol, TypeVar

import torch
from torch import Tensor

from sqg_models.inputs.vocabulary import END, PAD, START

# Sorting pools of this many batches leaves little padding, yet mixes the batches anew in each epoch.
BATCHES_PER_POOL = 50


class Example(Protocol):
    """A model's unit of work: one turn for most, a whole passage for some."""

    @property
    def length(self) -> int | tuple[int, ...]:
        """What padding depends on. Examples are sorted by it."""

    @property
    def questions(self) -> int:
        """How many questions it counts for towards `batch_size`."""

    @property
    def target_tokens(self) -> int:
        """How many terms it adds to the loss."""


E = TypeVar("E", bound=Example)


def sorted_batches(examples: Sequence[Example], batch_size: int) -> list[list[int]]:
    """The examples' indices, from the shortest to the longest, in batches of about `batch_size` questions."""
    return list(
        _into_batches(examples, sorted(range(len(examples)), key=lambda index: examples[index].length), batch_size)
    )


def shuffled_batches(examples: Sequence[E], batch_size: int, seed: int, epoch: int) -> list[list[E]]:
    """One epoch's batches. They depend on the seed and the epoch alone, which is what makes resuming exact."""
    rng = random.Random(f"{seed}:{epoch}")
    batches = []
    for indices in _into_batches(
        examples, rng.sample(range(len(examples)), len(examples)), batch_size * BATCHES_PER_POOL
    ):
        pool = [examples[index] for index in indices]
        batches += [[pool[index] for index in batch] for batch in sorted_batches(pool, batch_size)]
    rng.shuffle(batches)
    return batches


def micro_batches(batch: Sequence[E], most_questions: int | None) -> list[list[E]]:
    """`batch` in consecutive parts of at most that many questions. An example with more makes a part of its own."""
    parts: list[list[E]] = []
    room = 0.0
    for example in batch:
        if not parts or example.questions > room:
            parts.append([])
            room = most_questions or math.inf
        parts[-1].append(example)
        room -= example.questions
    return parts


def pad(rows: Sequence[Sequence[int]]) -> Tensor:
    """(B, longest row), filled up with PAD."""
    width = max(map(len, rows))
    return torch.tensor([[*row, *[PAD] * (width - len(row))] for row in rows], dtype=torch.long)


def decoder_inputs_and_targets(questions: Sequence[Sequence[int]]) -> tuple[Tensor, Tensor]:
    """For teacher forcing: START and each question (B, T), and each question and END (B, T)."""
    return pad([[START, *ids] for ids in questions]), pad([[*ids, END] for ids in questions])


def _into_batches(examples: Sequence[Example], order: Sequence[int], questions: int) -> Iterator[list[int]]:
    batch: list[int] = []
    held = 0
    for index in order:
        batch.append(index)
        held += examples[index].questions
        if held >= questions:
            yield batch
            batch, held = [], 0
    if batch:
        yield batch
