"""CopyNet as Chai & Wan use the name: the pointer-generator of See, Liu and Manning (2017), "Get To The Point"."""

from typing import ClassVar, NamedTuple

import torch
from pydantic import Field, NonNegativeFloat, NonNegativeInt
from torch import Tensor, nn

from sqg_models.inputs.turns import TurnBatch
from sqg_models.inputs.vocabulary import PAD, Vocabulary
from sqg_models.inputs.words import ANSWER_TAGS
from sqg_models.layers.attention import AdditiveAttention
from sqg_models.layers.consistency import Prediction, consistent_losses
from sqg_models.layers.copying import Pointer, next_word_log_probs
from sqg_models.layers.pointer_decoder import DecoderState
from sqg_models.layers.recurrent import BiRNN
from sqg_models.layers.tags import TagEmbedding
from sqg_models.models.bases.generator import Presets
from sqg_models.models.bases.turn_model import TurnModel
from sqg_models.models.bases.word_model import ConsistencySettings


class CopyNetSettings(ConsistencySettings):
    hidden_size: int = Field(default=128, ge=1)
    """Size of the decoder's state, and of each direction of the encoder."""
    answer_tag_size: NonNegativeInt = 32
    """Size of the embedding that marks the answer's words; 0 hides the answer, as in See et al."""
    coverage_weight: NonNegativeFloat = 0.0
    """Weight of the coverage loss, which penalises attending to a word again; 0 turns coverage off."""


class Memory(NamedTuple):
    states: Tensor  # (B, S, 2D)
    keys: Tensor  # (B, S, D)
    mask: Tensor  # (B, S)
    source_as_output: Tensor  # (B, S)


class CopyNet(TurnModel[CopyNetSettings, Memory, DecoderState]):
    settings_type = CopyNetSettings
    presets: ClassVar[Presets] = {
        "default": {"epochs": 10, "learning_rate": 3e-3},
        "paper": {
            "hidden_size": 256,
            "answer_tag_size": 0,
            "dropout": 0.0,
            "vocabulary_size": 50_000,
            "question_vocabulary_size": 50_000,
            "min_word_count": 1,
            "optimizer": "adagrad",
            "learning_rate": 0.15,
            "schedule": "constant",
            "warmup": 0.0,
            "max_gradient_norm": 2.0,
            "batch_size": 16,
            "select_by": "loss",
            "no_repeat_ngram": 0,
        },
    }

    def __init__(self, settings: CopyNetSettings, vocabulary: Vocabulary) -> None:
        super().__init__(settings, vocabulary)
        size, word_size = settings.hidden_size, settings.embedding_size
        self.dropout = nn.Dropout(settings.dropout)
        self.answer_tags = TagEmbedding(ANSWER_TAGS, settings.answer_tag_size)
        self.encoder = BiRNN(nn.LSTM, word_size + settings.answer_tag_size, 2 * size)
        self.first_state = nn.Linear(2 * size, 2 * size)
        self.decoder = nn.LSTMCell(word_size + 2 * size, size)
        self.attention = AdditiveAttention(2 * size, 2 * size, size, coverage=settings.coverage_weight > 0)
        self.generate_gate = nn.Linear(4 * size + word_size, 1)
        self.readout = nn.Linear(3 * size, size)
        self.output = nn.Linear(size, vocabulary.question_size)

    def encode(self, batch: TurnBatch) -> tuple[Memory, DecoderState]:
        words = torch.cat([self.dropout(self.embedding(batch.source)), self.answer_tags(batch.answer_tags)], dim=-1)
        states, summary = self.encoder(words, batch.mask)
        states = self.dropout(states)
        hidden, cell = torch.relu(self.first_state(summary)).chunk(2, dim=-1)
        zeros = torch.zeros_like(batch.mask, dtype=torch.float)
        return (
            Memory(states, self.attention.key(states), batch.mask, batch.source_as_output),
            DecoderState(hidden, cell, torch.zeros_like(summary), zeros, zeros),
        )

    def forward(self, batch: TurnBatch, progress: float) -> dict[str, Tensor]:
        settings = self.settings
        passes, states = zip(*(self._teacher_force(batch) for _ in range(settings.passes(self.training))), strict=True)
        losses = consistent_losses(passes, batch.targets, settings.label_smoothing, settings.consistency_weight)
        if settings.coverage_weight:
            overlap = torch.minimum(states[0].attention, states[0].coverage).sum(-1)  # (B, T), equation 12
            losses["coverage"] = settings.coverage_weight * (overlap * (batch.targets != PAD)).sum()
        return losses

    def step(self, previous: Tensor, memory: Memory, state: DecoderState) -> tuple[Tensor, DecoderState]:
        word = self.embed_previous(previous)
        state = self._advance(word, memory, state)
        return next_word_log_probs(*self._predict(word, state, memory.source_as_output)), state  # equation 9

    def _teacher_force(self, batch: TurnBatch) -> tuple[Prediction, DecoderState]:
        memory, state = self.encode(batch)
        words = self.dropout(self.embed_previous(batch.previous))  # (B, T, E)
        history = []
        for word in words.unbind(1):
            state = self._advance(word, memory, state)
            history.append(state)
        steps = DecoderState(*(torch.stack(part, dim=1) for part in zip(*history, strict=True)))  # each (B, T, ...)
        return self._predict(words, steps, memory.source_as_output[:, None]), steps

    def _advance(self, word: Tensor, memory: Memory, state: DecoderState) -> DecoderState:
        hidden, cell = self.decoder(torch.cat([word, state.context], dim=-1), (state.hidden, state.cell))
        coverage = state.coverage + state.attention  # equation 10
        query = torch.cat([hidden, cell], dim=-1)
        context, attention = self.attention(query, memory.keys, memory.states, memory.mask, coverage)  # 1-3 and 11
        return DecoderState(hidden, cell, context, attention, coverage)

    def _predict(self, word: Tensor, state: DecoderState, source_as_output: Tensor) -> tuple[Tensor, Pointer]:
        logits = self.output(self.dropout(self.readout(torch.cat([state.hidden, state.context], dim=-1))))  # 4
        gate = self.generate_gate(torch.cat([state.context, state.cell, state.hidden, word], dim=-1))  # 8
        return logits, Pointer(torch.sigmoid(gate[..., 0].float()), state.attention, source_as_output)
