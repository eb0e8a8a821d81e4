"""NQG++: Zhou et al. (2017), "Neural Question Generation from Text: A Preliminary Study"."""

from typing import ClassVar, NamedTuple

import torch
from pydantic import NonNegativeInt
from torch import Tensor, nn

from sqg_models.inputs.vocabulary import Vocabulary
from sqg_models.layers.attention import AdditiveAttention
from sqg_models.layers.copying import Pointer, next_word_log_probs, switch_loss
from sqg_models.layers.recurrent import BiRNN
from sqg_models.models.bases.generator import Presets
from sqg_models.models.bases.parsed_model import ParsedBatch, ParsedModel, ParsedSettings, TeacherForced
from sqg_models.models.bases.presets import RECURRENT_PRESETS

MAXOUT_PIECES = 2


class NQGSettings(ParsedSettings):
    common_words: NonNegativeInt = 100
    """The copy switch learns to copy every word of the sentence, except this many commonest question words."""


class Memory(NamedTuple):
    states: Tensor  # (B, S, D)
    keys: Tensor  # (B, S, A)
    mask: Tensor  # (B, S)
    source: Tensor  # (B, S)
    source_as_output: Tensor  # (B, S)


class State(NamedTuple):
    hidden: Tensor  # (B, D)
    context: Tensor  # (B, D)
    attention: Tensor  # (B, S)


class NQG(ParsedModel[NQGSettings, Memory, State]):
    settings_type = NQGSettings
    presets: ClassVar[Presets] = {
        **RECURRENT_PRESETS,
        "paper": {
            "embedding_size": 300,
            "freeze_word_vectors": False,
            "hidden_size": 512,
            "attention_size": 512,
            "vocabulary_size": 20_000,
            "question_vocabulary_size": 20_000,
            "common_words": 20_000,
            "min_word_count": 1,
            "max_source_words": 100,
            "dropout": 0.5,
            "epochs": 20,
            "batch_size": 64,
            "learning_rate": 1e-3,
            "schedule": "constant",
            "warmup": 0.0,
            "select_by": "bleu_4",
            "no_repeat_ngram": 0,
        },
    }

    def __init__(self, settings: NQGSettings, vocabulary: Vocabulary) -> None:
        super().__init__(settings, vocabulary)
        size, word_size = settings.hidden_size, settings.embedding_size
        self.dropout = nn.Dropout(settings.dropout)
        self.encoder = BiRNN(nn.GRU, word_size + self.features_size, size)
        self.first_state = nn.Linear(size - size // 2, size)
        self.decoder = nn.GRUCell(word_size + size, size)
        self.attention = AdditiveAttention(size, size, settings.attention_size)
        self.copy_switch = nn.Linear(2 * size, 1)
        self.readout = nn.Linear(word_size + 2 * size, size // MAXOUT_PIECES * MAXOUT_PIECES)
        self.output = nn.Linear(size // MAXOUT_PIECES, vocabulary.question_size)

    def encode(self, batch: ParsedBatch) -> tuple[Memory, State]:
        turn, mask = batch.turn, batch.turn.mask
        words = torch.cat([self.dropout(self.embedding(turn.source)), self.embed_features(batch)], dim=-1)
        states, summary = self.encoder(words, mask)
        last_backward = summary[:, self.settings.hidden_size // 2 :]
        return (
            Memory(states, self.attention.key(states), mask, turn.source, turn.source_as_output),
            State(
                torch.tanh(self.first_state(last_backward)), torch.zeros_like(summary), torch.zeros_like(mask.float())
            ),
        )

    def forward(self, batch: ParsedBatch, progress: float) -> dict[str, Tensor]:
        _, targets, logits, pointer = self.teacher_force(batch)
        in_source = (pointer.source == targets[:, None]).any(-1)
        copied = in_source & self.is_rare(targets, self.settings.common_words)
        return {"likelihood": switch_loss(logits, targets, pointer, copied, self.settings.label_smoothing)}

    def teacher_force(self, batch: ParsedBatch) -> TeacherForced:
        turn, steps = batch.turn, batch.steps
        words = self.dropout(steps.pack(self.embed_generated(turn.previous, turn.source)))  # (N, E)
        states = steps.unroll(self._advance, steps.split(words), *self.encode(batch))
        return TeacherForced(
            steps, steps.pack(turn.targets), *self._predict(words, states, turn.source_as_output[steps.row])
        )

    def step(self, previous: Tensor, memory: Memory, state: State) -> tuple[Tensor, State]:
        word = self.embed_generated(previous[:, None], memory.source)[:, 0]
        state = self._advance(word, memory, state)
        return next_word_log_probs(*self._predict(word, state, memory.source_as_output)), state

    def _advance(self, word: Tensor, memory: Memory, state: State) -> State:
        hidden = self.decoder(torch.cat([word, state.context], dim=-1), state.hidden)
        return State(hidden, *self.attention(hidden, memory.keys, memory.states, memory.mask))

    def _predict(self, word: Tensor, state: State, source_as_output: Tensor) -> tuple[Tensor, Pointer]:
        readout = self.readout(torch.cat([word, state.hidden, state.context], dim=-1))
        maxout = readout.unflatten(-1, (MAXOUT_PIECES, -1)).amax(-2)
        copy = self.copy_switch(torch.cat([state.hidden, state.context], dim=-1))[..., 0].float()
        return self.output(self.dropout(maxout)), Pointer(torch.sigmoid(-copy), state.attention, source_as_output)
