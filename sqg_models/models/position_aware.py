"""Sun et al. (2018), "Answer-focused and Position-aware Neural Question Generation": their hybrid model."""

from typing import ClassVar, NamedTuple

import torch
import torch.nn.functional as F
from pydantic import NonNegativeInt
from torch import Tensor, nn

from sqg_models.inputs.vocabulary import Vocabulary
from sqg_models.layers.attention import AdditiveAttention
from sqg_models.layers.copying import Pointer, likelihood_loss, next_word_log_probs
from sqg_models.layers.recurrent import BiRNN
from sqg_models.layers.tags import TagEmbedding, answer_edges, at_answer_start
from sqg_models.models.bases.generator import Presets
from sqg_models.models.bases.parsed_model import ParsedBatch, ParsedModel, ParsedSettings, TeacherForced
from sqg_models.models.bases.presets import RECURRENT_PRESETS

INTERROGATIVES = ("what", "who", "whom", "whose", "which", "when", "where", "why", "how")
FARTHEST = 20  # words farther from the answer share one embedding
FROM_INTERROGATIVES, FROM_VOCABULARY, COPY = MODES = range(3)


class PositionAwareSettings(ParsedSettings):
    distance_size: NonNegativeInt = 16
    """Size of the embedding of a word's distance from the answer; 0 leaves the answer-focused model alone."""


class Memory(NamedTuple):
    states: Tensor  # (B, S, D)
    keys: Tensor  # (B, S, A)
    position_keys: Tensor  # (B, S, A)
    answer: Tensor  # (B, D)
    mask: Tensor  # (B, S)
    source: Tensor  # (B, S)
    source_as_output: Tensor  # (B, S)


class State(NamedTuple):
    hidden: Tensor  # (B, D)
    cell: Tensor  # (B, D)
    context: Tensor  # (B, D)
    position_context: Tensor  # (B, D)
    position_attention: Tensor  # (B, S)


class PositionAware(ParsedModel[PositionAwareSettings, Memory, State]):
    settings_type = PositionAwareSettings
    presets: ClassVar[Presets] = RECURRENT_PRESETS

    interrogative_ids: Tensor

    def __init__(self, settings: PositionAwareSettings, vocabulary: Vocabulary) -> None:
        super().__init__(settings, vocabulary)
        size, word_size = settings.hidden_size, settings.embedding_size
        self.dropout = nn.Dropout(settings.dropout)
        self.encoder = BiRNN(nn.LSTM, word_size + self.features_size, size)
        self.first_state = nn.Linear(size, 2 * size)
        self.decoder = nn.LSTMCell(word_size + size, size)
        self.attention = AdditiveAttention(size, size, settings.attention_size)
        self.distances = TagEmbedding(FARTHEST + 1, settings.distance_size)
        self.position_attention = AdditiveAttention(size, size + settings.distance_size, settings.attention_size)
        self.switch = nn.Linear(2 * size + word_size, len(MODES))
        self.interrogative_output = nn.Linear(3 * size, len(INTERROGATIVES))
        self.readout = nn.Linear(2 * size, size)
        self.output = nn.Linear(size, vocabulary.question_size)
        # One that no training question has gets the unknown word's id, which the search never writes.
        ids = torch.tensor(vocabulary.encode_for_output(INTERROGATIVES))
        self.register_buffer("interrogative_ids", ids, persistent=False)

    def encode(self, batch: ParsedBatch) -> tuple[Memory, State]:
        turn, mask = batch.turn, batch.turn.mask
        words = torch.cat([self.dropout(self.embedding(turn.source)), self.embed_features(batch)], dim=-1)
        states, _ = self.encoder(words, mask)  # (B, S, D)
        answer = at_answer_start(states, turn.answer_tags)
        placed = torch.cat([states, self.distances(distances_from_answer(turn.answer_tags))], dim=-1)
        keys = self.attention.key(states), self.position_attention.key(placed)
        hidden, cell = torch.tanh(self.first_state(answer)).chunk(2, dim=-1)
        zeros = torch.zeros_like(answer)
        return (
            Memory(states, *keys, answer, mask, turn.source, turn.source_as_output),
            State(hidden, cell, zeros, zeros, torch.zeros_like(mask, dtype=torch.float)),
        )

    def forward(self, batch: ParsedBatch, progress: float) -> dict[str, Tensor]:
        _, targets, logits, pointer = self.teacher_force(batch)
        return {"likelihood": likelihood_loss(logits, targets, pointer, self.settings.label_smoothing)}

    def teacher_force(self, batch: ParsedBatch) -> TeacherForced:
        turn, steps = batch.turn, batch.steps
        memory, start = self.encode(batch)
        words = self.dropout(steps.pack(self.embed_generated(turn.previous, turn.source)))  # (N, E)
        states = steps.unroll(self._advance, steps.split(words), memory, start)
        prediction = self._predict(words, states, memory.answer[steps.row], turn.source_as_output[steps.row])
        return TeacherForced(steps, steps.pack(turn.targets), *prediction)

    def step(self, previous: Tensor, memory: Memory, state: State) -> tuple[Tensor, State]:
        word = self.embed_generated(previous[:, None], memory.source)[:, 0]
        state = self._advance(word, memory, state)
        return next_word_log_probs(*self._predict(word, state, memory.answer, memory.source_as_output)), state

    def _advance(self, word: Tensor, memory: Memory, state: State) -> State:
        hidden, cell = self.decoder(torch.cat([word, state.position_context], dim=-1), (state.hidden, state.cell))
        context, _ = self.attention(hidden, memory.keys, memory.states, memory.mask)
        near = self.position_attention(hidden, memory.position_keys, memory.states, memory.mask)
        return State(hidden, cell, context, *near)

    def _predict(self, word: Tensor, state: State, answer: Tensor, source_as_output: Tensor) -> tuple[Tensor, Pointer]:
        modes = self.switch(torch.cat([state.context, state.hidden, word], dim=-1)).float()  # (N, 3)
        interrogatives = self.interrogative_output(torch.cat([state.hidden, state.context, answer], dim=-1))  # (N, I)
        readout = torch.tanh(self.readout(torch.cat([state.hidden, state.position_context], dim=-1)))
        # The two modes that generate are mixed here, and the pointer mixes the result with copying.
        share = torch.sigmoid(modes[:, FROM_INTERROGATIVES] - modes[:, FROM_VOCABULARY])[:, None]
        generated = (1 - share) * self.output(self.dropout(readout)).float().softmax(-1)  # (N, V)
        generated = generated.index_add(1, self.interrogative_ids, share * interrogatives.float().softmax(-1))
        pointer = Pointer(1 - modes.softmax(-1)[:, COPY], state.position_attention, source_as_output)
        return generated.clamp(min=torch.finfo(generated.dtype).tiny).log(), pointer


def distances_from_answer(answer_tags: Tensor) -> Tensor:
    """(B, S): 0 within the answer, 1 beside it, and so on up to `FARTHEST`."""
    first, last = answer_edges(answer_tags)
    positions = torch.arange(answer_tags.size(1), device=answer_tags.device)
    return (F.relu(first[:, None] - positions) + F.relu(positions - last[:, None])).clamp(max=FARTHEST)
