"""s2s-a-at-mp-gsa: Zhao et al. (2018), question generation "with Maxout Pointer and Gated Self-attention Networks"."""

from typing import ClassVar

import torch
from pydantic import Field, PositiveInt
from torch import Tensor, nn

from sqg_models.inputs.turns import TurnBatch
from sqg_models.inputs.vocabulary import Vocabulary
from sqg_models.inputs.words import OUTSIDE
from sqg_models.layers.attention import BilinearAttention, GatedSelfAttention
from sqg_models.layers.copying import Pointer, Source, likelihood_loss, next_word_log_probs
from sqg_models.layers.recurrent import BiRNN, DecoderLSTM, LSTMState
from sqg_models.models.bases.generator import Presets
from sqg_models.models.bases.presets import WHOLE_SQUAD_PRESET
from sqg_models.models.bases.turn_model import TurnModel
from sqg_models.models.bases.word_model import WordSettings


class MaxoutPointerSettings(WordSettings):
    hidden_size: int = Field(default=256, ge=2)
    """Size of the decoder's state, and of the encoder's two directions together."""
    layers: PositiveInt = 1
    """LSTM layers in the encoder and in the decoder."""
    answer_tag_size: PositiveInt = 32
    """Size of the embedding that says whether a word is in the answer."""


class MaxoutPointer(TurnModel[MaxoutPointerSettings, Source, LSTMState]):
    settings_type = MaxoutPointerSettings
    presets: ClassVar[Presets] = {
        "default": {"epochs": 10, "learning_rate": 3e-3},
        "squad": WHOLE_SQUAD_PRESET,
        "paper": {
            "embedding_size": 300,
            "freeze_word_vectors": True,
            "hidden_size": 600,
            "layers": 2,
            "answer_tag_size": 3,
            "vocabulary_size": 45_000,
            "question_vocabulary_size": 45_000,
            "min_word_count": 1,
            "optimizer": "sgd",
            "learning_rate": 0.5,
            "schedule": "plateau",
            "warmup": 0.0,
            "epochs": 20,
            "select_by": "loss",
            "beam_size": 10,
            "no_repeat_ngram": 0,
        },
    }

    def __init__(self, settings: MaxoutPointerSettings, vocabulary: Vocabulary) -> None:
        super().__init__(settings, vocabulary)
        size, word_size, layers = settings.hidden_size, settings.embedding_size, settings.layers
        self.dropout = nn.Dropout(settings.dropout)
        self.in_answer = nn.Embedding(2, settings.answer_tag_size)
        self.encoder = BiRNN(nn.LSTM, word_size + settings.answer_tag_size, size, layers, settings.dropout)
        self.self_attention = GatedSelfAttention(size)
        self.decoder = DecoderLSTM(word_size, size, layers, settings.dropout)
        self.attention = BilinearAttention(size, size)
        self.readout = nn.Linear(2 * size, size)
        self.output = nn.Linear(size, vocabulary.question_size)

    def encode(self, batch: TurnBatch) -> tuple[Source, LSTMState]:
        tags = self.in_answer((batch.answer_tags != OUTSIDE).long())
        states, summary = self.encoder(torch.cat([self.dropout(self.embedding(batch.source)), tags], -1), batch.mask)
        states = self.self_attention(self.dropout(states), batch.mask)
        return Source(states, batch.mask, batch.source_as_output), self.decoder.start(summary)

    def forward(self, batch: TurnBatch, progress: float) -> dict[str, Tensor]:
        logits, pointer, _ = self._decode(batch.previous, *self.encode(batch))
        return {"likelihood": likelihood_loss(logits, batch.targets, pointer, self.settings.label_smoothing)}

    def step(self, previous: Tensor, memory: Source, state: LSTMState) -> tuple[Tensor, LSTMState]:
        logits, pointer, state = self._decode(previous[:, None], memory, state)
        return next_word_log_probs(logits[:, 0], pointer.at(0)), state

    def _decode(self, previous: Tensor, memory: Source, state: LSTMState) -> tuple[Tensor, Pointer, LSTMState]:
        """previous: (B, T). Gives logits (B, T, V), their pointer, and the state after the last word."""
        outputs, state = self.decoder.read(self.dropout(self.embed_previous(previous)), state)  # (B, T, D)
        energies = self.attention.energies(outputs, memory.states, memory.mask)  # (B, T, S)
        readout = torch.tanh(self.readout(torch.cat([outputs, energies.softmax(-1) @ memory.states], dim=-1)))
        logits = self.output(self.dropout(readout))
        return logits, maxout_pointer(logits, energies, memory.source_as_output), state


def maxout_pointer(logits: Tensor, energies: Tensor, source: Tensor) -> Pointer:
    """A word's copy score is its highest energy, so repeated words are not favoured.

    logits: (B, T, V). energies: (B, T, S), minus infinity on padding. source: (B, S) output ids.
    """
    first = (source[:, :, None] == source[:, None]).int().argmax(-1)  # (B, S) where each word first occurs
    nowhere = torch.full_like(energies, -torch.inf)
    scores = nowhere.scatter_reduce(-1, first[:, None].expand_as(energies), energies, "amax")
    # One softmax spans the logits and the copy scores. That is a mixture, weighted by each side's share of the sum.
    generate = torch.sigmoid(logits.float().logsumexp(-1) - scores.logsumexp(-1))
    return Pointer(generate, scores.softmax(-1), source[:, None])
