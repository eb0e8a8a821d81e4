"""Chen, Wu and Zaki (2020), "Reinforcement Learning Based Graph-to-Sequence Model for Natural Question Generation"."""

from collections.abc import Sequence
from typing import ClassVar

import torch
from pydantic import Field, NonNegativeFloat
from torch import Tensor, nn

from sqg_models.decoding.sampling import sampled_and_greedy
from sqg_models.decoding.teacher_forcing import Steps
from sqg_models.hardware import to_device
from sqg_models.inputs.batches import decoder_inputs_and_targets
from sqg_models.inputs.vocabulary import END, PAD, Vocabulary
from sqg_models.layers.attention import masked_softmax
from sqg_models.layers.copying import likelihood_loss, log_likelihoods, next_word_log_probs
from sqg_models.layers.dropout import without_dropout
from sqg_models.layers.pointer_decoder import Attended, DecoderState, PointerDecoder
from sqg_models.layers.recurrent import BiRNN
from sqg_models.layers.tags import answer_words
from sqg_models.metrics.bleu import ORDERS, bleu, bleu_counts
from sqg_models.models.bases.generator import Presets
from sqg_models.models.bases.graph_model import (
    GRAPH_PAPER_PRESET,
    GRAPH_SQUAD_PRESET,
    GraphModel,
    GraphSettings,
)
from sqg_models.models.bases.parsed_model import ParsedBatch, TeacherForced
from sqg_models.models.bases.presets import DEFAULT_PRESET

_PAPER_PRESET = GRAPH_PAPER_PRESET | {"answer_tag_size": 0, "reinforcement_share": 0.0}


class Graph2SeqSettings(GraphSettings):
    coverage_weight: NonNegativeFloat = 0.4
    """Weight of the coverage loss, which penalises attending to a word again; 0 turns coverage off."""
    reinforcement_share: float = Field(default=0.05, ge=0, le=1)
    """The last share of the training, in which sampled questions are rewarded for their BLEU-4."""
    reinforcement_weight: float = Field(default=0.99, ge=0, le=1)
    """In that stage, the weight of the reward's loss. The other losses have the rest."""


class Alignment(nn.Module):
    """For each word of the passage, a mean of the answer's words, weighted by ReLU(W p) . ReLU(W a)."""

    def __init__(self, input_size: int, size: int) -> None:
        super().__init__()
        self.project = nn.Sequential(nn.Linear(input_size, size, bias=False), nn.ReLU())

    def forward(self, passage: Tensor, answer: Tensor, values: Tensor, answer_mask: Tensor) -> Tensor:
        """passage: (B, S, I), answer: (B, L, I), values: (B, L, D), answer_mask: (B, L). Gives (B, S, D)."""
        return masked_softmax(self.project(passage) @ self.project(answer).mT, answer_mask[:, None]) @ values


