"""Teacher forcing for recurrent decoders. A row leaves the batch when its question ends."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple, Self, TypeVar

import torch
from accelerate.utils import concatenate, recursively_apply
from torch import Tensor

from sqg_models.decoding.beam_search import Memory, State
from sqg_models.inputs.vocabulary import PAD

Input = TypeVar("Input")


class Steps(NamedTuple):
    """The N target tokens of a (B, T) grid, in time-major order. Within a step, the longest questions come first."""

    order: Tensor  # (B,) the rows, by decreasing length
    sizes: list[int]  # how many rows take each step
    row: Tensor  # (N,)
    column: Tensor  # (N,)

    @classmethod
    def of(cls, targets: Tensor) -> Self:
        """Call it in `collate`: on a device, reading the sizes would synchronise."""
        live = targets != PAD
        order = live.sum(1).argsort(descending=True, stable=True)
        column, rank = live[order].T.nonzero(as_tuple=True)
        return cls(order, live.sum(0).tolist(), order[rank], column)

    def pack(self, grid: Tensor) -> Tensor:
        """(B, T, ...) -> (N, ...)."""
        return grid.flatten(0, 1).index_select(0, self.row * grid.size(1) + self.column)

    def unpack(self, tokens: Tensor) -> Tensor:
        """(N, ...) -> (B, T, ...), with zeros for the padding."""
        grid = (len(self.order), len(self.sizes))
        zeros = tokens.new_zeros(grid[0] * grid[1], *tokens.shape[1:])
        unpacked: Tensor = zeros.index_copy(0, self.row * grid[1] + self.column, tokens).unflatten(0, grid)
        return unpacked

    def split(self, tokens: Tensor) -> tuple[Tensor, ...]:
        """(N, ...) -> for each step, (its rows, ...)."""
        return torch.split(tokens, self.sizes)

    def unroll(
        self, advance: Callable[[Input, Memory, State], State], inputs: Iterable[Input], memory: Memory, state: State
    ) -> State:
        """The state after every token, each of its tensors (N, ...).

        `inputs` has an item for each step, as `split` gives. `memory` and `state` are as in `search`.
        """
        memory, state = recursively_apply(lambda tensor: tensor.index_select(0, self.order), (memory, state))
        states, rows = [], len(self.order)
        for size, step_input in zip(self.sizes, inputs, strict=True):
            if size < rows:
                rows, (memory, state) = size, _first_rows((memory, state), size)
            state = advance(step_input, memory, state)
            states.append(state)
        every: State = concatenate(states)
        return every


def _first_rows(nested: Any, rows: int) -> Any:
    return recursively_apply(lambda tensor: tensor[:rows], nested)
