"""An LSTM decoder with attention and copying. Equations are those of Fei et al. (2021)."""

from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from sqg_models.layers.attention import AdditiveAttention


class Nodes(NamedTuple):
    """What a step attends to."""

    values: Tensor  # (B, S, M)
    keys: Tensor  # (B, S, A)


class Attended(NamedTuple):
    """The memory of a decoder whose nodes stay the same at every step."""

    nodes: Nodes
    mask: Tensor  # (B, S)
    source: Tensor  # (B, S)
    source_as_output: Tensor  # (B, S)


class DecoderState(NamedTuple):
    hidden: Tensor  # (B, D)
    cell: Tensor  # (B, D)
    context: Tensor  # (B, M)
    attention: Tensor  # (B, S)
    coverage: Tensor  # (B, S) the attention of the steps before this one, summed


class PointerDecoder(nn.Module):
    def __init__(self, word_size: int, size: int, node_size: int, attention_size: int, coverage: bool = False) -> None:
        super().__init__()
        self.lstm = nn.LSTMCell(word_size + node_size, size)
        self.attention = AdditiveAttention(size, node_size, attention_size, coverage)
        self.readout = nn.Linear(size + node_size, size)
        self.generate_gate = nn.Linear(node_size + size + word_size, 1)

    def nodes(self, values: Tensor) -> Nodes:
        return Nodes(values, self.attention.key(values))

    def start(self, hidden: Tensor, cell: Tensor, context: Tensor, mask: Tensor) -> DecoderState:
        """The first state. A `context` that is narrower than the nodes is padded with zeros."""
        context = F.pad(context, (0, self.attention.key.in_features - context.size(-1)))
        zeros = torch.zeros_like(mask, dtype=torch.float)
        return DecoderState(hidden, cell, context, zeros, zeros)

    def advance(self, word: Tensor, nodes: Nodes, mask: Tensor, state: DecoderState) -> DecoderState:
        """word: (B, E), the previous word's embedding. mask: (B, S)."""
        hidden, cell = self.lstm(torch.cat([word, state.context], dim=-1), (state.hidden, state.cell))  # 23
        coverage = state.coverage + state.attention
        context, attention = self.attention(hidden, nodes.keys, nodes.values, mask, coverage)  # 24-26
        return DecoderState(hidden, cell, context, attention, coverage)

    def read(self, word: Tensor, state: DecoderState) -> tuple[Tensor, Tensor]:
        """The output layer's input (B, D), and the probability of generating rather than copying (B,)."""
        gate = self.generate_gate(torch.cat([state.context, state.hidden, word], dim=-1))  # 28
        readout = torch.tanh(self.readout(torch.cat([state.hidden, state.context], dim=-1)))
        return readout, torch.sigmoid(gate[:, 0].float())
