"""Coreference resolution for third-person pronouns, in place of the papers' trained coreference models.

The candidates are spaCy's mentions before the pronoun, weighed in three steps from the cheapest to the costliest:
by salience (recent, repeated, a subject), by agreement with the pronoun, and, only where that leaves rivals,
by how well each fits in the pronoun's place. A masked language model judges the last two.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import torch

from sqg_data.records import Span
from sqg_data.text import tokenize
from sqg_models.linguistics.masked_lm import DISTILBERT, MaskedLM, load_masked_lm
from sqg_models.linguistics.mentions import Mention, find_mentions
from sqg_models.linguistics.spacy_pipelines import DEFAULT_PIPELINE
from sqg_models.settings.base import BaseSettings

# Each pronoun's possessive, which stands for its gender and number.
_KINDS = {
    **dict.fromkeys(("he", "him", "his", "himself"), "his"),
    **dict.fromkeys(("she", "her", "hers", "herself"), "her"),
    **dict.fromkeys(("it", "its", "itself"), "its"),
    **dict.fromkeys(("they", "them", "their", "theirs", "themselves"), "their"),
}
_SINGULAR = ("his", "her", "its")

_ROLE_WEIGHTS = {"nsubj": 4.0, "nsubjpass": 4.0, "poss": 2.0, "dobj": 2.0, "ROOT": 2.0}
FADING_CHARACTERS = 80  # a mention this far back weighs a quarter
MAX_CANDIDATES = 6
LEAST_SALIENCE = 0.05  # of the most salient candidate's
NO_ANTECEDENT = 0.02  # the weight of "none of these", which keeps a lone bad candidate from being certain
RIVAL_SHARE = 0.25  # of the best candidate's weight
WORDS_BEFORE, WORDS_AFTER = 24, 5


class ResolverSettings(BaseSettings):
    spacy_model: str = DEFAULT_PIPELINE
    """The spaCy model that finds mentions, by name or folder."""
    pronoun_model: str = DISTILBERT
    """The masked language model that chooses among the mentions, by name or folder."""


class Query(NamedTuple):
    text: str
    pronouns: Sequence[Span]
    """From `find_pronouns`."""
    mentions_end: int | None = None
    """Only mentions that end by this offset count. By default, all that precede the pronoun do."""


class Antecedent(NamedTuple):
    mention: Span
    confidence: float
    """Its share of all candidates' weight, from 0 to 1. Not calibrated."""


def find_pronouns(text: str, start: int = 0, end: int | None = None) -> list[Span]:
    """The third-person pronouns in `text[start:end]`, as offsets into `text`."""
    tokens = (Span(start + token.start, start + token.end) for token in tokenize(text[start:end]))
    return [token for token in tokens if token.of(text).lower() in _KINDS]


def resolve_pronouns(
    queries: Sequence[Query], settings: ResolverSettings, device: torch.device
) -> list[list[Antecedent | None]]:
    """For each query's pronouns, the best mention, or None where nothing agrees. Pass all queries in one call."""
    asking = [query for query in queries if query.pronouns]
    with torch.autocast(device.type, enabled=False):
        answers = iter(_resolve(asking, settings, device) if asking else ())
    return [next(answers) if query.pronouns else [] for query in queries]


class _Choice(NamedTuple):
    """One pronoun, and its candidates' weights so far."""

    text: str
    pronoun: Span
    weights: dict[Mention, float]

    @property
    def kind(self) -> str:
        return _KINDS[self.pronoun.of(self.text).lower()]

    def best(self) -> Antecedent | None:
        weight, mention = max(((weight, m.span) for m, weight in self.weights.items()), default=(0.0, self.pronoun))
        if weight < NO_ANTECEDENT:
            return None
        return Antecedent(mention, round(weight / (sum(self.weights.values()) + NO_ANTECEDENT), 3))


