"""The dual-graph model: Chai & Wan (2020), "Learning to Ask More", section 4.

Answers are grouped by sentence. Each of the G groups in a batch is a node in two graphs: one starts from what the
passage says around the sentence, the other from the sentence with its answers marked. The graphs update each other,
and every group then writes its questions, in parallel with all the others.

Beside this file are groups.py (section 4.1), graphs.py (equations 3 to 7), transformer.py (the answer-aware heads and
the decoder's layers) and pronouns/ (section 4.7).
"""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple, cast

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from sqg_data.records import Passage
from sqg_models.decoding.beam_search import search
from sqg_models.inputs.batches import sorted_batches
from sqg_models.inputs.ragged import Ragged
from sqg_models.inputs.vocabulary import SEPARATOR, Vocabulary
from sqg_models.inputs.words import ANSWER_TAGS, Questions
from sqg_models.layers.attention import BilinearAttention
from sqg_models.layers.consistency import Prediction, consistent_losses
from sqg_models.layers.copying import Pointer, next_word_log_probs
from sqg_models.layers.recurrent import BiRNN
from sqg_models.models.bases.word_model import WordModel
from sqg_models.models.dual_graph.graphs import Interaction, adjacency
from sqg_models.models.dual_graph.groups import (
    MOVES,
    WORD_SHAPES,
    GroupBatch,
    PassageExample,
    Rationales,
    Sentences,
    collate_groups,
    group_answers,
)
from sqg_models.models.dual_graph.pronouns.filling import fill_placeholders
from sqg_models.models.dual_graph.pronouns.gaps import coarsen
from sqg_models.models.dual_graph.settings import PRESETS, DualGraphSettings
from sqg_models.models.dual_graph.transformer import (
    ConditionedDecoderLayer,
    Encoder,
    EncoderLayer,
    KeysAndValues,
    sinusoids,
)

# Sentences further into a passage share the last index's embedding.
SENTENCE_INDICES = 64


def _resize(size: int, wanted: int) -> nn.Module:
    """A linear projection, or the identity if the sizes match, as they do in the paper."""
    if size == wanted:
        return nn.Identity()
    linear = nn.Linear(size, wanted)
    nn.init.normal_(linear.weight, std=size**-0.5)  # keeps unit variance, like the positional encoding
    return linear


class PassageInfoEncoder(nn.Module):
    """Section 4.2: each sentence by itself, then among the other sentences."""

    def __init__(self, settings: DualGraphSettings) -> None:
        super().__init__()
        size = settings.sentence_size
        layer = partial(EncoderLayer, size, settings.passage_heads, settings.expansion, settings.dropout)
        self.resize = _resize(settings.embedding_size, size)
        self.dropout = nn.Dropout(settings.dropout)
        self.within_sentences = Encoder(size, [layer() for _ in range(settings.passage_layers)])
        self.between_sentences = Encoder(size, [layer() for _ in range(settings.passage_layers)])

    def forward(self, embedded: Tensor, sentences: Sentences) -> Tensor:
        """embedded: (N, E). Gives s_i for every sentence, (sentences, 2 d_s)."""
        words = self.within_sentences(self.dropout(self.resize(embedded)), sentences.layout)  # (N, d_s)
        s_local = sentences.layout.mean(words)
        s_global = self.between_sentences(s_local, sentences.passages)
        return torch.cat([s_local, s_global], dim=-1)


class AnswerInfoEncoder(nn.Module):
    """Section 4.3: a sentence with its answers tagged, under vanilla and answer-aware heads."""

    def __init__(self, settings: DualGraphSettings) -> None:
        super().__init__()
        size = settings.rationale_size
        layer = partial(EncoderLayer, size, settings.heads, settings.expansion, settings.dropout)
        self.resize = _resize(settings.embedding_size, size - settings.answer_tag_size)
        self.tags = nn.Embedding(ANSWER_TAGS, settings.answer_tag_size)
        self.dropout = nn.Dropout(settings.dropout)
        self.transformer = Encoder(
            size, [layer(settings.answer_heads, settings.answer_slots) for _ in range(settings.answer_layers)]
        )
        self.gru = BiRNN(nn.GRU, size, 2 * size)
        self.recurrent_memory = nn.Linear(2 * size, size) if settings.recurrent_memory else None
        self.shapes = nn.Embedding(WORD_SHAPES, settings.answer_tag_size) if settings.word_shapes else None

    def forward(self, embedded: Tensor, rationales: Rationales) -> tuple[Tensor, Tensor, Tensor]:
        """embedded: (N, E). Gives H_enc (N, d_r), each r_k (G, 2 d_r), and answer cues (G, most answers, 2 d_r)."""
        layout = rationales.layout
        tags = self.tags(rationales.tags)
        if self.shapes is not None:
            tags = tags + self.shapes(rationales.shapes)
        x = torch.cat([self.resize(self.dropout(embedded)), tags], dim=-1)  # (N, d_r)
        states = self.transformer(x, layout, rationales.answers, rationales.answer_words)
        recurrent, r = self.gru(layout.pad(states), layout.mask)
        if self.recurrent_memory is not None:
            states = states + self.recurrent_memory(self.dropout(layout.unpad(recurrent)))
        share = rationales.answer_words / rationales.answer_words.sum(1, keepdim=True)  # (answers, S)
        return states, r, rationales.answers.pad(share) @ recurrent


