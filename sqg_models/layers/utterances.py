"""An encoder for the utterances of a conversation, each read alone."""

import torch
from torch import Tensor, nn

from sqg_models.inputs.words import ANSWER_TAGS, OUTSIDE
from sqg_models.layers.recurrent import BiRNN
from sqg_models.layers.tags import TagEmbedding


class UtteranceEncoder(nn.Module):
    """A bidirectional encoder over `[word; answer tag]`, with dropout on its inputs and outputs."""

    def __init__(
        self, cell: type[nn.LSTM | nn.GRU], word_size: int, tag_size: int, size: int, dropout: float, layers: int = 1
    ) -> None:
        super().__init__()
        self.tags = TagEmbedding(ANSWER_TAGS, tag_size)
        self.rnn = BiRNN(cell, word_size + tag_size, size, layers, dropout)
        self.dropout = nn.Dropout(dropout)

    def forward(self, words: Tensor, mask: Tensor, tags: Tensor | None = None) -> tuple[Tensor, Tensor]:
        """words: (..., W, E), mask and tags: (..., W). Gives every state (..., W, D) and summaries (..., D).

        Without `tags`, no word is an answer's. An utterance that is all padding gives finite values that mean nothing.
        """
        tags = torch.full_like(mask, OUTSIDE, dtype=torch.long) if tags is None else tags
        inputs = torch.cat([self.dropout(words), self.tags(tags)], dim=-1)
        states, summaries = self.rnn(inputs.flatten(0, -3), mask.flatten(0, -2))
        rows = mask.shape[:-1]
        return self.dropout(states).unflatten(0, rows), self.dropout(summaries).unflatten(0, rows)
