"""An LSTM decoder with a copy gate, for models that supply their own attention."""

import torch
from torch import Tensor, nn

from sqg_models.layers.attention import BilinearAttention
from sqg_models.layers.copying import Pointer, Source
from sqg_models.layers.recurrent import DecoderLSTM, LSTMState


class FusedDecoder(nn.Module):
    """There is no input feeding, so training reads a whole question in one fused call."""

    def __init__(self, word_size: int, size: int, layers: int, dropout: float) -> None:
        super().__init__()
        self.rnn = DecoderLSTM(word_size, size, layers, dropout)
        self.readout = nn.Linear(2 * size, size)
        self.generate_gate = nn.Linear(2 * size + word_size, 1)
        self.dropout = nn.Dropout(dropout)

    def forward(self, words: Tensor, state: LSTMState) -> tuple[Tensor, LSTMState]:
        """words: (B, T, E). Gives the queries for attention (B, T, D) and the state after the last word."""
        return self.rnn.read(self.dropout(words), state)

    def attend(
        self, words: Tensor, state: LSTMState, source: Source, attention: BilinearAttention
    ) -> tuple[Tensor, Pointer, LSTMState]:
        """`forward` and `read_out` over one source. Gives the output layer's input, the pointer and the last state."""
        queries, state = self(words, state)
        contexts, weights = attention(queries, source.states, source.mask)
        features, generate = self.read_out(words, queries, contexts)
        return features, Pointer(generate, weights, source.source_as_output[:, None]), state

    def read_out(self, words: Tensor, queries: Tensor, contexts: Tensor) -> tuple[Tensor, Tensor]:
        """The output layer's input (B, T, D), and the probability of generating rather than copying (B, T)."""
        features = torch.tanh(self.readout(torch.cat([queries, contexts], dim=-1)))
        gate = self.generate_gate(torch.cat([queries, contexts, words], dim=-1))[..., 0]
        return self.dropout(features), torch.sigmoid(gate.float())
