"""ASs2s: Kim et al. (2019), "Improving Neural Question Generation Using Answer Separation".

The decoder writes V question words and P placeholders, whose ids follow theirs. `step` turns these into source words.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import torch
from pydantic import PositiveInt
from torch import Tensor, nn

from sqg_data.records import Passage
from sqg_models.decoding.teacher_forcing import Steps
from sqg_models.inputs.batches import decoder_inputs_and_targets, pad
from sqg_models.inputs.syntax_features import parse_excerpts
from sqg_models.inputs.turns import TurnExample
from sqg_models.inputs.vocabulary import PAD, Vocabulary
from sqg_models.inputs.words import Excerpt
from sqg_models.layers.attention import AdditiveAttention, masked_softmax
from sqg_models.layers.copying import likelihood_loss
from sqg_models.layers.recurrent import BiRNN
from sqg_models.linguistics.spacy_pipelines import DEFAULT_PIPELINE
from sqg_models.models.ass2s.separation import ANSWER, PLACEHOLDERS, PLAIN, Separated, separate
from sqg_models.models.bases.generator import Presets
from sqg_models.models.bases.presets import WHOLE_SQUAD_PRESET
from sqg_models.models.bases.turn_model import SingleTurnBase
from sqg_models.models.bases.word_model import WordSettings


class ASs2sSettings(WordSettings):
    spacy_model: str = DEFAULT_PIPELINE
    """The spaCy pipeline that finds named entities, by name or folder."""
    hidden_size: PositiveInt = 128
    """Size of each direction of the two encoders. The decoder's state is twice as large."""
    keyword_layers: PositiveInt = 4
    """Times that the keyword net reads the answer in each step."""


@dataclass(frozen=True, slots=True, kw_only=True)
class SeparatedExample(TurnExample):
    separated: Separated


class SeparatedBatch(NamedTuple):
    source: Tensor  # (B, S)
    placeholders: Tensor  # (B, S) what is read in each word's place, unless it is PLAIN
    answer: Tensor  # (B, A)
    previous: Tensor  # (B, T)
    targets: Tensor  # (B, T)
    steps: Steps


class Memory(NamedTuple):
    states: Tensor  # (B, S, 2D)
    keys: Tensor  # (B, S, D)
    mask: Tensor  # (B, S)
    placeholders: Tensor  # (B, S)
    answer: Tensor  # (B, A, 2D)
    answer_mask: Tensor  # (B, A)


class State(NamedTuple):
    hidden: Tensor  # (B, 2D)
    cell: Tensor  # (B, 2D)
    context: Tensor  # (B, 2D)
    attention: Tensor  # (B, S)


