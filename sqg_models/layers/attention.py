"""Attention of a recurrent decoder over its source, and of a source over itself."""

import torch
from torch import Tensor, nn

from sqg_models.layers.recomputation import Recomputable


def masked_softmax(scores: Tensor, mask: Tensor) -> Tensor:
    """Softmax over the last dimension, in full precision, with no weight where `mask` is False."""
    return scores.float().masked_fill(~mask, float("-inf")).softmax(-1)


class BilinearAttention(nn.Module):
    """score = query . W memory (Luong et al. 2015)."""

    def __init__(self, query_size: int, memory_size: int) -> None:
        super().__init__()
        self.query = nn.Linear(query_size, memory_size, bias=False)

    def forward(self, queries: Tensor, memory: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        """queries: (B, T, D), memory: (B, S, D), mask: (B, S). Gives contexts (B, T, D) and weights (B, T, S)."""
        weights = self.energies(queries, memory, mask).softmax(-1)
        return weights @ memory, weights

    def energies(self, queries: Tensor, memory: Tensor, mask: Tensor) -> Tensor:
        """The scores (B, T, S) before the softmax, in full precision, with minus infinity where `mask` is False."""
        scores: Tensor = self.query(queries) @ memory.transpose(1, 2)
        return scores.float().masked_fill(~mask[:, None], float("-inf"))


class AdditiveAttention(Recomputable):
    """score = v . tanh(W memory + U query + w coverage) (Bahdanau et al. 2015; See et al. 2017)."""

    def __init__(self, query_size: int, memory_size: int, size: int, coverage: bool = False) -> None:
        super().__init__()
        self.key = nn.Linear(memory_size, size, bias=False)
        self.query = nn.Linear(query_size, size)
        self.coverage = nn.Linear(1, size, bias=False) if coverage else None
        self.score = nn.Linear(size, 1, bias=False)

    def forward(
        self, query: Tensor, keys: Tensor, memory: Tensor, mask: Tensor, coverage: Tensor | None = None
    ) -> tuple[Tensor, Tensor]:
        """One step. Gives the context (B, D) and the weights (B, S).

        query: (B, D). keys: `self.key(memory)`, which the caller computes once. memory: (B, S, D).
        mask and coverage, the sum of the earlier steps' weights: (B, S).
        """
        energy = keys + self.query(query)[:, None]
        if self.coverage is not None and coverage is not None:
            energy = energy + self.coverage(coverage[..., None])
        weights = masked_softmax(self.score(torch.tanh(energy))[..., 0], mask)
        return (weights[:, None] @ memory)[:, 0], weights


class GatedSelfAttention(Recomputable):
    """Self-attention over the source, mixed into each word's state by a gate (Zhao et al. 2018)."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.attention = BilinearAttention(size, size)
        self.fusion = nn.Linear(2 * size, size)
        self.gate = nn.Linear(2 * size, size)

    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        """states: (B, S, D), mask: (B, S). Gives (B, S, D)."""
        gathered, _ = self.attention(states, states, mask)
        both = torch.cat([states, gathered], dim=-1)  # (B, S, 2D)
        gate = torch.sigmoid(self.gate(both))
        mixed: Tensor = gate * torch.tanh(self.fusion(both)) + (1 - gate) * states
        return mixed