class DualGraphInteraction(nn.Module):
    """Sections 4.4 and 4.5: build the answer-info graph U and the passage-info graph V, and let them interact."""

    def __init__(self, settings: DualGraphSettings) -> None:
        super().__init__()
        sizes = [2 * settings.rationale_size] + [2 * settings.sentence_size] * settings.passage_graph
        self.delta = settings.delta
        self.output_size = len(sizes) * settings.graph_size
        self.index = nn.Embedding(SENTENCE_INDICES, settings.index_size)
        self.first_nodes = nn.ModuleList(nn.Linear(size + settings.index_size, settings.graph_size) for size in sizes)
        self.interaction = Interaction(
            len(sizes),
            settings.graph_size,
            settings.delta,
            settings.graph_steps,
            settings.interaction,
            settings.keep_bias,
        )

    def forward(self, representations: Sequence[Tensor], rationales: Rationales) -> Tensor:
        """From r_k (G, 2 d_r) and s_k (G, 2 d_s), gives [u_k; v_k] after T steps, (G, 2 d_g)."""
        e = self.index(rationales.sentence.clamp(max=SENTENCE_INDICES - 1))  # (G, d_e)
        nodes = [
            torch.relu(linear(torch.cat([representation, e], dim=-1)))  # equations 1 and 2
            for linear, representation in zip(self.first_nodes, representations, strict=True)
        ]
        edges = adjacency(rationales.passage, rationales.sentence, self.delta)
        return torch.cat(self.interaction(nodes, edges), dim=-1)  # equations 3 to 7


class Memory(NamedTuple):
    """The encoder's outputs, which a group's decoder attends to."""

    states: Tensor  # (G, S, d_r) H_enc
    mask: Tensor  # (G, S)
    by_layer: list[KeysAndValues]  # H_enc as each decoder layer attends to it
    nodes: Tensor  # (G, 2 d_g) [u_k; v_k]
    answers: Tensor  # (G, most answers, 2 d_r) the BiGRU's mean state over each answer
    answer_offsets: Tensor  # (G, most answers, S)
    answer_moves: Tensor  # (G, most answers)
    words: Tensor  # (G, S, E) the sentence's embeddings
    source_as_output: Tensor  # (G, S)


class State(NamedTuple):
    """A group's decoder state."""

    question: Tensor  # (G,) or, in training, (N,): which of the group's questions is being written
    position: Tensor  # likewise: how many of its words are written
    cache: list[KeysAndValues]  # each layer's keys and values for the words so far; empty at first


class AnswerMark(nn.Module):
    """Beyond the paper: for each head, a learned bias by a word's place from the answer now being asked about."""

    SCALE = 5.0  # Adam moves a weight by about the learning rate in a step, and these must reach several units

    def __init__(self, heads: int, reach: int) -> None:
        super().__init__()
        self.reach = reach
        self.biases = nn.Parameter(torch.zeros(2 * reach + 1, heads))

    def forward(self, layout: Ragged, memory: Memory, state: State) -> Tensor:
        """(G, H, T, S), with minus infinity for the sentence's padding."""
        question = layout.pad(state.question[:, None])  # (G, T, 1)
        offsets = memory.answer_offsets.take_along_dim(question, dim=1).clamp(-self.reach, self.reach)  # (G, T, S)
        biases = F.embedding(offsets + self.reach, self.SCALE * self.biases).permute(0, 3, 1, 2)
        return biases.masked_fill(~memory.mask[:, None, None], -torch.inf)


