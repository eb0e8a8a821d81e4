"""HRAN: Xing et al. (2018), "Hierarchical Recurrent Attention Network for Response Generation"."""

from typing import ClassVar, NamedTuple

import torch
from pydantic import Field
from torch import Tensor, nn

from sqg_models.inputs.history import HistoryBatch
from sqg_models.inputs.vocabulary import Vocabulary
from sqg_models.layers.attention import AdditiveAttention
from sqg_models.layers.copying import likelihood_loss, next_word_log_probs
from sqg_models.layers.utterances import UtteranceEncoder
from sqg_models.models.bases.dialogue import DIALOGUE_PRESET, DialogueSettings, latest_utterances
from sqg_models.models.bases.generator import Presets
from sqg_models.models.bases.history_model import HistoryModel


class HRANSettings(DialogueSettings):
    hidden_size: int = Field(default=128, ge=2)
    """Size of the decoder's state, of the utterance states, and of the word encoder's two directions together."""


class Utterance(NamedTuple):
    states: Tensor  # (B, W, D)
    keys: Tensor  # (B, W, D)
    mask: Tensor  # (B, W)
    present: Tensor  # (B,) whether the row has this utterance


Memory = list[Utterance]
"""The newest first: the answer, its sentence, then the earlier turns."""


class HRAN(HistoryModel[HRANSettings, Memory, Tensor]):
    """The decoder's state is the GRU's (B, D)."""

    settings_type = HRANSettings
    presets: ClassVar[Presets] = {
        "default": DIALOGUE_PRESET | {"epochs": 16},
        "paper": {
            "word_vectors": None,
            "freeze_word_vectors": False,
            "embedding_size": 620,
            "hidden_size": 1000,
            "history_turns": 3,
            "dropout": 0.5,
            "label_smoothing": 0.0,
            "vocabulary_size": 40_000,
            "question_vocabulary_size": 40_000,
            "min_word_count": 1,
            "learning_rate": 5e-4,
            "schedule": "plateau",
            "warmup": 0.0,
            "max_gradient_norm": 1.0,
            "epochs": 20,
            "batch_size": 128,
            "select_by": "loss",
            "beam_size": 10,
            "length_penalty": 1.0,
            "no_repeat_ngram": 0,
        },
    }

    def __init__(self, settings: HRANSettings, vocabulary: Vocabulary) -> None:
        super().__init__(settings, vocabulary)
        size, word_size = settings.hidden_size, settings.embedding_size
        self.dropout = nn.Dropout(settings.dropout)
        self.encoder = UtteranceEncoder(nn.GRU, word_size, settings.answer_tag_size, size, settings.dropout)
        self.word_attention = AdditiveAttention(2 * size, size, size)
        self.utterance_cell = nn.GRUCell(size, size)
        self.utterance_attention = AdditiveAttention(size, size, size)
        self.first_state = nn.Linear(size, size)
        self.decoder = nn.GRUCell(word_size + size, size)
        self.readout = nn.Linear(2 * size + word_size, size)
        self.output = nn.Linear(size, vocabulary.question_size)

    def encode(self, batch: HistoryBatch) -> tuple[Memory, Tensor]:
        earlier, _ = self.encoder(self.embedding(batch.history), batch.history_mask)  # (B, K, W, D)
        oldest_first = list(zip(earlier.unbind(1), batch.history_mask.unbind(1), strict=True))
        for words, mask, tags in latest_utterances(self.embedding(batch.source), batch, self.settings):
            states, summary = self.encoder(words, mask, tags)  # the last summary starts the decoder
            oldest_first.append((states, mask))
        memory = [
            # An absent utterance is left unmasked, since a softmax over no positions is NaN.
            Utterance(states, self.word_attention.key(states), mask | ~mask[:, :1], present=mask[:, 0])
            for states, mask in reversed(oldest_first)
        ]
        return memory, torch.tanh(self.first_state(summary))

    def forward(self, batch: HistoryBatch, progress: float) -> dict[str, Tensor]:
        memory, state = self.encode(batch)
        steps = []
        for word in self.dropout(self.embed_previous(batch.previous)).unbind(1):
            features, state = self._advance(word, memory, state)
            steps.append(features)
        logits = self._predict(torch.stack(steps, dim=1))  # (B, T, V)
        return {"likelihood": likelihood_loss(logits, batch.targets, smoothing=self.settings.label_smoothing)}

    def step(self, previous: Tensor, memory: Memory, state: Tensor) -> tuple[Tensor, Tensor]:
        features, state = self._advance(self.embed_previous(previous), memory, state)
        return next_word_log_probs(self._predict(features)), state

    def attend(self, memory: Memory, state: Tensor) -> Tensor:
        """The context (B, D). The decoder's state weighs the words, so each step encodes the utterances anew."""
        level, levels = torch.zeros_like(state), []
        for utterance in memory:
            query = torch.cat([state, level], dim=-1)
            pooled, _ = self.word_attention(query, utterance.keys, utterance.states, utterance.mask)
            level = torch.where(utterance.present[:, None], self.utterance_cell(pooled, level), level)
            levels.append(level)
        stacked = torch.stack(levels, dim=1)  # (B, utterances, D)
        present = torch.stack([utterance.present for utterance in memory], dim=1)
        keys = self.utterance_attention.key(stacked)
        context: Tensor = self.utterance_attention(state, keys, stacked, present)[0]
        return context

    def _advance(self, word: Tensor, memory: Memory, state: Tensor) -> tuple[Tensor, Tensor]:
        context = self.attend(memory, state)
        state = self.decoder(torch.cat([word, context], dim=-1), state)
        return torch.cat([state, context, word], dim=-1), state

    def _predict(self, features: Tensor) -> Tensor:
        logits: Tensor = self.output(self.dropout(torch.tanh(self.readout(features))))
        return logits
