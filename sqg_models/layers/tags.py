"""Tag embeddings, which a size of zero turns off, and selecting the words tagged as the answer."""

import torch
from torch import Tensor, nn

from sqg_models.inputs.words import OUTSIDE


class TagEmbedding(nn.Embedding):
    def forward(self, tags: Tensor) -> Tensor:
        """(...) -> (..., size). At size 0 the look-up is skipped, since CUDA cannot run its backward pass."""
        return super().forward(tags) if self.embedding_dim else self.weight.new_zeros(*tags.shape, 0)


def answer_words(words: Tensor, answer_tags: Tensor, longest: int) -> tuple[Tensor, Tensor]:
    """Of a sentence's `words` (B, S, D), those of its answer (B, L, D), and their mask (B, L). L is `longest`."""
    inside = answer_tags != OUTSIDE
    lengths = inside.sum(1, keepdim=True)
    offsets = torch.arange(longest, device=words.device)
    positions = (inside.long().argmax(1, keepdim=True) + offsets).clamp(max=words.size(1) - 1)
    return words.take_along_dim(positions[..., None], dim=1), offsets < lengths


def at_answer_start(states: Tensor, answer_tags: Tensor) -> Tensor:
    """Of a sentence's `states` (B, S, D), that of the answer's first word (B, D)."""
    return answer_words(states, answer_tags, 1)[0][:, 0]


def answer_edges(answer_tags: Tensor) -> tuple[Tensor, Tensor]:
    """The positions (B,) of the answer's first and last words."""
    inside = (answer_tags != OUTSIDE).long()
    first = inside.argmax(1)
    return first, first + inside.sum(1) - 1
