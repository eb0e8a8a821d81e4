"""A bidirectional recurrent encoder that padding does not affect, and an LSTM for decoders."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from sqg_models.layers.recomputation import Recomputable


class BiRNN(Recomputable):
    """Stacked bidirectional LSTM or GRU layers, with `size` features over the two directions.

    The backward direction reads each row reversed in place. That equals packing the sequences,
    but runs on the fused CPU kernels and needs no lengths on the host.
    """

    def __init__(
        self, cell: type[nn.LSTM | nn.GRU], input_size: int, size: int, layers: int = 1, dropout: float = 0.0
    ) -> None:
        super().__init__()
        inputs = [input_size] + [size] * (layers - 1)
        self.forwards = nn.ModuleList(cell(width, size // 2, batch_first=True) for width in inputs)
        self.backwards = nn.ModuleList(cell(width, size - size // 2, batch_first=True) for width in inputs)
        self.dropout = nn.Dropout(dropout)

    def forward(self, x: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        """x: (B, S, input size), mask: (B, S). Gives every state (B, S, D) and both directions' last (B, D)."""
        rows = torch.arange(x.size(0), device=x.device)
        last = mask.sum(1) - 1  # (B,)
        positions = torch.arange(x.size(1), device=x.device)
        mirrored = torch.where(mask, last[:, None] - positions, positions)[..., None]  # (B, S, 1)

        for depth, (forwards, backwards) in enumerate(zip(self.forwards, self.backwards, strict=True)):
            x = self.dropout(x) if depth else x
            ahead, _ = forwards(x)
            behind, _ = backwards(x.take_along_dim(mirrored, dim=1))
            x = torch.cat([ahead, behind.take_along_dim(mirrored, dim=1)], dim=-1)
        return x, torch.cat([ahead[rows, last], behind[rows, last]], dim=-1)


class LSTMState(NamedTuple):
    hidden: Tensor  # (B, layers, D)
    cell: Tensor  # (B, layers, D)


class DecoderLSTM(nn.LSTM):
    """An LSTM whose state is batch-first, as beam search needs. Training reads a whole question in one fused call."""

    def __init__(self, word_size: int, size: int, layers: int, dropout: float) -> None:
        super().__init__(word_size, size, layers, batch_first=True, dropout=dropout if layers > 1 else 0.0)

    def start(self, summary: Tensor) -> LSTMState:
        """The initial state, from the encoder's summary (B, D)."""
        hidden = summary[:, None].expand(-1, self.num_layers, -1)
        return LSTMState(hidden, torch.zeros_like(hidden))

    def read(self, words: Tensor, state: LSTMState) -> tuple[Tensor, LSTMState]:
        """words: (B, T, E). Gives the outputs (B, T, D) and the state after the last word."""
        outputs, end = self(words, tuple(part.transpose(0, 1).contiguous() for part in state))
        return outputs, LSTMState(*(part.transpose(0, 1) for part in end))
