"""CoreNQG: Du and Cardie (2018), "Harvesting Paragraph-Level Question-Answer Pairs from Wikipedia"."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import torch
from pydantic import Field, PositiveInt
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from sqg_data.records import Passage
from sqg_models.inputs.batches import pad
from sqg_models.inputs.turns import TurnBatch, TurnExample, collate_turns
from sqg_models.inputs.vocabulary import Vocabulary
from sqg_models.inputs.words import ANSWER_TAGS
from sqg_models.layers.attention import BilinearAttention
from sqg_models.layers.copying import Pointer, Source, likelihood_loss, next_word_log_probs
from sqg_models.layers.fused_decoder import FusedDecoder
from sqg_models.layers.recurrent import BiRNN, LSTMState
from sqg_models.linguistics.antecedents import ResolverSettings
from sqg_models.models.bases.generator import Presets
from sqg_models.models.bases.turn_model import DU_2017_PRESET, SingleTurnBase
from sqg_models.models.bases.word_model import WordSettings
from sqg_models.models.corenqg.insertions import COREFERENCE_TAGS, Coreference, insert_antecedents


class CoreNQGSettings(WordSettings, ResolverSettings):
    hidden_size: int = Field(default=256, ge=2)
    """Size of the decoder's state, and of the encoder's two directions together."""
    layers: PositiveInt = 1
    """LSTM layers in the encoder and in the decoder."""
    answer_tag_size: PositiveInt = 32
    """Size of the embedding that marks the answer's words."""
    feature_size: PositiveInt = 16
    """Size of the embedding that marks pronouns and their inserted antecedents."""


@dataclass(frozen=True, slots=True, kw_only=True)
class ResolvedExample(TurnExample):
    coreference: Coreference


class ResolvedBatch(NamedTuple):
    turn: TurnBatch
    coreference_tags: Tensor  # (B, S)
    coreference_scores: Tensor  # (B, S)


class CoreNQG(SingleTurnBase[CoreNQGSettings, ResolvedExample, ResolvedBatch, Source, LSTMState]):
    settings_type = CoreNQGSettings
    presets: ClassVar[Presets] = {
        "default": {"epochs": 10, "learning_rate": 3e-3},
        "paper": DU_2017_PRESET | {"layers": 2},
    }

    def __init__(self, settings: CoreNQGSettings, vocabulary: Vocabulary) -> None:
        super().__init__(settings, vocabulary)
        size, word_size, layers = settings.hidden_size, settings.embedding_size, settings.layers
        self.dropout = nn.Dropout(settings.dropout)
        self.coreference_tags = nn.Embedding(COREFERENCE_TAGS, settings.feature_size)
        self.coreference_gate = nn.Linear(settings.feature_size + 1, settings.feature_size)
        self.answer_tags = nn.Embedding(ANSWER_TAGS, settings.answer_tag_size)
        input_size = settings.feature_size + settings.answer_tag_size + word_size
        self.encoder = BiRNN(nn.LSTM, input_size, size, layers, settings.dropout)
        self.decoder = FusedDecoder(word_size, size, layers, settings.dropout)
        self.attention = BilinearAttention(size, size)
        self.output = nn.Linear(size, vocabulary.question_size)

    def examples(self, passages: Sequence[Passage]) -> list[ResolvedExample]:
        turns = self.turn_examples(passages)
        resolved = insert_antecedents(passages, [turn.source for turn in turns], self.settings, self.device)
        return [
            ResolvedExample(source, turn.target, coreference=coreference)
            for turn, (source, coreference) in zip(turns, resolved, strict=True)
        ]

    def collate(self, examples: Sequence[ResolvedExample]) -> ResolvedBatch:
        scores = pad_sequence([torch.tensor(example.coreference.scores) for example in examples], batch_first=True)
        tags = pad([example.coreference.tags for example in examples])
        return ResolvedBatch(collate_turns(examples, self.vocabulary), tags, scores)

    def encode(self, batch: ResolvedBatch) -> tuple[Source, LSTMState]:
        turn = batch.turn
        tags = self.coreference_tags(batch.coreference_tags)  # (B, S, F)
        # The gate lets the encoder discount an antecedent of which the resolver is unsure.
        gate = torch.relu(self.coreference_gate(torch.cat([tags, batch.coreference_scores[..., None]], dim=-1)))
        inputs = [gate * tags, self.answer_tags(turn.answer_tags), self.dropout(self.embedding(turn.source))]
        states, summary = self.encoder(torch.cat(inputs, dim=-1), turn.mask)
        return Source(self.dropout(states), turn.mask, turn.source_as_output), self.decoder.rnn.start(summary)

    def forward(self, batch: ResolvedBatch, progress: float) -> dict[str, Tensor]:
        logits, pointer, _ = self._decode(batch.turn.previous, *self.encode(batch))
        return {"likelihood": likelihood_loss(logits, batch.turn.targets, pointer, self.settings.label_smoothing)}

    def step(self, previous: Tensor, memory: Source, state: LSTMState) -> tuple[Tensor, LSTMState]:
        logits, pointer, state = self._decode(previous[:, None], memory, state)
        return next_word_log_probs(logits[:, 0], pointer.at(0)), state

    def _decode(self, previous: Tensor, memory: Source, state: LSTMState) -> tuple[Tensor, Pointer, LSTMState]:
        """previous: (B, T). Gives logits (B, T, V), their pointer, and the state after the last word."""
        features, pointer, state = self.decoder.attend(self.embed_previous(previous), state, memory, self.attention)
        return self.output(features), pointer, state