class Graph2Seq(GraphModel[Graph2SeqSettings, Attended, DecoderState]):
    settings_type = Graph2SeqSettings
    presets: ClassVar[Presets] = {
        "default": DEFAULT_PRESET | {"hops": 3},
        "squad": GRAPH_SQUAD_PRESET,
        "paper": _PAPER_PRESET,
        "paper-reinforcement": _PAPER_PRESET | {"reinforcement_share": 1.0, "learning_rate": 1e-5},
    }

    def __init__(self, settings: Graph2SeqSettings, vocabulary: Vocabulary) -> None:
        super().__init__(settings, vocabulary)
        size, word_size = settings.hidden_size, settings.embedding_size
        self.word_alignment = Alignment(word_size, size)
        self.passage_encoder = BiRNN(nn.LSTM, self.vectors_size + word_size + self.features_size, size)
        self.answer_encoder = BiRNN(nn.LSTM, self.vectors_size, size)
        self.state_alignment = Alignment(self.vectors_size + size, size)
        self.aligned_encoder = BiRNN(nn.LSTM, 2 * size, size)
        self.first_state = nn.Linear(size, 2 * size)
        self.decoder = PointerDecoder(word_size, size, size, settings.attention_size, settings.coverage_weight > 0)

    def encode(self, batch: ParsedBatch) -> tuple[Attended, DecoderState]:
        turn, mask, graph = batch.turn, batch.turn.mask, batch.graph
        nodes = graph.layout.pad(self.encoder_graph(graph.layout.unpad(self._align(batch)), graph))  # (B, S, D)
        hidden, cell = self.first_state(self.pool(nodes, mask)).chunk(2, dim=-1)
        return (
            Attended(self.decoder.nodes(nodes), mask, turn.source, turn.source_as_output),
            self.decoder.start(hidden, cell, torch.zeros_like(hidden), mask),
        )

    def forward(self, batch: ParsedBatch, progress: float) -> dict[str, Tensor]:
        settings = self.settings
        memory, start = self.encode(batch)
        (_, targets, logits, pointer), states = self._teacher_force(
            batch.turn.previous, batch.turn.targets, batch.steps, memory, start
        )
        losses = {"likelihood": likelihood_loss(logits, targets, pointer, settings.label_smoothing)}
        if settings.coverage_weight:
            losses["coverage"] = settings.coverage_weight * torch.minimum(states.attention, states.coverage).sum()
        if self.training and settings.reinforcement_share and progress >= 1 - settings.reinforcement_share:
            weight = settings.reinforcement_weight
            losses = {name: (1 - weight) * loss for name, loss in losses.items()}
            losses["reinforcement"] = weight * self._self_critical_loss(batch.turn.targets, memory, start)
        return losses

    def teacher_force(self, batch: ParsedBatch) -> TeacherForced:
        return self._teacher_force(batch.turn.previous, batch.turn.targets, batch.steps, *self.encode(batch))[0]

    def step(self, previous: Tensor, memory: Attended, state: DecoderState) -> tuple[Tensor, DecoderState]:
        word = self.embed_generated(previous[:, None], memory.source)[:, 0]
        state = self._advance(word, memory, state)
        return next_word_log_probs(*self.predict(word, state, memory.source_as_output)), state

    def _align(self, batch: ParsedBatch) -> Tensor:
        """The deep alignment network (B, S, D): the passage attends to the answer by its words, then by its states."""
        mask, own = batch.turn.mask, slice(self.settings.embedding_size)
        passage = self.embed_words(batch)
        answer, answer_mask = answer_words(passage, batch.turn.answer_tags, batch.turn.longest_answer)

        aligned = self.word_alignment(passage[..., own], answer[..., own], answer[..., own], answer_mask)
        words = torch.cat([passage, aligned, self.embed_features(batch)], dim=-1)
        passage_states = self.rnn_dropout(self.passage_encoder(words, mask)[0])
        answer_states = self.rnn_dropout(self.answer_encoder(answer, answer_mask)[0])

        passage, answer = torch.cat([passage, passage_states], dim=-1), torch.cat([answer, answer_states], dim=-1)
        aligned = self.state_alignment(passage, answer, answer_states, answer_mask)
        states: Tensor = self.rnn_dropout(self.aligned_encoder(torch.cat([passage_states, aligned], dim=-1), mask)[0])
        return states

    def _teacher_force(
        self, previous: Tensor, targets: Tensor, steps: Steps, memory: Attended, start: DecoderState
    ) -> tuple[TeacherForced, DecoderState]:
        words = steps.pack(self.embedding_dropout(self.embed_generated(previous, memory.source)))  # (N, E)
        states = steps.unroll(self._advance, steps.split(words), memory, start)
        prediction = self.predict(words, states, memory.source_as_output[steps.row])
        return TeacherForced(steps, steps.pack(targets), *prediction), states

    def _advance(self, word: Tensor, memory: Attended, state: DecoderState) -> DecoderState:
        return self.decoder.advance(word, memory.nodes, memory.mask, state)

    def _self_critical_loss(self, references: Tensor, memory: Attended, start: DecoderState) -> Tensor:
        """Self-critical sequence training: REINFORCE, with the greedy question's reward as the baseline."""
        with without_dropout(self):  # a question must be scored by the policy that drew it
            sampled, greedy = self._sampled_and_greedy(memory, start)
            previous, grid = decoder_inputs_and_targets(sampled)  # each (B, T)
            as_reference = to_device((previous, grid, Steps.of(grid)), self.device)
            (steps, targets, logits, pointer), _ = self._teacher_force(*as_reference, memory, start)
        wanted = [[word for word in row if word not in (END, PAD)] for row in references.tolist()]
        advantage = to_device(rewards(sampled, wanted) - rewards(greedy, wanted), self.device)  # (B,)
        return -(advantage[steps.row] * log_likelihoods(logits, targets, pointer)).sum()

    def _sampled_and_greedy(self, memory: Attended, start: DecoderState) -> tuple[list[list[int]], list[list[int]]]:
        one_each = torch.ones(len(memory.mask), dtype=torch.long, device=self.device)
        return sampled_and_greedy(self.step, memory, start, one_each, self.settings)


def rewards(questions: Sequence[Sequence[int]], references: Sequence[Sequence[int]]) -> Tensor:
    """Each question's BLEU-4, from 0 to 1.

    Orders 2 to 4 have add-one smoothing, or every question without a matching 4-gram would score zero.
    """
    counts = bleu_counts(*([" ".join(map(str, ids)) for ids in side] for side in (questions, references)))
    matched, proposed = counts[:, : len(ORDERS)], counts[:, len(ORDERS) : -1]
    matched[:, 1:] += 1
    proposed[:, 1:] += 1
    return torch.from_numpy(bleu(counts)[:, -1] / 100).float()