class Decoder(nn.Module):
    """Section 4.6: a Transformer decoder over H_enc, with u_k and v_k concatenated in every sublayer."""

    def __init__(self, settings: DualGraphSettings, node_size: int) -> None:
        super().__init__()
        size = settings.rationale_size
        self.answer_cue = nn.Linear(2 * size, size) if settings.answer_cue else None
        self.turn_cue = nn.Embedding(MOVES, size) if settings.turn_cue else None
        if self.turn_cue is not None:
            nn.init.normal_(self.turn_cue.weight, std=0.3)
        self.answer_mark = AnswerMark(settings.heads, settings.answer_reach) if settings.answer_reach else None
        self.selective_read = nn.Linear(size, size, bias=False) if settings.selective_read else None
        self.resize = _resize(settings.embedding_size, size)
        self.question_number = nn.Embedding(settings.answer_slots, size)
        nn.init.normal_(self.question_number.weight, std=0.3)
        self.dropout = nn.Dropout(settings.dropout)
        self.layers = nn.ModuleList(
            ConditionedDecoderLayer(size, settings.heads, settings.expansion, settings.dropout, node_size)
            for _ in range(settings.decoder_layers)
        )
        self.norm = nn.LayerNorm(size)

    def read(self, states: Tensor, layout: Ragged) -> list[KeysAndValues]:
        layers = cast(Sequence[ConditionedDecoderLayer], self.layers)
        return [layer.source_heads.keys_and_values(states, layout) for layer in layers]

    def forward(
        self, previous: Tensor, embedded: Tensor, layout: Ragged, memory: Memory, state: State
    ) -> tuple[Tensor, list[KeysAndValues]]:
        """embedded: (N, E), the previous words. Gives a state for each (N, d_r), and the cache with them added."""
        x = self.resize(embedded)
        number = state.question.clamp(max=self.question_number.num_embeddings - 1)
        x = x + sinusoids(state.position, x.size(-1)) + self.question_number(number)
        if self.answer_cue is not None:
            x = x + self.answer_cue(memory.answers[layout.row, state.question])
        if self.turn_cue is not None:
            x = x + self.turn_cue(memory.answer_moves[layout.row, state.question])
        if self.selective_read is not None:  # Gu et al. (2016), with equal weights
            holds = layout.pad(previous[:, None]) == memory.source_as_output[:, None]  # (G, T, S)
            x = x + self.selective_read(layout.unpad(holds / holds.sum(-1, keepdim=True).clamp(min=1) @ memory.states))
        x = self.dropout(x)

        mask = memory.mask[:, None] if self.answer_mark is None else self.answer_mark(layout, memory, state)
        nodes, cache = memory.nodes.index_select(0, layout.row), []
        for depth, layer in enumerate(self.layers):
            past = state.cache[depth] if state.cache else None
            x, seen = layer(x, layout, nodes, memory.by_layer[depth], mask, past)
            cache.append(seen)
        return self.norm(x), cache


class CopyHead(nn.Module):
    """Beyond the paper: a pointer into the group's sentence (See et al. 2017)."""

    def __init__(self, size: int, answer_reach: int) -> None:
        super().__init__()
        self.answer_mark = AnswerMark(1, answer_reach) if answer_reach else None
        self.scale = size**-0.5
        self.attention = BilinearAttention(size, size)
        self.gate = nn.Linear(2 * size, 1)

    def forward(self, decoded: Tensor, layout: Ragged, memory: Memory, state: State) -> Pointer:
        """decoded: (N, d_r)."""
        energies = self.attention.energies(layout.pad(self.scale * decoded), memory.states, memory.mask)  # (G, T, S)
        if self.answer_mark is not None:
            energies = energies + self.answer_mark(layout, memory, state)[:, 0]
        weights = energies.softmax(-1)
        context = weights @ memory.states
        gate = self.gate(torch.cat([decoded, layout.unpad(context)], dim=-1))[:, 0]  # (N,)
        return Pointer(torch.sigmoid(gate.float()), layout.unpad(weights), memory.source_as_output[layout.row])


class LexicalOutput(nn.Module):
    """Beyond the paper: scores words by their vectors, from the words that the pointer is on (Nguyen & Chiang 2018).

    Vectors of one word's forms are alike, so this lets "bought" in the sentence become "buy" in the question.
    """

    def __init__(self, size: int, word_size: int) -> None:
        super().__init__()
        self.scale = word_size**-0.5
        self.of_state = nn.Linear(size, word_size, bias=False)
        self.of_words = nn.Linear(word_size, word_size, bias=False)
        with torch.no_grad():
            self.of_words.weight.copy_(torch.eye(word_size) * 4 * self.scale)

    def forward(self, decoded: Tensor, pointed: Tensor, vectors: Tensor) -> Tensor:
        """decoded: (N, d_r), pointed: (N, E), vectors: (V, E). Gives what to add to the logits, (N, V)."""
        return F.linear(self.scale * (self.of_state(decoded) + self.of_words(pointed)), vectors)


