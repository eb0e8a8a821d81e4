"""Li et al. (2019), "Improving Question Generation With to the Point Context"."""

from collections.abc import Sequence
from typing import ClassVar, NamedTuple

import torch
from torch import Tensor, nn

from sqg_data.records import Passage
from sqg_models.inputs.batches import pad
from sqg_models.inputs.vocabulary import Vocabulary
from sqg_models.layers.attention import BilinearAttention
from sqg_models.layers.copying import Pointer, Source, likelihood_loss, next_word_log_probs
from sqg_models.layers.recurrent import BiRNN
from sqg_models.linguistics.trees import Tree
from sqg_models.models.bases.generator import Presets
from sqg_models.models.bases.parsed_model import ParsedBase, ParsedBatch, ParsedExample, ParsedSettings
from sqg_models.models.bases.presets import RECURRENT_PRESETS


class Batch(NamedTuple):
    sentence: ParsedBatch
    relation: Tensor  # (B, R) the positions of its words in the sentence
    relation_mask: Tensor  # (B, R)


class Memory(NamedTuple):
    sentence: Source
    relation: Source
    source: Tensor  # (B, S)


class State(NamedTuple):
    hidden: Tensor  # (B, D)
    cell: Tensor  # (B, D)
    readout: Tensor  # (B, D)
    generate: Tensor  # (B,) the probability of generating rather than copying
    copying: Tensor  # (B, S + R) over the sentence's words, then the relation's


class ToThePoint(ParsedBase[ParsedSettings, ParsedExample, Batch, Memory, State]):
    settings_type = ParsedSettings
    presets: ClassVar[Presets] = RECURRENT_PRESETS

    def __init__(self, settings: ParsedSettings, vocabulary: Vocabulary) -> None:
        super().__init__(settings, vocabulary)
        size, word_size = settings.hidden_size, settings.embedding_size
        self.dropout = nn.Dropout(settings.dropout)
        self.sentence_encoder = BiRNN(nn.LSTM, word_size + self.features_size, size)
        self.relation_encoder = BiRNN(nn.LSTM, word_size + self.features_size, size)
        self.first_state = nn.Linear(size, 2 * size)
        self.decoder = nn.LSTMCell(word_size + size, size)
        self.sentence_attention = BilinearAttention(size, size)
        self.relation_attention = BilinearAttention(size, size)
        self.context_gate = nn.Linear(2 * size, size)
        self.readout = nn.Linear(2 * size, size)
        self.copy_gate = nn.Linear(size, 1)
        self.sentence_gate = nn.Linear(2 * size, 1)
        self.output = nn.Linear(size, vocabulary.question_size)

    def examples(self, passages: Sequence[Passage]) -> list[ParsedExample]:
        return self.parsed_examples(passages)

    def collate(self, examples: Sequence[ParsedExample]) -> Batch:
        relations = [answer_relevant_relation(Tree(each.syntax), each.source.answers[0]) for each in examples]
        return Batch(self.collate_parsed(examples), pad(relations), pad([[1] * len(row) for row in relations]).bool())

    def encode(self, batch: Batch) -> tuple[Memory, State]:
        turn = batch.sentence.turn
        words = torch.cat([self.dropout(self.embedding(turn.source)), self.embed_features(batch.sentence)], dim=-1)
        sentence, summary = self.sentence_encoder(words, turn.mask)  # (B, S, D)
        relation, _ = self.relation_encoder(words.take_along_dim(batch.relation[..., None], dim=1), batch.relation_mask)
        memory = Memory(
            Source(self.dropout(sentence), turn.mask, turn.source_as_output),
            Source(self.dropout(relation), batch.relation_mask, turn.source_as_output.gather(1, batch.relation)),
            turn.source,
        )
        hidden, cell = torch.tanh(self.first_state(summary)).chunk(2, dim=-1)
        copying = torch.zeros_like(_copyable(memory), dtype=torch.float)
        return memory, State(hidden, cell, torch.zeros_like(hidden), copying[:, 0], copying)

    def forward(self, batch: Batch, progress: float) -> dict[str, Tensor]:
        turn, steps = batch.sentence.turn, batch.sentence.steps
        memory, start = self.encode(batch)
        words = self.dropout(steps.pack(self.embed_generated(turn.previous, turn.source)))  # (N, E)
        logits, pointer = self._predict(
            steps.unroll(self._advance, steps.split(words), memory, start), _copyable(memory)[steps.row]
        )
        return {"likelihood": likelihood_loss(logits, steps.pack(turn.targets), pointer, self.settings.label_smoothing)}

    def step(self, previous: Tensor, memory: Memory, state: State) -> tuple[Tensor, State]:
        state = self._advance(self.embed_generated(previous[:, None], memory.source)[:, 0], memory, state)
        return next_word_log_probs(*self._predict(state, _copyable(memory))), state

    def _advance(self, word: Tensor, memory: Memory, state: State) -> State:
        hidden, cell = self.decoder(torch.cat([word, state.readout], dim=-1), (state.hidden, state.cell))
        sentence, on_sentence = _attend(self.sentence_attention, hidden, memory.sentence)
        relation, on_relation = _attend(self.relation_attention, hidden, memory.relation)
        both = torch.cat([sentence, relation], dim=-1)  # (B, 2D)

        gate = torch.sigmoid(self.context_gate(both))  # gated attention
        readout = torch.tanh(self.readout(torch.cat([hidden, gate * sentence + (1 - gate) * relation], dim=-1)))

        from_sentence = torch.sigmoid(self.sentence_gate(both).float())  # dual copying
        copying = torch.cat([from_sentence * on_sentence, (1 - from_sentence) * on_relation], dim=-1)
        return State(hidden, cell, readout, torch.sigmoid(-self.copy_gate(readout)[:, 0].float()), copying)

    def _predict(self, state: State, copyable: Tensor) -> tuple[Tensor, Pointer]:
        return self.output(self.dropout(state.readout)), Pointer(state.generate, state.copying, copyable)


def answer_relevant_relation(tree: Tree, answer: range) -> list[int]:
    """In place of OpenIE: the verb that governs the answer, with its arguments; or every word, if there is no verb."""
    verb = tree.governing_verb(answer)
    return list(range(len(tree))) if verb is None else sorted({*tree.subject(verb), *tree.clause(verb, answer)})


def _attend(attention: BilinearAttention, query: Tensor, source: Source) -> tuple[Tensor, Tensor]:
    """query: (B, D). Gives the context (B, D) and the weights (B, S)."""
    contexts, weights = attention(query[:, None], source.states, source.mask)
    return contexts[:, 0], weights[:, 0]


def _copyable(memory: Memory) -> Tensor:
    return torch.cat([memory.sentence.source_as_output, memory.relation.source_as_output], dim=-1)
