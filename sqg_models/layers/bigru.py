"""A bidirectional GRU over ragged rows, whose two directions step together."""

from collections.abc import Sequence
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from sqg_models.inputs.ragged import Ragged
from sqg_models.layers.recurrent import BiRNN


class BiGRU(BiRNN):
    """One layer, with `size` features in each direction.

    torch has no fused GRU for the CPU, where the cost is in the many small operations of each step. Stepping both
    directions at once halves their number.
    """

    def __init__(self, input_size: int, size: int) -> None:
        super().__init__(nn.GRU, input_size, 2 * size)

    def read(self, x: Tensor, layout: Ragged) -> tuple[Tensor, Tensor]:
        """x: (N, input size). Gives every state (B, S, 2 size) and both directions' last (B, 2 size)."""
        if not x.is_cpu:
            return self.forward(layout.pad(x), layout.mask)
        last = layout.mask.sum(1) - 1  # (B,)
        mirrored = layout._replace(column=last[layout.row] - layout.column)
        cells: Sequence[Any] = (*self.forwards, *self.backwards)
        inputs = [
            order.pad(F.linear(x, cell.weight_ih_l0, cell.bias_ih_l0))
            for cell, order in zip(cells, (layout, mirrored), strict=True)
        ]
        weights = torch.stack([cell.weight_hh_l0.T for cell in cells])
        biases = torch.stack([cell.bias_hh_l0[None] for cell in cells])
        ahead, behind = _recur(torch.stack(inputs), weights, biases)

        rows = torch.arange(len(last), device=x.device)
        states = torch.cat([ahead, layout.pad(mirrored.unpad(behind))], dim=-1)
        return states, torch.cat([ahead[rows, last], behind[rows, last]], dim=-1)


def _recur(inputs: Tensor, weights: Tensor, biases: Tensor) -> Tensor:
    """The recurrence of `nn.GRU`, for K cells at once. Gives the states (K, B, S, D).

    inputs: (K, B, S, 3 D), already projected. weights: (K, D, 3 D). biases: (K, 1, 3 D).
    """
    size = weights.size(1)
    state, states = inputs.new_zeros(*inputs.shape[:2], size), []
    for input_gates, input_candidate in zip(*(part.unbind(2) for part in inputs.split(2 * size, -1)), strict=True):
        state_gates, state_candidate = torch.baddbmm(biases, state, weights).split(2 * size, -1)
        reset, update = torch.sigmoid(input_gates + state_gates).chunk(2, -1)
        state = torch.tanh(input_candidate.addcmul(reset, state_candidate)).lerp(state, update)
        states.append(state)
    return torch.stack(states, dim=2)
