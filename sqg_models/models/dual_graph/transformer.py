"""Transformer layers (Vaswani et al. 2017) over ragged rows: N concatenated tokens, padded only inside attention.

The layers are pre-norm, which trains steadily on little data.
"""

import math
from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from sqg_models.inputs.ragged import Ragged
from sqg_models.layers.recomputation import Recomputable


def sinusoids(positions: Tensor, size: int) -> Tensor:
    """(N,) -> (N, size)."""
    frequencies = 10_000 ** -(torch.arange(0, size, 2, device=positions.device) / size)
    angles = positions[:, None] * frequencies
    return torch.cat([angles.sin(), angles.cos()], dim=-1)[:, :size]


def head_size(size: int, heads: int) -> int:
    """Rounded up, since `size` need not divide by `heads`: the output projection returns to `size`."""
    return math.ceil(size / heads)


class KeysAndValues(NamedTuple):
    keys: Tensor  # (B, H, S, head size)
    values: Tensor  # (B, H, S, head size)


class Heads(nn.Module):
    """Attention heads, without the output projection, which is where the layers differ."""

    def __init__(self, size: int, heads: int, per_head: int) -> None:
        super().__init__()
        self.heads, self.width = heads, heads * per_head
        self.query = nn.Linear(size, self.width)
        self.key_and_value = nn.Linear(size, 2 * self.width)

    def queries(self, x: Tensor, layout: Ragged) -> Tensor:
        """(N, D) -> (B, H, T, head size)."""
        return self._by_head(layout.pad(self.query(x)))

    def keys_and_values(self, x: Tensor, layout: Ragged) -> KeysAndValues:
        return KeysAndValues(*map(self._by_head, layout.pad(self.key_and_value(x)).chunk(2, dim=-1)))

    def forward(self, queries: Tensor, memory: KeysAndValues, mask: Tensor | None) -> Tensor:
        """Gives the heads' outputs side by side, (B, T, H * head size).

        mask: (B or 1, T or 1, S), or what to add to each head's scores, (B, H, T, S).
        """
        if mask is not None:
            mask = mask[:, None] if mask.dim() == 3 else mask.to(queries.dtype)
        return F.scaled_dot_product_attention(queries, *memory, attn_mask=mask).transpose(1, 2).flatten(2)

    def _by_head(self, grid: Tensor) -> Tensor:
        return grid.view(*grid.shape[:2], self.heads, -1).transpose(1, 2)


class AnswerAwareHeads(nn.Module):
    """For each answer of a row, heads that can attend to that answer's words alone (Chai & Wan, section 4.3).

    Concatenating every answer's heads and projecting them equals projecting each answer's heads by a matrix of its
    own and summing, which works for any number of answers. Those past the last of the `slots` share its matrix.
    """

    def __init__(self, size: int, heads: int, per_head: int, slots: int) -> None:
        super().__init__()
        self.heads = Heads(size, heads, per_head)
        self.output = nn.Parameter(torch.randn(slots, self.heads.width, size) / math.sqrt(3 * self.heads.width))

    def attend(self, x: Tensor, layout: Ragged, answers: Ragged, answer_words: Tensor) -> Tensor:
        """x: (N, D), answer_words: (answers, S). Gives each answer's heads, (answers, S, H * head size)."""
        projected = (self.heads.queries(x, layout), *self.heads.keys_and_values(x, layout))
        queries, keys, values = (tensor.index_select(0, answers.row) for tensor in projected)
        attended: Tensor = self.heads(queries, KeysAndValues(keys, values), answer_words[:, None])
        return attended

    def forward(self, x: Tensor, layout: Ragged, answers: Ragged, answer_words: Tensor) -> Tensor:
        """(N, D) -> (N, D)."""
        matrices = self.output.index_select(0, answers.column.clamp(max=len(self.output) - 1))
        by_answer = self.attend(x, layout, answers, answer_words) @ matrices  # (answers, S, D)
        by_row = by_answer.new_zeros(len(layout.mask), *by_answer.shape[1:]).index_add_(0, answers.row, by_answer)
        return layout.unpad(by_row)


def _feed_forward(input_size: int, size: int, expansion: int) -> nn.Module:
    return nn.Sequential(nn.Linear(input_size, expansion * size), nn.ReLU(), nn.Linear(expansion * size, size))


