"""Ma et al. (2020): question generation with sentence-level semantic matching and answer position inferring."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

import torch
import torch.nn.functional as F
from pydantic import NonNegativeFloat
from torch import Tensor, nn

from sqg_data.records import Passage, Turn
from sqg_models.inputs.vocabulary import PAD, Vocabulary
from sqg_models.layers.attention import masked_softmax
from sqg_models.layers.pointer_decoder import Attended, DecoderState
from sqg_models.layers.recurrent import BiRNN
from sqg_models.layers.tags import answer_edges, at_answer_start
from sqg_models.models.bases.parsed_model import ParsedBatch, ParsedExample, ParsedSettings
from sqg_models.models.bases.pointer_generator import PointerGenerator, Wanted


class SemanticMatchingSettings(ParsedSettings):
    matching_weight: NonNegativeFloat = 1.0
    """Weight of the loss for telling the question's own answer from another; 0 leaves it out."""
    position_weight: NonNegativeFloat = 1.0
    """Weight of the loss for finding the answer from the question; 0 leaves it out."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Example(ParsedExample):
    rival: ParsedExample | None
    """The passage's nearest turn with another answer, which is the classifier's negative."""


class Batch(NamedTuple):
    own: ParsedBatch
    rivals: ParsedBatch  # a row without one repeats its own
    has_rival: Tensor  # (B,)


class AnswerFinder(nn.Module):
    """The attention flow, modelling and output layers of BiDAF (Seo et al. 2017)."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.sentence_score, self.question_score = nn.Linear(size, 1), nn.Linear(size, 1, bias=False)
        self.product_weights = nn.Parameter(torch.full((size,), size**-0.5))
        self.start_encoder, self.end_encoder = BiRNN(nn.LSTM, 4 * size, size), BiRNN(nn.LSTM, size, size)
        self.start, self.end = nn.Linear(5 * size, 1), nn.Linear(5 * size, 1)

    def forward(self, sentence: Tensor, mask: Tensor, question: Tensor, question_mask: Tensor) -> list[Tensor]:
        """sentence: (B, S, D), question: (B, T, D). Gives the logits (B, S) of the answer's first and last words."""
        similarity = (sentence * self.product_weights) @ question.mT  # (B, S, T)
        similarity = similarity + self.sentence_score(sentence) + self.question_score(question).mT
        asked = masked_softmax(similarity, question_mask[:, None]) @ question  # (B, S, D)
        closest = similarity.masked_fill(~question_mask[:, None], -torch.inf).amax(-1)  # (B, S)
        relevant = masked_softmax(closest, mask)[:, None] @ sentence  # (B, 1, D)
        flow = torch.cat([sentence, asked, sentence * asked, sentence * relevant], dim=-1)  # (B, S, 4D)
        starts, _ = self.start_encoder(flow, mask)
        ends, _ = self.end_encoder(starts, mask)
        return [
            layer(torch.cat([flow, states], dim=-1))[..., 0].float().masked_fill(~mask, -torch.inf)
            for layer, states in ((self.start, starts), (self.end, ends))
        ]


class SemanticMatching(PointerGenerator[SemanticMatchingSettings, Example, Batch]):
    settings_type = SemanticMatchingSettings

    def __init__(self, settings: SemanticMatchingSettings, vocabulary: Vocabulary) -> None:
        super().__init__(settings, vocabulary)
        size = settings.hidden_size
        self.fusion_gate = nn.Linear(2 * size, size)
        self.matcher = nn.Sequential(nn.Linear(2 * size, size), nn.Tanh(), nn.Linear(size, 1))
        self.answer_finder = AnswerFinder(size)

    def examples(self, passages: Sequence[Passage]) -> list[Example]:
        examples, in_order = [], iter(self.parsed_examples(passages))
        for passage in passages:
            parsed = dict(zip(passage.turns, islice(in_order, len(passage.turns)), strict=True))
            for turn in passage.turns:
                own, other = parsed[turn], _nearest_other(turn, passage.turns)
                rival = parsed[other] if other else None
                examples.append(Example(own.source, own.target, syntax=own.syntax, rival=rival))
        return examples

    def collate(self, examples: Sequence[Example]) -> Batch:
        rivals = self.collate_parsed([example.rival or example for example in examples])
        return Batch(self.collate_parsed(examples), rivals, torch.tensor([bool(example.rival) for example in examples]))

    def encode(self, batch: Batch) -> tuple[Attended, DecoderState]:
        return self.begin(batch.own.turn, *self._fused(batch.own))

    def forward(self, batch: Batch, progress: float) -> dict[str, Tensor]:
        settings, turn = self.settings, batch.own.turn
        states, fused = self._fused(batch.own)
        decoded = self.decode(Wanted.references(batch.own), *self.begin(turn, states, fused))
        losses = {"likelihood": decoded.loss(settings.label_smoothing)}

        question, question_mask = decoded.steps.unpack(decoded.states.hidden), turn.targets != PAD  # (B, T, D), (B, T)
        if settings.matching_weight:
            last = question.take_along_dim(question_mask.sum(1)[:, None, None] - 1, dim=1)[:, 0]  # (B, D)
            own, rival = (
                self.matcher(torch.cat([sentence, last], dim=-1))[:, 0].float()
                for sentence in (fused, self._fused(batch.rivals)[1])
            )
            both = F.logsigmoid(own) + F.logsigmoid(-rival)
            losses["matching"] = -settings.matching_weight * (both * batch.has_rival).sum()
        if settings.position_weight:
            edges = zip(
                self.answer_finder(states, turn.mask, question, question_mask),
                answer_edges(turn.answer_tags),
                strict=True,
            )
            start, end = (F.cross_entropy(logits, edge, reduction="sum") for logits, edge in edges)
            losses["position"] = settings.position_weight * (start + end)
        return losses

    def _fused(self, batch: ParsedBatch) -> tuple[Tensor, Tensor]:
        """The states (B, S, D), and a gated mix (B, D) of the summary and the state at the answer's start."""
        states, summary = self.read(batch)
        answer = at_answer_start(states, batch.turn.answer_tags)
        gate = torch.sigmoid(self.fusion_gate(torch.cat([answer, summary], dim=-1)))
        return states, gate * answer + (1 - gate) * summary


def _nearest_other(turn: Turn, turns: Sequence[Turn]) -> Turn | None:
    others = [other for other in turns if other.end <= turn.start or turn.end <= other.start]
    return min(
        others, key=lambda other: (abs(other.sentence - turn.sentence), abs(other.start - turn.start)), default=None
    )