def _resolve(
    queries: Sequence[Query], settings: ResolverSettings, device: torch.device
) -> list[list[Antecedent | None]]:
    found = find_mentions([query.text for query in queries], settings.spacy_model)
    by_query = [
        [_by_salience(query, pronoun, mentions) for pronoun in query.pronouns]
        for query, mentions in zip(queries, found, strict=True)
    ]
    if choices := [choice for own in by_query for choice in own if choice.weights]:
        lm = load_masked_lm(settings.pronoun_model, device)
        _weigh_agreement([choice for choice in choices if choice.kind != "their"], lm)
        _weigh_fit(choices, lm)
    return [[choice.best() for choice in own] for own in by_query]


def _by_salience(query: Query, pronoun: Span, mentions: Sequence[Mention]) -> _Choice:
    """The most salient entities that agree with the pronoun in number, each represented by its latest mention."""
    choice = _Choice(query.text, pronoun, {})
    end = pronoun.start if query.mentions_end is None else min(query.mentions_end, pronoun.start)
    salience: defaultdict[str, float] = defaultdict(float)
    latest: dict[str, Mention] = {}
    for mention in mentions:
        if mention.span.end <= end and mention.is_plural == (choice.kind == "their"):
            entity = mention.head.lower().split()[-1]
            nearness = FADING_CHARACTERS / (FADING_CHARACTERS + end - mention.span.end)
            is_person = mention.is_name and choice.kind in ("his", "her")
            salience[entity] += _ROLE_WEIGHTS.get(mention.role, 1.0) * (2 if is_person else 1) * nearness**2
            latest[entity] = mention
    for entity in sorted(salience, key=salience.__getitem__, reverse=True)[:MAX_CANDIDATES]:
        if salience[entity] >= max(NO_ANTECEDENT, LEAST_SALIENCE * max(salience.values())):
            choice.weights[latest[entity]] = salience[entity]
    return choice


def _weigh_agreement(choices: Sequence[_Choice], lm: MaskedLM) -> None:
    """Ask once for each distinct head whether it is a he, a she or an it."""

    def probe(mention: Mention) -> str:
        head = lm.words(mention.head) if mention.is_name else ["the", *lm.words(mention.head.lower())]
        return " ".join([*head, "lost", lm.mask, "place."])

    probes = list(dict.fromkeys(probe(mention) for choice in choices for mention in choice.weights))
    genders = dict(zip(probes, lm.cached_choice_probabilities(probes, [_SINGULAR] * len(probes)), strict=True))
    for choice in choices:
        for mention in choice.weights:
            choice.weights[mention] *= genders[probe(mention)][_SINGULAR.index(choice.kind)]


def _weigh_fit(choices: Sequence[_Choice], lm: MaskedLM) -> None:
    """Redistribute the weight of close candidates, by how well their heads fill the pronoun's place."""
    contests = [(choice, rivals) for choice in choices if len(rivals := _rivals(choice)) > 1]
    clozes = [_cloze(choice, rivals, lm) for choice, rivals in contests]
    heads = [[mention.head.split()[-1] for mention in rivals] for _, rivals in contests]
    for (choice, rivals), fits in zip(contests, lm.cached_choice_probabilities(clozes, heads), strict=True):
        before = [choice.weights[mention] for mention in rivals]
        # The square root is a temperature of 2: the model is overconfident.
        after = [weight * fit**0.5 for weight, fit in zip(before, fits, strict=True)]
        choice.weights.update(zip(rivals, (weight * sum(before) / sum(after) for weight in after), strict=True))


def _rivals(choice: _Choice) -> list[Mention]:
    """The likely candidates that the language model will see in its window."""
    least = max(RIVAL_SHARE * max(choice.weights.values()), NO_ANTECEDENT)
    return [
        mention
        for mention, weight in choice.weights.items()
        if weight >= least and len(choice.text[mention.span.start : choice.pronoun.start].split()) <= WORDS_BEFORE
    ]


def _cloze(choice: _Choice, rivals: Sequence[Mention], lm: MaskedLM) -> str:
    text, pronoun = choice.text, choice.pronoun
    article = [] if any(mention.is_name for mention in rivals) else ["the"]
    owns = ["'s"] if pronoun.of(text).lower() in ("his", "its", "their") else []
    before = lm.words(text[min(mention.span.start for mention in rivals) : pronoun.start])
    return " ".join([*before, *article, lm.mask, *owns, *lm.words(text[pronoun.end :])[:WORDS_AFTER]])