class EncoderLayer(Recomputable):
    def __init__(
        self, size: int, heads: int, expansion: int, dropout: float, answer_heads: int = 0, answer_slots: int = 1
    ) -> None:
        super().__init__()
        per_head = head_size(size, heads)
        self.attention_norm, self.feed_forward_norm = nn.LayerNorm(size), nn.LayerNorm(size)
        self.heads = Heads(size, heads, per_head)
        self.answer_heads = AnswerAwareHeads(size, answer_heads, per_head, answer_slots) if answer_heads else None
        self.attention_output = nn.Linear(self.heads.width, size)
        self.feed_forward = _feed_forward(size, size, expansion)
        self.dropout = nn.Dropout(dropout)

    def forward(self, x: Tensor, layout: Ragged, *answers: Ragged | Tensor) -> Tensor:
        """(N, D) -> (N, D). `answers` are passed on to the answer-aware heads, if there are any."""
        normed = self.attention_norm(x)
        queries, memory = self.heads.queries(normed, layout), self.heads.keys_and_values(normed, layout)
        attended = self.attention_output(layout.unpad(self.heads(queries, memory, layout.mask[:, None])))
        if self.answer_heads is not None:
            attended = attended + self.answer_heads(normed, layout, *answers)
        x = x + self.dropout(attended)
        output: Tensor = x + self.dropout(self.feed_forward(self.feed_forward_norm(x)))
        return output


class Encoder(nn.Module):
    """Adds the positional encoding to its input, and runs `layers` over it."""

    def __init__(self, size: int, layers: list[EncoderLayer]) -> None:
        super().__init__()
        self.layers = nn.ModuleList(layers)
        self.norm = nn.LayerNorm(size)

    def forward(self, x: Tensor, layout: Ragged, *answers: Ragged | Tensor) -> Tensor:
        """(N, D) -> (N, D)."""
        columns = torch.arange(layout.mask.size(1), device=x.device)
        x = x + sinusoids(columns, x.size(-1)).index_select(0, layout.column)
        for layer in self.layers:
            x = layer(x, layout, *answers)
        normed: Tensor = self.norm(x)
        return normed


class ConditionedDecoderLayer(Recomputable):
    """A decoder layer with a conditioning vector appended to each head's output and to the feed-forward input.

    Appending it to each of the H heads before the output projection is equivalent to appending it once to the
    concatenated heads, which needs fewer parameters.
    """

    def __init__(self, size: int, heads: int, expansion: int, dropout: float, condition_size: int) -> None:
        super().__init__()
        per_head = head_size(size, heads)
        self.self_norm, self.source_norm, self.feed_forward_norm = (nn.LayerNorm(size) for _ in range(3))
        self.self_heads, self.source_heads = Heads(size, heads, per_head), Heads(size, heads, per_head)
        self.self_output = nn.Linear(heads * per_head + condition_size, size)
        self.source_output = nn.Linear(heads * per_head + condition_size, size)
        self.feed_forward = _feed_forward(size + condition_size, size, expansion)
        self.dropout = nn.Dropout(dropout)

    def forward(
        self,
        x: Tensor,
        layout: Ragged,
        condition: Tensor,
        source: KeysAndValues,
        source_mask: Tensor,
        past: KeysAndValues | None,
    ) -> tuple[Tensor, KeysAndValues]:
        """x: (N, D), condition: (N, C), source_mask: as `Heads` takes it. `past` is the cache of keys and values."""
        normed = self.self_norm(x)
        seen = self.self_heads.keys_and_values(normed, layout)
        if past is not None:
            seen = KeysAndValues(torch.cat([past.keys, seen.keys], dim=2), torch.cat([past.values, seen.values], dim=2))
        new, total = layout.mask.size(1), seen.keys.size(2)
        # A step of the search has one new word, which may see all the others.
        causal = torch.ones(1, new, total, dtype=torch.bool, device=x.device).tril(total - new) if new > 1 else None

        heads = layout.unpad(self.self_heads(self.self_heads.queries(normed, layout), seen, causal))
        x = x + self.dropout(self.self_output(torch.cat([heads, condition], dim=-1)))

        queries = self.source_heads.queries(self.source_norm(x), layout)
        heads = layout.unpad(self.source_heads(queries, source, source_mask))
        x = x + self.dropout(self.source_output(torch.cat([heads, condition], dim=-1)))

        x = x + self.dropout(self.feed_forward(torch.cat([self.feed_forward_norm(x), condition], dim=-1)))
        return x, seen
