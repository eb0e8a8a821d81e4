"""MPQG: Song et al. (2018), "Leveraging Context Information for Natural Question Generation"."""

from collections.abc import Sequence
from typing import ClassVar

import torch
import torch.nn.functional as F
from pydantic import NonNegativeFloat, PositiveInt
from torch import Tensor, nn

from sqg_data.records import Passage
from sqg_models.inputs.vocabulary import Vocabulary
from sqg_models.layers.pointer_decoder import Attended, DecoderState
from sqg_models.layers.recurrent import BiRNN
from sqg_models.layers.tags import answer_words
from sqg_models.models.bases.generator import Presets
from sqg_models.models.bases.parsed_model import ParsedBatch, ParsedExample, ParsedSettings
from sqg_models.models.bases.pointer_generator import PointerGenerator, Wanted
from sqg_models.models.bases.presets import RECURRENT_PRESETS

STRATEGIES = 3
NO_TAGS = dict.fromkeys(("answer_tag_size", "pos_size", "ner_size", "case_size"), 0)


class MPQGSettings(ParsedSettings):
    perspectives: PositiveInt = 5
    """Learned weightings of a state's features, under each of which it is compared with the answer."""
    coverage_weight: NonNegativeFloat = 0.1
    """Weight of the coverage loss, which penalises attending to a word again; 0 turns coverage off."""


class Matching(nn.Module):
    """Full, attentive and max-attentive matching of one direction's states: m_k = cos(W_k * u, W_k * v)."""

    def __init__(self, size: int, perspectives: int) -> None:
        super().__init__()
        self.weights = nn.Parameter(torch.randn(STRATEGIES, perspectives, size))

    def forward(self, states: Tensor, answer: Tensor, last: Tensor, answer_mask: Tensor) -> Tensor:
        """states: (B, S, D), answer: (B, L, D), last: (B, D), answer_mask: (B, L). Gives (B, S, 3K)."""
        cosines = F.normalize(states, dim=-1) @ F.normalize(answer, dim=-1).mT  # (B, S, L)
        # A sum, where the paper has a mean: cosines can add up to zero, and a match does not depend on scale.
        attentive = (cosines * answer_mask[:, None]) @ answer
        nearest = cosines.masked_fill(~answer_mask[:, None], -torch.inf).argmax(-1, keepdim=True)  # (B, S, 1)
        others = torch.stack([last[:, None].expand_as(states), attentive, answer.take_along_dim(nearest, dim=1)], dim=2)
        ours, theirs = states[:, :, None, None] * self.weights, others[:, :, :, None] * self.weights  # (B, S, 3, K, D)
        return F.cosine_similarity(ours, theirs, dim=-1).flatten(2)


class MPQG(PointerGenerator[MPQGSettings, ParsedExample, ParsedBatch]):
    """The sentence has no tags: the answer reaches it only by matching."""

    settings_type = MPQGSettings
    presets: ClassVar[Presets] = RECURRENT_PRESETS | {"default": RECURRENT_PRESETS["default"] | NO_TAGS}

    def __init__(self, settings: MPQGSettings, vocabulary: Vocabulary) -> None:
        size = settings.hidden_size
        super().__init__(settings, vocabulary, node_size=2 * size, coverage=settings.coverage_weight > 0)
        self.directions = [size // 2, size - size // 2]
        self.answer_encoder = BiRNN(nn.LSTM, settings.embedding_size, size)
        self.matching = nn.ModuleList(Matching(width, settings.perspectives) for width in self.directions)
        self.aggregation = BiRNN(nn.LSTM, 2 * STRATEGIES * settings.perspectives, size)

    def examples(self, passages: Sequence[Passage]) -> list[ParsedExample]:
        return self.parsed_examples(passages)

    def collate(self, examples: Sequence[ParsedExample]) -> ParsedBatch:
        return self.collate_parsed(examples)

    def encode(self, batch: ParsedBatch) -> tuple[Attended, DecoderState]:
        turn = batch.turn
        states, _ = self.read(batch)  # (B, S, D)
        words, answer_mask = answer_words(self.embedding(turn.source), turn.answer_tags, turn.longest_answer)
        answer, last = self.answer_encoder(self.dropout(words), answer_mask)  # (B, L, D), (B, D)
        by_direction = (part.split(self.directions, dim=-1) for part in (states, answer, last))
        matches = [match(*parts, answer_mask) for match, *parts in zip(self.matching, *by_direction, strict=True)]
        matched, _ = self.aggregation(torch.cat(matches, dim=-1), turn.mask)  # (B, S, D)
        return self.begin(turn, torch.cat([states, matched], dim=-1), last)

    def forward(self, batch: ParsedBatch, progress: float) -> dict[str, Tensor]:
        decoded = self.decode(Wanted.references(batch), *self.encode(batch))
        losses = {"likelihood": decoded.loss(self.settings.label_smoothing)}
        if weight := self.settings.coverage_weight:
            losses["coverage"] = weight * torch.minimum(decoded.states.attention, decoded.states.coverage).sum()
        return losses
