"""Fei, Zhang and Zhou (2021), "Iterative GNN-based Decoder for Question Generation". Numbers are its equations."""

from collections.abc import Iterator, Sequence
from typing import ClassVar, Literal, NamedTuple

import torch
from pydantic import NonNegativeInt, PositiveInt
from torch import Tensor, nn

from sqg_models.hardware import is_asynchronous
from sqg_models.inputs.syntax_features import Trees
from sqg_models.inputs.turns import TurnBatch
from sqg_models.inputs.vocabulary import Vocabulary
from sqg_models.inputs.words import OUTSIDE
from sqg_models.layers.attention import AdditiveAttention
from sqg_models.layers.copying import likelihood_loss, next_word_log_probs
from sqg_models.layers.ggnn import BiGGNN, RelationGGNN
from sqg_models.layers.graph_plans import Kinds, Versions
from sqg_models.layers.pointer_decoder import DecoderState, Nodes, PointerDecoder
from sqg_models.layers.recurrent import BiRNN
from sqg_models.layers.tags import answer_words
from sqg_models.models.bases.generator import Presets
from sqg_models.models.bases.graph_model import (
    GRAPH_PAPER_PRESET,
    GRAPH_SQUAD_PRESET,
    GraphModel,
    GraphSettings,
)
from sqg_models.models.bases.parsed_model import ParsedBatch, ParsedExample, TeacherForced
from sqg_models.models.bases.presets import DEFAULT_PRESET

COPIED, ANSWER, NOT_COPIED = range(3)
ROLES = 3


class IGNDSettings(GraphSettings):
    relations: bool = True
    """Add the relational embedding, from the labels of each word's edges."""
    decoder: Literal["exact", "light", "plain"] = "exact"
    """The decoder's graph: exact runs over nodes and role tags, as published; light over tags alone; plain has none."""
    update_tags: bool = True
    """Tag each word as it is copied. false keeps the decoder's graph, but with tags that never change."""
    role_size: PositiveInt = 16
    """Size of a role tag's embedding."""
    common_words: NonNegativeInt = 50
    """This many commonest question words, such as "the", never count as copied."""
    share_tag_states: bool = True
    """In training, compute only what a new tag affects. false runs the graph at each step, to the same result."""


class Memory(NamedTuple):
    states: Tensor  # (B, S, D) the encoder's nodes
    trees: Trees
    mask: Tensor  # (B, S)
    source: Tensor  # (B, S)
    source_as_output: Tensor  # (B, S)
    in_answer: Tensor  # (B, S)


class State(NamedTuple):
    decoder: DecoderState
    roles: Tensor  # (B, S)
    nodes: Nodes  # the decoder's graph under these roles


class RoleGraph(nn.Module):
    """The decoder's graph: the encoder's nodes with their role tags (22), through a bi-GGNN of its own.

    In the light form, only the tags go through it, and join the nodes afterwards.
    """

    def __init__(self, settings: IGNDSettings) -> None:
        super().__init__()
        self.light = settings.decoder == "light"
        self.roles = nn.Embedding(ROLES, settings.role_size)
        self.network = BiGGNN(settings.role_size + (0 if self.light else settings.hidden_size), settings.hops)

    def forward(self, states: Tensor, roles: Tensor, trees: Trees, mask: Tensor) -> Tensor:
        """states: (B, S, D), roles: (B, S). Gives (B, S, D + R)."""
        tags = self.roles(roles)
        if self.light:
            return torch.cat([states, self.network.run_padded(tags, trees, mask)], dim=-1)
        return self.network.run_padded(torch.cat([states, tags], dim=-1), trees, mask)

    def run_all_steps(self, states: Tensor, roles: Tensor, versions: Versions) -> Tensor:
        """`forward` for states (N, D) and the roles (N, T) of T steps. Gives the distinct nodes of `versions`."""
        tags = self.roles(roles[versions.node, versions.version])
        if self.light:
            tags = self.network.run_versions(tags, versions)
            return torch.cat([states.index_select(0, versions.result_node), tags], dim=-1)
        return self.network.run_versions(torch.cat([states.index_select(0, versions.node), tags], dim=-1), versions)


