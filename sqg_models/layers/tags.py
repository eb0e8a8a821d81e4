"""Embeddings of a word's tags, which a size of zero turns off."""

from torch import Tensor, nn


class TagEmbedding(nn.Embedding):
    def forward(self, tags: Tensor) -> Tensor:
        """(...) -> (..., size). Without features there is no look-up, whose backward pass CUDA cannot run."""
        return super().forward(tags) if self.embedding_dim else self.weight.new_zeros(*tags.shape, 0)
