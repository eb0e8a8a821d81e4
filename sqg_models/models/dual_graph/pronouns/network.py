"""The pronoun classifier's network: a mention-ranking model whose antecedents are latent.

Shapes: B gaps, S candidate words, Q words of a question, E features of a word vector, K kinds of pronoun.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from sqg_data.english.lexicon import PRONOUN_OF
from sqg_models.inputs.batches import pad
from sqg_models.linguistics.masked_lm import PRONOUNS
from sqg_models.models.dual_graph.pronouns.gaps import KINDS, NEIGHBOURS, PLACES, TRAITS, WORD_TRAITS, Gap

EMBEDDING_SIZE, VECTOR_SIZE = 768, 256
WORD_SIZE, GAP_SIZE, PAIR_SIZE = 32, 96, 64
HEADS = 4
DROPOUT = 0.15
MEMBERS = 3
STYLES = 4
"""Kinds of training text, each with a bias of its own. Style 0 is a conversation's."""

_KIND_OF_PRONOUN = [KINDS.index(PRONOUN_OF[pronoun]) for pronoun in PRONOUNS]
_MATCH_SHIFTS = (-2, -1, 1, 2, 3)
_UNRELATED = 0.2  # the cosine below which two words do not match at all


class GapBatch(NamedTuple):
    """Words are rows of `vectors`, and row 0 is the padding."""

    vectors: Tensor  # (distinct words, E)
    words: Tensor  # (B, S)
    places: Tensor  # (B, S)
    traits: Tensor  # (B, S, TRAITS)
    neighbours: Tensor  # (B, 4)
    question: Tensor  # (B, Q)
    kind_shares: Tensor  # (B, K)


def distinct_words(gaps: Sequence[Gap]) -> dict[str, int]:
    """Each with its row. The first is "", the padding."""
    words = dict.fromkeys(["", *(word for gap in gaps for word in (*gap.words, *gap.neighbours, *gap.question))])
    return {word: row for row, word in enumerate(words)}


def collate_gaps(gaps: Sequence[Gap], rows: Mapping[str, int], vectors: Tensor) -> GapBatch:
    return GapBatch(
        vectors=vectors * (torch.arange(len(vectors)) > 0)[:, None],
        words=pad([[rows[word] for word in gap.words] for gap in gaps]),
        places=pad_sequence([torch.from_numpy(gap.places) for gap in gaps], batch_first=True).long(),
        traits=pad_sequence([torch.from_numpy(gap.traits) for gap in gaps], batch_first=True).float(),
        neighbours=pad([[rows[word] for word in gap.neighbours] for gap in gaps]),
        question=pad([[rows[word] for word in gap.question] for gap in gaps]),
        kind_shares=torch.tensor([gap.kind_shares for gap in gaps]),
    )


