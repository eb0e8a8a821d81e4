"""Seq2seq: Du, Shao and Cardie (2017), "Learning to Ask"."""

from typing import ClassVar

import torch
import torch.nn.functional as F
from pydantic import Field, PositiveInt
from torch import Tensor, nn

from sqg_models.inputs.turns import TurnBatch
from sqg_models.inputs.vocabulary import UNKNOWN, Vocabulary
from sqg_models.layers.attention import BilinearAttention
from sqg_models.layers.copying import Source, likelihood_loss
from sqg_models.layers.recurrent import BiRNN, DecoderLSTM, LSTMState
from sqg_models.models.bases.generator import Presets
from sqg_models.models.bases.turn_model import DU_2017_PRESET, TurnModel
from sqg_models.models.bases.word_model import WordSettings


class Seq2SeqSettings(WordSettings):
    hidden_size: int = Field(default=256, ge=2)
    """Size of the decoder's state, and of the encoder's two directions together."""
    layers: PositiveInt = 2
    """LSTM layers in the encoder and in the decoder."""


class Seq2Seq(TurnModel[Seq2SeqSettings, Source, LSTMState]):
    settings_type = Seq2SeqSettings
    presets: ClassVar[Presets] = {
        "default": {"epochs": 12, "learning_rate": 2e-3},
        "paper": DU_2017_PRESET,
    }

    def __init__(self, settings: Seq2SeqSettings, vocabulary: Vocabulary) -> None:
        super().__init__(settings, vocabulary)
        size, layers = settings.hidden_size, settings.layers
        self.dropout = nn.Dropout(settings.dropout)
        self.encoder = BiRNN(nn.LSTM, settings.embedding_size, size, layers, settings.dropout)
        self.decoder = DecoderLSTM(settings.embedding_size, size, layers, settings.dropout)
        self.attention = BilinearAttention(size, size)
        self.readout = nn.Linear(2 * size, size)
        self.output = nn.Linear(size, vocabulary.question_size)

    def encode(self, batch: TurnBatch) -> tuple[Source, LSTMState]:
        states, summary = self.encoder(self.dropout(self.embedding(batch.source)), batch.mask)
        return Source(states, batch.mask, batch.source_as_output), self.decoder.start(summary)

    def forward(self, batch: TurnBatch, progress: float) -> dict[str, Tensor]:
        logits, _, _ = self._decode(batch.previous, *self.encode(batch))
        return {"likelihood": likelihood_loss(logits, batch.targets, smoothing=self.settings.label_smoothing)}

    def step(self, previous: Tensor, memory: Source, state: LSTMState) -> tuple[Tensor, LSTMState]:
        logits, attention, state = self._decode(previous[:, None], memory, state)
        probs = F.pad(logits[:, 0].float().softmax(-1), (0, attention.size(-1)))  # (B, V + S)
        # UNK replacement: the unknown word's probability goes to the most attended source word.
        attended = memory.source_as_output.gather(1, attention[:, 0].argmax(-1, keepdim=True))  # (B, 1)
        probs = probs.scatter_add(1, attended, probs[:, UNKNOWN, None])
        probs[:, UNKNOWN] = 0
        return probs.log(), state

    def _decode(self, previous: Tensor, memory: Source, state: LSTMState) -> tuple[Tensor, Tensor, LSTMState]:
        """previous: (B, T). Gives logits (B, T, V), attention (B, T, S) and the state after the last word."""
        outputs, state = self.decoder.read(self.dropout(self.embed_previous(previous)), state)  # (B, T, D)
        context, attention = self.attention(outputs, memory.states, memory.mask)
        readout = torch.tanh(self.readout(torch.cat([outputs, context], dim=-1)))
        return self.output(self.dropout(readout)), attention, state
