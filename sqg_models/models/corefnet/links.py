"""Links from the pronouns of reference questions to their mentions in the history."""

from collections.abc import Iterator, Sequence

import torch

from sqg_data.records import Turn
from sqg_models.inputs.history import HistoryExample, Link
from sqg_models.inputs.words import words_of
from sqg_models.linguistics.antecedents import Antecedent, Query, ResolverSettings, find_pronouns, resolve_pronouns


def link_pronouns(
    examples: Sequence[HistoryExample],
    histories: Sequence[Sequence[Turn]],
    settings: ResolverSettings,
    device: torch.device,
) -> list[list[Link]]:
    """Each example's links. `histories` holds the turns that each example's history was made from."""
    queries = [_query(earlier, example.turn) for example, earlier in zip(examples, histories, strict=True)]
    resolved = resolve_pronouns(queries, settings, device)
    return [list(_links(*each)) for each in zip(examples, queries, resolved, strict=True)]


def _query(earlier: Sequence[Turn], turn: Turn) -> Query:
    history = "".join(f"{before.question} {before.answer}. " for before in earlier)
    text = history + turn.question
    return Query(text, find_pronouns(text, len(history)) if earlier else [], mentions_end=len(history))


def _links(example: HistoryExample, query: Query, antecedents: Sequence[Antecedent | None]) -> Iterator[Link]:
    """A pronoun or a mention that was cut off with the end of a long question or answer has no link."""
    for pronoun, antecedent in zip(query.pronouns, antecedents, strict=True):
        step = len(words_of(query.text[query.mentions_end : pronoun.start]))
        if antecedent is None or step >= len(example.target):
            continue
        mention = words_of(antecedent.mention.of(query.text))
        places = [
            (utterance, range(start, start + len(mention)))
            for utterance, words in enumerate(example.history)
            for start in range(len(words))
            if words[start : start + len(mention)] == mention
        ]
        if places:
            yield Link(step, *places[-1], antecedent.confidence)  # the resolver, too, gives the latest