class PronounNetwork(nn.Module):
    """Each word votes for a kind of pronoun, attention weighs the votes, and the gap's neighbours choose the case."""

    def __init__(self) -> None:
        super().__init__()
        self.dropout = nn.Dropout(DROPOUT)
        self.word = nn.Linear(VECTOR_SIZE, len(KINDS) + WORD_SIZE)
        self.trait_votes = nn.Linear(WORD_TRAITS, len(KINDS))
        self.gap = nn.Linear((len(NEIGHBOURS) + 1) * VECTOR_SIZE, GAP_SIZE)
        self.styles = nn.Embedding(STYLES, GAP_SIZE + len(PRONOUNS))
        self.places = nn.Embedding(PLACES, PAIR_SIZE)
        self.pair = nn.Linear(TRAITS + 3 * WORD_SIZE + len(_MATCH_SHIFTS) * (len(NEIGHBOURS) + 1), PAIR_SIZE)
        self.query = nn.Linear(GAP_SIZE, PAIR_SIZE)
        self.salience = nn.Linear(PAIR_SIZE, HEADS)
        self.evidence = nn.Parameter(torch.full((HEADS + 1, 1), 0.6))  # each head's weight, then the passage's
        self.prior = nn.Linear(GAP_SIZE, len(PRONOUNS))
        nn.init.zeros_(self.styles.weight)
        nn.init.normal_(self.places.weight, std=0.2)
        with torch.no_grad():  # a pronoun, and a name that one follows, start by voting for that kind
            self.trait_votes.weight[:, : 2 * len(KINDS)] = 2 * torch.eye(len(KINDS)).repeat(1, 2)

    def forward(self, batch: GapBatch, styles: Tensor, matches: Tensor | None = None) -> Tensor:
        """styles: (B,). Gives the logits of `PRONOUNS`, (B, 10). An ensemble's members share their `matches`."""
        vectors, matches = batch.vectors, _matches(batch) if matches is None else matches
        style, style_prior = self.styles(styles).split([GAP_SIZE, len(PRONOUNS)], dim=-1)
        around = torch.cat([vectors[batch.neighbours].flatten(1), vectors[batch.question].sum(1) / 3], dim=-1)
        gap = F.gelu(self.gap(self.dropout(around)) + style)  # (B, GAP_SIZE)

        votes, words = F.embedding(batch.words, self.word(self.dropout(vectors))).split([len(KINDS), WORD_SIZE], -1)
        votes = (votes + self.trait_votes(batch.traits[..., :WORD_TRAITS])).softmax(-1)  # (B, S, K)

        pairs = torch.cat([batch.traits, _shifted(words.tanh(), (-1, 0, 1)), matches], dim=-1)
        hidden = torch.relu(self.pair(pairs) + self.places(batch.places) + self.query(gap)[:, None])
        attention = (3 * self.salience(hidden)).masked_fill((batch.words == 0)[..., None], -torch.inf).softmax(1)

        evidence = torch.cat([(attention.mT @ votes + 1e-3).log(), batch.kind_shares[:, None]], dim=1)
        kinds = (self.evidence * evidence).sum(1)  # (B, K)
        logits: Tensor = kinds[:, _KIND_OF_PRONOUN] + self.prior(self.dropout(gap)) + style_prior
        return logits


class PronounEnsemble(nn.Module):
    """Networks from different seeds, since one learns from too few questions to be steady. They share word vectors."""

    def __init__(self) -> None:
        super().__init__()
        self.principal_axes = nn.Linear(EMBEDDING_SIZE, VECTOR_SIZE).requires_grad_(False)  # makes a batch's vectors
        self.members = nn.ModuleList(PronounNetwork() for _ in range(MEMBERS))

    def forward(self, batch: GapBatch) -> Tensor:
        """The probabilities of `PRONOUNS` in a conversation, (B, 10)."""
        styles, matches = torch.zeros(len(batch.words), dtype=torch.long), _matches(batch)
        return torch.stack([member(batch, styles, matches).softmax(-1) for member in self.members]).mean(0)


def _matches(batch: GapBatch) -> Tensor:
    """(B, S, ...): how like the gap's neighbours, and like any word of its question, each word's own neighbours are.

    That is what ties "What did [p] sell?" to "The farmers sold".
    """
    unit = F.normalize(batch.vectors, dim=-1)
    cosines = unit[batch.words] @ unit[torch.cat([batch.neighbours, batch.question], dim=1)].mT  # (B, S, 4 + Q)
    count = len(NEIGHBOURS)
    best = torch.cat([cosines[..., :count], cosines[..., count:].amax(-1, keepdim=True)], dim=-1)
    return _shifted(2 * torch.relu(best - _UNRELATED), _MATCH_SHIFTS)


def _shifted(values: Tensor, shifts: Sequence[int]) -> Tensor:
    """(B, S, D) -> (B, S, shifts * D): at each word, the values of the words that far after it."""
    reach, length = max(map(abs, shifts)), values.size(1)
    padded = F.pad(values, (0, 0, reach, reach))
    return torch.cat([padded[:, reach + shift : reach + shift + length] for shift in shifts], dim=-1)
