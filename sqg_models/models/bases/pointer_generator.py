"""The base of the baselines that add to a pointer-generator over tagged words (See et al. 2017; Zhou et al. 2017)."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import ClassVar, NamedTuple, Self

import torch
from torch import Tensor, nn

from sqg_models.decoding.teacher_forcing import Steps
from sqg_models.inputs.batches import decoder_inputs_and_targets
from sqg_models.inputs.turns import TurnBatch
from sqg_models.inputs.vocabulary import PAD, Vocabulary
from sqg_models.layers.copying import Pointer, likelihood_loss, log_likelihoods, next_word_log_probs
from sqg_models.layers.pointer_decoder import Attended, DecoderState, PointerDecoder
from sqg_models.layers.recurrent import BiRNN
from sqg_models.models.bases.generator import B, Presets
from sqg_models.models.bases.parsed_model import P, ParsedBase, ParsedBatch, X
from sqg_models.models.bases.presets import RECURRENT_PRESETS


class Wanted(NamedTuple):
    """What a decoder is to write, for each row of a batch."""

    previous: Tensor  # (B, T)
    targets: Tensor  # (B, T)
    steps: Steps

    @classmethod
    def of(cls, rows: Sequence[Sequence[int]]) -> Self:
        previous, targets = decoder_inputs_and_targets(rows)
        return cls(previous, targets, Steps.of(targets))

    @classmethod
    def references(cls, batch: ParsedBatch) -> Self:
        return cls(batch.turn.previous, batch.turn.targets, batch.steps)

    @property
    def lengths(self) -> Tensor:
        """(B,), each with its END."""
        return (self.targets != PAD).sum(1)


class Decoded(NamedTuple):
    """The predictions for N target tokens, and the state after each."""

    steps: Steps
    targets: Tensor  # (N,)
    logits: Tensor  # (N, V)
    pointer: Pointer
    states: DecoderState

    def loss(self, smoothing: float) -> Tensor:
        return likelihood_loss(self.logits, self.targets, self.pointer, smoothing)

    def log_likelihoods(self, smoothing: float = 0.0) -> Tensor:
        """(B,), of each row's whole text."""
        return self.steps.unpack(log_likelihoods(self.logits, self.targets, self.pointer, smoothing)).sum(1)


class PointerGenerator(ParsedBase[P, X, B, Attended, DecoderState]):
    presets: ClassVar[Presets] = RECURRENT_PRESETS

    @abstractmethod
    def __init__(
        self, settings: P, vocabulary: Vocabulary, *, extra_size: int = 0, node_size: int = 0, coverage: bool = False
    ) -> None:
        """The encoder reads `extra_size` more features of each word. By default the decoder attends to its states."""
        super().__init__(settings, vocabulary)
        size, word_size = settings.hidden_size, settings.embedding_size
        self.dropout = nn.Dropout(settings.dropout)
        self.encoder = BiRNN(nn.LSTM, word_size + self.features_size + extra_size, size)
        self.first_state = nn.Linear(size, 2 * size)
        self.decoder = PointerDecoder(word_size, size, node_size or size, settings.attention_size, coverage)
        self.output = nn.Linear(size, vocabulary.question_size)

    def read(self, batch: ParsedBatch, *extra: Tensor) -> tuple[Tensor, Tensor]:
        """The encoder's states (B, S, D) and summary (B, D). Each of `extra` is (B, S, ...)."""
        words = torch.cat([self.dropout(self.embedding(batch.turn.source)), self.embed_features(batch), *extra], dim=-1)
        states, summary = self.encoder(words, batch.turn.mask)
        return self.dropout(states), summary

    def begin(
        self, turn: TurnBatch, nodes: Tensor, summary: Tensor, decoder: PointerDecoder | None = None
    ) -> tuple[Attended, DecoderState]:
        """The memory of `nodes` (B, S, M), and the first state, from `summary` (B, D)."""
        decoder = decoder or self.decoder
        hidden, cell = torch.tanh(self.first_state(summary)).chunk(2, dim=-1)
        return (
            Attended(decoder.nodes(nodes), turn.mask, turn.source, turn.source_as_output),
            decoder.start(hidden, cell, torch.zeros_like(hidden), turn.mask),
        )

    def decode(
        self,
        wanted: Wanted,
        memory: Attended,
        start: DecoderState,
        head: tuple[PointerDecoder, nn.Linear] | None = None,
    ) -> Decoded:
        """Teacher forcing. `head` is another decoder with its output layer, for a second task."""
        (decoder, output), steps = head or (self.decoder, self.output), wanted.steps

        def advance(word: Tensor, memory: Attended, state: DecoderState) -> DecoderState:
            return decoder.advance(word, memory.nodes, memory.mask, state)

        words = self.dropout(steps.pack(self.embed_generated(wanted.previous, memory.source)))  # (N, E)
        states = steps.unroll(advance, steps.split(words), memory, start)
        readout, generate = decoder.read(words, states)
        pointer = Pointer(generate, states.attention, memory.source_as_output[steps.row])
        return Decoded(steps, steps.pack(wanted.targets), output(self.dropout(readout)), pointer, states)

    def step(self, previous: Tensor, memory: Attended, state: DecoderState) -> tuple[Tensor, DecoderState]:
        word = self.embed_generated(previous[:, None], memory.source)[:, 0]
        state = self.decoder.advance(word, memory.nodes, memory.mask, state)
        readout, generate = self.decoder.read(word, state)
        pointer = Pointer(generate, state.attention, memory.source_as_output)
        return next_word_log_probs(self.output(readout), pointer), state
