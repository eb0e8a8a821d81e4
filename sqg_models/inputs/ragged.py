"""Rows of different lengths, kept end to end so that only attention ever pays for padding."""

from bisect import bisect_right
from collections.abc import Sequence
from typing import NamedTuple, Self

import torch
from torch import Tensor


class Ragged(NamedTuple):
    """Where each of N tokens lies in a padded grid of B rows and S columns."""

    mask: Tensor  # (B, S)
    row: Tensor  # (N,)
    column: Tensor  # (N,)
    start: Tensor | None = None  # (B, S) where sequences share a row: the column at which each cell's sequence begins

    @classmethod
    def of(cls, lengths: Sequence[int]) -> Self:
        mask = torch.arange(max(lengths)) < torch.tensor(lengths)[:, None]
        return cls(mask, *mask.nonzero(as_tuple=True))

    @classmethod
    def packed(cls, lengths: Sequence[int]) -> Self:
        """Like `of`, but short sequences share a row, which leaves next to no padding."""
        places, filled = _pack(lengths)
        sizes, columns = torch.tensor(lengths), torch.arange(max(lengths))
        row, first = torch.tensor(places).repeat_interleave(sizes, dim=0).unbind(1)
        column = first + (columns < sizes[:, None]).nonzero()[:, 1]
        ends = torch.tensor(filled)[:, None]
        # A row's padding is a sequence of its own, so that it too has something to attend to.
        return cls(columns < ends, row, column, ends.repeat(1, len(columns)).index_put_((row, column), first))

    @classmethod
    def one_per_row(cls, rows: int, device: torch.device) -> Self:
        row = torch.arange(rows, device=device)
        return cls(torch.ones(rows, 1, dtype=torch.bool, device=device), row, torch.zeros_like(row))

    @property
    def position(self) -> Tensor:
        """(N,) each token's place in its sequence."""
        return self.column if self.start is None else self.column - self.start[self.row, self.column]

    @property
    def visible(self) -> Tensor:
        """(B, S or 1, S) True where one cell may attend to another: a token of the same sequence."""
        return self.mask[:, None] if self.start is None else self.start[:, :, None] == self.start[:, None]

    def pad(self, tokens: Tensor) -> Tensor:
        """(N, D) -> (B, S, D), with zeros for padding."""
        if not self._is_grid():
            tokens = tokens.new_zeros(self.mask.numel(), tokens.size(-1)).index_copy_(0, self._cells(), tokens)
        return tokens.view(*self.mask.shape, -1)

    def unpad(self, grid: Tensor) -> Tensor:
        """(B, S, D) -> (N, D)."""
        cells = grid.flatten(0, 1)
        return cells if self._is_grid() else cells.index_select(0, self._cells())

    def mean(self, tokens: Tensor) -> Tensor:
        """(N, D) -> (B, D), over whole rows."""
        sums = tokens.new_zeros(self.mask.size(0), tokens.size(-1)).index_add_(0, self.row, tokens)
        return sums / self.mask.sum(1, keepdim=True)

    def _is_grid(self) -> bool:
        """Whether the tokens fill every cell in order, as at each step of a search."""
        return self.start is None and self.row.numel() == self.mask.numel()

    def _cells(self) -> Tensor:
        return self.row * self.mask.size(1) + self.column


def end_to_end(rows: Sequence[Sequence[int]]) -> tuple[Tensor, Ragged]:
    """The rows' values (N,) and their layout."""
    return torch.tensor([value for row in rows for value in row]), Ragged.of([len(row) for row in rows])


def _pack(lengths: Sequence[int]) -> tuple[list[tuple[int, int]], list[int]]:
    """Each sequence's row and first column, and how full each row is. A row takes the longest that still fits."""
    waiting, width = sorted(range(len(lengths)), key=lengths.__getitem__), max(lengths)
    places, filled = [(0, 0)] * len(lengths), [0]
    while waiting:
        if fitting := bisect_right(waiting, width - filled[-1], key=lengths.__getitem__):
            index = waiting.pop(fitting - 1)
            places[index] = len(filled) - 1, filled[-1]
            filled[-1] += lengths[index]
        else:
            filled.append(0)
    return places, filled