class ASs2s(SingleTurnBase[ASs2sSettings, SeparatedExample, SeparatedBatch, Memory, State]):
    settings_type = ASs2sSettings
    presets: ClassVar[Presets] = {
        "default": {"epochs": 10, "learning_rate": 3e-3},
        "squad": WHOLE_SQUAD_PRESET,
        "paper": {
            "embedding_size": 300,
            "freeze_word_vectors": True,
            "hidden_size": 350,
            "vocabulary_size": 34_000,
            "question_vocabulary_size": 34_000,
            "min_word_count": 1,
            "dropout": 0.4,
            "epochs": 17,
            "learning_rate": 1e-3,
            "schedule": "constant",
            "warmup": 0.0,
            "select_by": "bleu_4",
            "beam_size": 10,
            "no_repeat_ngram": 0,
        },
    }

    def __init__(self, settings: ASs2sSettings, vocabulary: Vocabulary) -> None:
        super().__init__(settings, vocabulary)
        size, word_size = 2 * settings.hidden_size, settings.embedding_size
        self.dropout = nn.Dropout(settings.dropout)
        self.placeholders = nn.Embedding(PLACEHOLDERS, word_size)
        self.encoder = BiRNN(nn.LSTM, word_size, size)
        self.answer_encoder = BiRNN(nn.LSTM, word_size, size)
        self.decoder = nn.LSTMCell(word_size + 2 * size, size)
        self.attention = AdditiveAttention(size, size, settings.hidden_size)
        self.readout = nn.Linear(2 * size, size)
        self.query = nn.Linear(size, word_size)

    def examples(self, passages: Sequence[Passage]) -> list[SeparatedExample]:
        turns = self.turn_examples(passages)
        sources = [turn.source for turn in turns]
        separated = map(separate, sources, parse_excerpts(sources, self.settings.spacy_model))
        return [
            SeparatedExample(Excerpt(each.words, []), turn.target, separated=each)
            for turn, each in zip(turns, separated, strict=True)
        ]

    def collate(self, examples: Sequence[SeparatedExample]) -> SeparatedBatch:
        previous, targets = decoder_inputs_and_targets([self._target_ids(example) for example in examples])
        return SeparatedBatch(
            source=pad([self.vocabulary.encode(example.separated.words) for example in examples]),
            placeholders=pad([example.separated.placeholders for example in examples]),
            answer=pad([self.vocabulary.encode(example.separated.answer) for example in examples]),
            previous=previous,
            targets=targets,
            steps=Steps.of(targets),
        )

    def encode(self, batch: SeparatedBatch) -> tuple[Memory, State]:
        mask, answer_mask = batch.source != PAD, batch.answer != PAD
        is_plain = (batch.placeholders == PLAIN)[..., None]
        words = torch.where(is_plain, self.embedding(batch.source), self.placeholders(batch.placeholders))
        states = self.dropout(self.encoder(self.dropout(words), mask)[0])
        answer, summary = self.answer_encoder(self.dropout(self.embedding(batch.answer)), answer_mask)
        return (
            Memory(states, self.attention.key(states), mask, batch.placeholders, answer, answer_mask),
            State(summary, torch.zeros_like(summary), torch.zeros_like(summary), torch.zeros_like(mask.float())),
        )

    def forward(self, batch: SeparatedBatch, progress: float) -> dict[str, Tensor]:
        steps, embeddings = batch.steps, self._output_embeddings()
        words = self.dropout(embeddings.index_select(0, steps.pack(batch.previous)))  # (N, E)
        logits = self._retrieve(steps.unroll(self._advance, steps.split(words), *self.encode(batch)), embeddings)
        smoothing = self.settings.label_smoothing
        return {"likelihood": likelihood_loss(logits, steps.pack(batch.targets), smoothing=smoothing)}

    def step(self, previous: Tensor, memory: Memory, state: State) -> tuple[Tensor, State]:
        size, embeddings, placeholders = self.vocabulary.question_size, self._output_embeddings(), memory.placeholders
        restored_from = placeholders.gather(1, (previous[:, None] - size).clamp(min=0))[:, 0]
        state = self._advance(embeddings[torch.where(previous < size, previous, size + restored_from)], memory, state)
        words, entities = self._retrieve(state, embeddings).float().log_softmax(-1).split([size, PLACEHOLDERS], dim=-1)

        # A placeholder stands for the most attended of the source words that it hides.
        alike = placeholders[:, :, None] == placeholders[:, None]  # (B, S, S)
        most_attended = state.attention[:, None].masked_fill(~alike, -1).argmax(-1)
        is_entity = memory.mask & (placeholders != PLAIN) & (placeholders != ANSWER)
        chosen = is_entity & (most_attended == torch.arange(alike.size(1), device=alike.device))
        return torch.cat([words, entities.gather(1, placeholders).masked_fill(~chosen, -torch.inf)], dim=-1), state

    def _advance(self, word: Tensor, memory: Memory, state: State) -> State:
        keyword = state.context[:, None]  # (B, 1, 2D)
        for _ in range(self.settings.keyword_layers):
            weights = masked_softmax(keyword @ memory.answer.transpose(1, 2), memory.answer_mask[:, None])
            keyword = weights @ memory.answer
        hidden, cell = self.decoder(torch.cat([word, state.context, keyword[:, 0]], -1), (state.hidden, state.cell))
        return State(hidden, cell, *self.attention(hidden, memory.keys, memory.states, memory.mask))

    def _retrieve(self, state: State, embeddings: Tensor) -> Tensor:
        """Logits (N, V + P). There is no output layer: a word scores by how well its embedding fits a query."""
        readout = torch.tanh(self.readout(torch.cat([state.hidden, state.context], dim=-1)))
        query: Tensor = self.query(self.dropout(readout))
        return query @ embeddings.T

    def _output_embeddings(self) -> Tensor:
        """(V + P, E): the embeddings of all that the decoder can write."""
        return torch.cat([self.embedding.weight[: self.vocabulary.question_size], self.placeholders.weight])

    def _target_ids(self, example: SeparatedExample) -> list[int]:
        """A word that the sentence hides behind a placeholder is hidden in the question too."""
        hidden = {
            word: self.vocabulary.question_size + placeholder
            for word, placeholder in zip(example.separated.words, example.separated.placeholders, strict=True)
            if placeholder not in (PLAIN, ANSWER)
        }
        plain = self.vocabulary.encode_for_output(example.target)
        return [hidden.get(word, index) for word, index in zip(example.target, plain, strict=True)]
