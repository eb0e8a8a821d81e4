"""Ragged tensors: sequences of different lengths, concatenated, and padded only where a layer needs a grid."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import torch
from torch import Tensor


class Ragged(NamedTuple):
    """Where each of N tokens lies in a padded grid of B rows and S columns."""

    mask: Tensor  # (B, S)
    row: Tensor  # (N,)
    column: Tensor  # (N,)

    @classmethod
    def of(cls, lengths: Sequence[int]) -> Self:
        mask = torch.arange(max(lengths)) < torch.tensor(lengths)[:, None]
        return cls(mask, *mask.nonzero(as_tuple=True))

    @classmethod
    def one_per_row(cls, rows: int, device: torch.device) -> Self:
        row = torch.arange(rows, device=device)
        return cls(torch.ones(rows, 1, dtype=torch.bool, device=device), row, torch.zeros_like(row))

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
        return self.row.numel() == self.mask.numel()

    def _cells(self) -> Tensor:
        return self.row * self.mask.size(1) + self.column


def concatenate_rows(rows: Sequence[Sequence[int]]) -> tuple[Tensor, Ragged]:
    """The rows' values (N,) and their layout."""
    return torch.tensor([value for row in rows for value in row]), Ragged.of([len(row) for row in rows])
