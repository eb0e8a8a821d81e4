"""Asking about passages a batch at a time, with a total count spread over them in proportion to their length."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, pairwise

from sqg_data.documents.records import Excerpt
from sqg_models.documents.journal import AskBatch
from sqg_models.documents.records import AskedPassage

CHARACTERS_AT_ONCE = 8000  # enough to fill the model's batches, and about half a minute's work to lose
_PASSAGES_AT_ONCE = 1000  # most of which, under a small count, get no question
_TOP_UPS = 3


@dataclass
class Batch:
    """Passages, and how many questions each should get. None leaves that to the asker."""

    passages: list[Excerpt] = field(default_factory=list)
    counts: list[int | None] = field(default_factory=list)


class Batcher:
    """Deals out `passages`, which have that many `characters`. Questions that a batch lacks pass to later ones."""

    def __init__(self, passages: Iterable[Excerpt], characters: int, count: int | None) -> None:
        self._passages = iter(passages)
        self._characters = characters
        self._count = count

    def __iter__(self) -> Iterator[Batch]:
        return iter(self._next, Batch())

    def give_back(self, batch: Batch, results: Sequence[AskedPassage]) -> None:
        if self._count is not None:
            self._count += sum(filter(None, batch.counts)) - sum(len(result.turns) for result in results)

    def _next(self) -> Batch:
        batch, characters, dealt, work = Batch(), 0, 0, 0
        for passage in self._passages:
            characters += len(passage.text)
            share = None if self._count is None else round(self._count * characters / self._characters) - dealt
            batch.passages.append(passage)
            batch.counts.append(share)
            dealt += share or 0
            work += 0 if share == 0 else len(passage.text)
            if work >= CHARACTERS_AT_ONCE or len(batch.passages) == _PASSAGES_AT_ONCE:
                break
        self._characters -= characters
        if self._count is not None:
            self._count -= dealt
        return batch


def ask_batch(ask: AskBatch, batch: Batch) -> list[AskedPassage]:
    """Where a passage falls short of its count, the batch's others are asked for more."""
    texts, counts = [passage.text for passage in batch.passages], list(batch.counts)
    results, wanted = ask(texts, counts), sum(filter(None, counts))
    for _ in range(_TOP_UPS):
        lacking = wanted - sum(len(result.turns) for result in results)
        willing = [index for index, result in enumerate(results) if len(result.turns) == counts[index]]
        if lacking <= 0 or not willing:
            break
        shares = _shares(lacking, [len(texts[index]) for index in willing])
        raised = {index: len(results[index].turns) + more for index, more in zip(willing, shares, strict=True) if more}
        for index, result in zip(raised, ask([texts[index] for index in raised], [*raised.values()]), strict=True):
            counts[index] = raised[index]
            results[index] = max(results[index], result, key=lambda asked: len(asked.turns))
    return [
        AskedPassage(passage.document, passage.page, passage.text, result.turns, result.dropped)
        for passage, result in zip(batch.passages, results, strict=True)
    ]


def _shares(count: int, lengths: Sequence[int]) -> list[int]:
    total = sum(lengths)
    marks = (round(count * end / total) for end in accumulate(lengths, initial=0))
    return [after - before for before, after in pairwise(marks)]