class DualGraph(WordModel[DualGraphSettings, PassageExample, GroupBatch]):
    settings_type = DualGraphSettings
    presets = PRESETS

    def __init__(self, settings: DualGraphSettings, vocabulary: Vocabulary) -> None:
        super().__init__(settings, vocabulary)
        self.passage_encoder = PassageInfoEncoder(settings) if settings.passage_graph else None
        self.answer_encoder = AnswerInfoEncoder(settings)
        self.graphs = DualGraphInteraction(settings)
        self.decoder = Decoder(settings, self.graphs.output_size)
        self.copy_head = CopyHead(settings.rationale_size, settings.answer_reach) if settings.copy_words else None
        lexical = settings.lexical_output and settings.copy_words
        self.lexical_output = LexicalOutput(settings.rationale_size, settings.embedding_size) if lexical else None
        self.dropout = nn.Dropout(settings.dropout)
        self.word_dropout = nn.Dropout1d(settings.word_dropout)
        self.output = nn.Linear(settings.rationale_size, vocabulary.question_size)

    def encode(self, batch: GroupBatch) -> Memory:
        rationales, layout = batch.rationales, batch.rationales.layout
        words = self.embedding(rationales.words)
        states, r, answers = self.answer_encoder(self.word_dropout(words), rationales)
        representations = [r]
        if self.passage_encoder is not None:
            s = self.passage_encoder(self.embedding(batch.sentences.words), batch.sentences)
            representations.append(s.index_select(0, rationales.sentence_in_batch))
        nodes = self.dropout(self.graphs(representations, rationales))

        by_layer = self.decoder.read(states, layout)
        offsets = rationales.answers.pad(rationales.answer_offsets)
        moves = rationales.answers.pad(rationales.answer_moves[:, None])[..., 0]
        return Memory(
            layout.pad(states),
            layout.mask,
            by_layer,
            nodes,
            answers,
            offsets,
            moves,
            layout.pad(words),
            rationales.source_as_output,
        )

    def decode(
        self, previous: Tensor, layout: Ragged, memory: Memory, state: State
    ) -> tuple[Prediction, list[KeysAndValues]]:
        """previous: (N,). Gives the next words' logits (N, V) with the pointer, and the cache."""
        embedded = self.word_dropout(self.embed_previous(previous))
        decoded, cache = self.decoder(previous, embedded, layout, memory, state)
        pointer = self.copy_head(decoded, layout, memory, state) if self.copy_head is not None else None
        decoded = self.dropout(decoded)
        logits = self.output(decoded)
        if self.lexical_output is not None and pointer is not None:
            pointed = layout.unpad(layout.pad(pointer.attention) @ memory.words)
            logits = logits + self.lexical_output(
                decoded, self.dropout(pointed), self.embedding.weight[: logits.size(-1)]
            )
        return (logits, pointer), cache

    def forward(self, batch: GroupBatch, progress: float) -> dict[str, Tensor]:
        settings, targets = self.settings, batch.targets
        state = State(targets.question, targets.position, cache=[])
        passes = [
            self.decode(targets.previous, targets.layout, self.encode(batch), state)[0]
            for _ in range(settings.passes(self.training))
        ]
        return consistent_losses(passes, targets.words, settings.label_smoothing, settings.consistency_weight)

    def step(self, previous: Tensor, memory: Memory, state: State) -> tuple[Tensor, State]:
        """One word for each of G hypotheses."""
        starts_question = previous == SEPARATOR
        question = (state.question + starts_question).clamp(max=memory.answers.size(1) - 1)
        state = State(question, state.position.masked_fill(starts_question, 0), state.cache)
        prediction, cache = self.decode(previous, Ragged.one_per_row(len(previous), self.device), memory, state)
        return next_word_log_probs(*prediction), State(question, state.position + 1, cache)

    def ask(self, passages: Sequence[Passage]) -> list[list[str]]:
        examples = self.examples(passages)
        coarse: list[Questions] = [[[] for _ in passage.turns] for passage in passages]
        for indices in sorted_batches(examples, self.settings.generation_batch_size):
            batch = self.batch([examples[index] for index in indices])
            wanted = batch.rationales.answers.mask.sum(1)  # (G,)
            start = State(torch.zeros_like(wanted), torch.zeros_like(wanted), cache=[])
            found = search(self.step, self.encode(batch), start, wanted, self.settings)
            groups = [(index, group) for index in indices for group in examples[index].groups]
            for (index, group), questions in zip(groups, found, strict=True):
                for turn, ids in zip(group.turns, questions, strict=True):
                    coarse[index][turn] = self.vocabulary.decode(ids, group.source.words)

        fine = fill_placeholders(passages, coarse, self.settings.pronoun_model, self.device)
        return self.detokenize(passages, fine)

    def examples(self, passages: Sequence[Passage]) -> list[PassageExample]:
        settings, target_words = self.settings, partial(self.target_words, self.settings)
        return [
            group_answers(passage, self.vocabulary, target_words, settings.max_source_words, settings.group_answers)
            for passage in passages
        ]

    def collate(self, examples: Sequence[PassageExample]) -> GroupBatch:
        return collate_groups(examples, self.vocabulary)

    @classmethod
    def target_words(cls, settings: DualGraphSettings, question: str) -> list[str]:
        words = super().target_words(settings, question)
        return coarsen(words) if settings.coarse_to_fine else words
