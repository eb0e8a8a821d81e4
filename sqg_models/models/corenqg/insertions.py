"""Excerpts with each pronoun's antecedent written in after it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate, chain, islice

import torch

from sqg_data.records import Passage, Span
from sqg_data.text import tokenize
from sqg_models.inputs.words import Excerpt, words_of
from sqg_models.linguistics.antecedents import Antecedent, Query, ResolverSettings, find_pronouns, resolve_pronouns

OTHER, PRONOUN, ANTECEDENT_BEGINS, ANTECEDENT_INSIDE = range(4)
COREFERENCE_TAGS = 4


@dataclass(frozen=True, slots=True)
class Coreference:
    """For each word: its tag, and on an inserted word the resolver's confidence, elsewhere 0."""

    tags: list[int]
    scores: list[float]


def insert_antecedents(
    passages: Sequence[Passage], excerpts: Sequence[Excerpt], settings: ResolverSettings, device: torch.device
) -> list[tuple[Excerpt, Coreference]]:
    """`excerpts` has one for each turn of the passages, in order. An antecedent may lie anywhere before its pronoun."""
    remaining = iter(excerpts)
    placed = [_place(passage, list(islice(remaining, len(passage.turns)))) for passage in passages]
    queries = []
    for passage, own in zip(passages, placed, strict=True):
        read = {token for _, tokens in own for token in tokens}
        queries.append(Query(passage.passage, [each for each in find_pronouns(passage.passage) if each in read]))

    inserted = []
    for query, antecedents, own in zip(queries, resolve_pronouns(queries, settings, device), placed, strict=True):
        by_pronoun = dict(zip(query.pronouns, antecedents, strict=True))
        inserted += [_insert(query.text, excerpt, tokens, by_pronoun) for excerpt, tokens in own]
    return inserted


def _place(passage: Passage, excerpts: Sequence[Excerpt]) -> list[tuple[Excerpt, list[Span]]]:
    """Each turn's excerpt, with its words' offsets in the passage."""
    placed = []
    for turn, excerpt in zip(passage.turns, excerpts, strict=True):
        offset = passage.sentences[turn.sentence].start
        tokens = tokenize(excerpt.text)[excerpt.start : excerpt.start + len(excerpt.words)]
        placed.append((excerpt, [Span(offset + token.start, offset + token.end) for token in tokens]))
    return placed


def _insert(
    text: str, excerpt: Excerpt, tokens: Sequence[Span], antecedents: Mapping[Span, Antecedent | None]
) -> tuple[Excerpt, Coreference]:
    groups = []  # each word, and what is inserted after it
    for word, token in zip(excerpt.words, tokens, strict=True):
        group = [(word, PRONOUN if token in antecedents else OTHER, 0.0)]
        if antecedent := antecedents.get(token):
            for position, inserted in enumerate(words_of(antecedent.mention.of(text))):
                group.append((inserted, ANTECEDENT_INSIDE if position else ANTECEDENT_BEGINS, antecedent.confidence))
        groups.append(group)

    moved = list(accumulate(map(len, groups), initial=0))
    words, tags, scores = zip(*chain(*groups), strict=True)
    answers = [range(moved[answer.start], moved[answer.stop]) for answer in excerpt.answers]
    return Excerpt(list(words), answers), Coreference(list(tags), list(scores))