class IGND(GraphModel[IGNDSettings, Memory, State]):
    settings_type = IGNDSettings
    presets: ClassVar[Presets] = {
        "default": DEFAULT_PRESET,
        "squad": GRAPH_SQUAD_PRESET,
        "paper": GRAPH_PAPER_PRESET | {"answer_tag_size": 3, "role_size": 3, "common_words": 0},
    }

    def __init__(self, settings: IGNDSettings, vocabulary: Vocabulary) -> None:
        super().__init__(settings, vocabulary)
        size = settings.hidden_size
        self.encoder = BiRNN(nn.LSTM, self.vectors_size + self.features_size, size)
        self.answer_attention = AdditiveAttention(size, size, settings.attention_size)
        self.relation_graph = RelationGGNN(size, settings.hops) if settings.relations else None
        self.first_state = nn.Sequential(nn.Linear(size, size), nn.Tanh(), nn.Linear(size, size), nn.Tanh())
        self.role_graph = None if settings.decoder == "plain" else RoleGraph(settings)
        node_size = size + (settings.role_size if self.role_graph else 0)
        self.decoder = PointerDecoder(settings.embedding_size, size, node_size, settings.attention_size)

    def collate(self, examples: Sequence[ParsedExample]) -> ParsedBatch:
        batch = super().collate(examples)
        if self.relation_graph:
            batch = batch._replace(kinds=Kinds.of(batch.graph))
        if self.role_graph and self.settings.share_tag_states:
            roles = batch.graph.layout.unpad(self._reference_roles(batch.turn))  # (N, T)
            batch = batch._replace(versions=Versions.of(roles, batch.graph, self.settings.hops))
        return batch

    def encode(self, batch: ParsedBatch) -> tuple[Memory, State]:
        memory, start = self._encode(batch)
        roles = _roles(memory.in_answer, torch.zeros_like(memory.mask))
        return memory, State(start, roles, self._nodes(memory.states, roles, memory.trees, memory.mask))

    def forward(self, batch: ParsedBatch, progress: float) -> dict[str, Tensor]:
        _, targets, logits, pointer = self.teacher_force(batch)
        return {"likelihood": likelihood_loss(logits, targets, pointer, self.settings.label_smoothing)}  # 27, 29

    def teacher_force(self, batch: ParsedBatch) -> TeacherForced:
        turn, steps = batch.turn, batch.steps
        memory, start = self._encode(batch)
        words = steps.pack(self.embedding_dropout(self.embed_generated(turn.previous, turn.source)))  # (N, E)
        if self.role_graph is None:
            fixed = (self.decoder.nodes(memory.states), memory.mask)
            states = steps.unroll(self._advance_without_graph, steps.split(words), fixed, start)
        else:
            nodes_by_step = self._shared_nodes if self.settings.share_tag_states else self._nodes_step_by_step
            inputs = zip(steps.split(words), nodes_by_step(memory, batch), strict=True)
            states = steps.unroll(self._advance, inputs, memory.mask, start)
        return TeacherForced(
            steps, steps.pack(turn.targets), *self.predict(words, states, turn.source_as_output[steps.row])
        )

    def step(self, previous: Tensor, memory: Memory, state: State) -> tuple[Tensor, State]:
        word = self.embed_generated(previous[:, None], memory.source)[:, 0]
        copies = self._copies(previous[:, None], memory.source_as_output)[..., 0]
        roles = _roles(memory.in_answer, (state.roles == COPIED) | copies)
        nodes = self._next_nodes(memory, roles, state) if self.role_graph else state.nodes
        decoder = self.decoder.advance(word, nodes, memory.mask, state.decoder)
        return next_word_log_probs(*self.predict(word, decoder, memory.source_as_output)), State(decoder, roles, nodes)

    def _encode(self, batch: ParsedBatch) -> tuple[Memory, DecoderState]:
        """Section 2.2.1, and the decoder's first state."""
        turn, mask = batch.turn, batch.turn.mask
        words = torch.cat([self.embed_words(batch), self.embed_features(batch)], dim=-1)  # 1
        states = self.rnn_dropout(self.encoder(words, mask)[0])  # (B, S, D), 2-4
        _, answer = self.encoder(*answer_words(words, turn.answer_tags, turn.longest_answer))  # (B, D)
        _, weights = self.answer_attention(answer, self.answer_attention.key(states), states, mask)  # 5, 6
        # 7, with weights that average one: summing to one, they would shrink each state by the sentence's length.
        states = states * (weights * mask.sum(1, keepdim=True))[..., None]

        graph = batch.graph
        nodes = self.encoder_graph(graph.layout.unpad(states), graph)  # (N, D), 8, 9, 12, 16
        if self.relation_graph:
            nodes = nodes + self.relation_graph(batch.kinds)  # 18
        states = graph.layout.pad(nodes)

        first = self.first_state(self.pool(states, mask))  # 19, 20
        return (
            Memory(states, batch.trees, mask, turn.source, turn.source_as_output, turn.answer_tags != OUTSIDE),
            self.decoder.start(first, torch.zeros_like(first), first, mask),  # 21
        )

    def _copies(self, previous: Tensor, source_as_output: Tensor) -> Tensor:
        """(B, S, T): the source positions that each of the words `previous` (B, T) copies: all those that hold it."""
        counts = self.is_rare(previous, self.settings.common_words) & self.settings.update_tags
        return (source_as_output[:, :, None] == previous[:, None]) & counts[:, None]

    def _reference_roles(self, turn: TurnBatch) -> Tensor:
        """(B, S, T): the roles at each step of the reference question."""
        copied = self._copies(turn.previous, turn.source_as_output).cumsum(-1) > 0
        return _roles((turn.answer_tags != OUTSIDE)[..., None], copied)

    def _next_nodes(self, memory: Memory, roles: Tensor, state: State) -> Nodes:
        """Only the rows whose roles changed need the graph again, but finding them would synchronise with a GPU."""
        if is_asynchronous(roles.device):
            return self._nodes(memory.states, roles, memory.trees, memory.mask)
        rows = (roles != state.roles).any(1).nonzero()[:, 0]
        if not len(rows):
            return state.nodes
        fresh = self._nodes_of_rows(memory, roles, rows)
        return Nodes(*(old.index_copy(0, rows, new) for old, new in zip(state.nodes, fresh, strict=True)))

    def _nodes(self, states: Tensor, roles: Tensor, trees: Trees, mask: Tensor) -> Nodes:
        return self.decoder.nodes(self.role_graph(states, roles, trees, mask) if self.role_graph else states)

    def _nodes_of_rows(self, memory: Memory, roles: Tensor, rows: Tensor) -> Nodes:
        trees = Trees(*(part[rows] for part in memory.trees))
        return self._nodes(memory.states.index_select(0, rows), roles[rows], trees, memory.mask[rows])

    def _nodes_step_by_step(self, memory: Memory, batch: ParsedBatch) -> Iterator[Nodes]:
        """Each step's nodes, running equation 22 anew at every step."""
        roles, steps = self._reference_roles(batch.turn), batch.steps
        for step, rows in enumerate(steps.split(steps.row)):
            yield self._nodes_of_rows(memory, roles[..., step], rows)

    def _shared_nodes(self, memory: Memory, batch: ParsedBatch) -> Iterator[Nodes]:
        """The same nodes, each distinct one computed once, in one batch."""
        assert self.role_graph
        assert batch.versions
        layout, steps = batch.graph.layout, batch.steps
        roles = layout.unpad(self._reference_roles(batch.turn))
        values = self.role_graph.run_all_steps(layout.unpad(memory.states), roles, batch.versions)
        where = layout.pad(batch.versions.where)[steps.row, :, steps.column]  # (N, S)
        by_token = (nn.functional.embedding(where, part) for part in self.decoder.nodes(values))  # each (N, S, ...)
        return map(Nodes, *map(steps.split, by_token))

    def _advance(self, inputs: tuple[Tensor, Nodes], mask: Tensor, state: DecoderState) -> DecoderState:
        return self.decoder.advance(*inputs, mask, state)

    def _advance_without_graph(self, word: Tensor, fixed: tuple[Nodes, Tensor], state: DecoderState) -> DecoderState:
        return self.decoder.advance(word, *fixed, state)


def _roles(in_answer: Tensor, copied: Tensor) -> Tensor:
    """An answer's words keep their tag throughout."""
    return torch.where(in_answer, ANSWER, torch.where(copied, COPIED, NOT_COPIED))
