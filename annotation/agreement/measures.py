"""The agreement in a table of votes: overall, for each pair of annotators, and the disputed items."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from statistics import multimode
from typing import Any

import numpy as np
import pandas as pd

from annotation.agreement import coefficients
from annotation.agreement.dawid_skene import infer_labels
from annotation.agreement.pairs import Pair, measure_pairs
from annotation.core.arrays import Integers
from sqg_data.errors import SqgError
from sqg_data.notices import quoted
from sqg_data.terminal import counted

DOMINANT_SHARE = 0.7  # of the votes, from which one label visibly lowers kappa

_NUMBER = re.compile(r"[-+]?\d{1,9}(?:\.\d{1,9}|,\d{1,2})?")


@dataclass(frozen=True)
class Dispute:
    """An item with differing votes. `majority` is the commonest label, or None for a tie.

    `question` is what was voted on, which only a project knows.
    """

    item: str
    votes: dict[str, str]
    majority: str | None
    dawid_skene: str | None = None
    question: str | None = None

    def __str__(self) -> str:
        tally = ", ".join(f"{count} × {label}" for label, count in Counter(self.votes.values()).most_common())
        item = f"{self.item} “{self.question}”" if self.question else self.item
        return f"{item}: {tally}" + (f" (Dawid-Skene: {self.dawid_skene})" if self.dawid_skene else "")


@dataclass(frozen=True)
class ModelAgreement:
    """A model's `votes`, set against each person's vote on the same item. There are that many `pairs`."""

    model: str
    votes: int
    pairs: int
    raw_agreement: float | None
    cohen_kappa: float | None

    def __str__(self) -> str:
        apart = f"These figures are people's alone, and leave out {counted(self.votes, 'vote')} of {self.model}."
        if self.raw_agreement is None:
            return f"{apart} None of them can be set against a person's."
        return (
            f"{apart} Its raw agreement with people is {self.raw_agreement:.1%}, and Cohen's kappa is "
            f"{format_figure(self.cohen_kappa)}, over {counted(self.pairs, 'pair')} of votes."
        )


@dataclass(frozen=True)
class Agreement:
    """Inter-annotator agreement. A coefficient is None where it is undefined, as when only one label is used.

    Attributes:
        items: The number of items with a vote.
        annotators: The number of people who voted.
        votes: The number of votes.
        labels: The number of votes, by label.
        votes_per_item: Fleiss' kappa covers the items with exactly this many votes.
        items_left_out: The number of items that it does not cover.
        raw_agreement: The share of pairs of votes that agree, averaged over items.
        fleiss_kappa: Fleiss' kappa.
        fleiss_interval: Its 95% bootstrap interval.
        krippendorff_alpha: Nominal alpha, over every item with two votes or more.
        hard_turns_only: Whether people saw only the turns that the rules were least sure of.
        pairs: Raw agreement and Cohen's kappa for each pair of annotators with an item in common.
        disputed: The items whose votes differ.
        gwet_ac1: Gwet's AC1, which stays meaningful where one label dominates.
        ordinal_alpha, interval_alpha: Alpha for labels on a scale. None unless they are numbers, or have an `order`.
        unpaired: The number of annotators, the least active, left out of `pairs` because there would be too many.
        by: The agreement within each group, if the votes were divided.
        rejected_votes: By annotator, the votes that a project's audit rejected. The figures above leave them out.
        kappa_with_rejected: Fleiss' kappa with those votes put back, in place of any that were redone.
        first_two_votes: Whether a project asks for a third vote only where two differ. The figures leave those out.
        models: How far each model that voted in a project agrees with people. Its votes are in no other figure.

    Example:
        >>> import annotation, pandas
        >>> votes = {"item": [1, 1, 2, 2], "annotator": ["a", "b", "a", "b"], "label": ["x", "x", "x", "y"]}
        >>> annotation.measure_agreement(pandas.DataFrame(votes)).disputed[0].votes
        {'a': 'x', 'b': 'y'}
    """

    items: int
    annotators: int
    votes: int
    labels: dict[str, int]
    votes_per_item: int
    items_left_out: int
    raw_agreement: float | None
    fleiss_kappa: float | None
    fleiss_interval: tuple[float, float] | None
    krippendorff_alpha: float | None
    hard_turns_only: bool
    pairs: list[Pair]
    disputed: list[Dispute]
    gwet_ac1: float | None = None
    ordinal_alpha: float | None = None
    interval_alpha: float | None = None
    unpaired: int = 0
    by: dict[str, "Agreement"] = field(default_factory=dict)
    rejected_votes: dict[str, int] = field(default_factory=dict)
    kappa_with_rejected: float | None = None
    first_two_votes: bool = False
    models: list[ModelAgreement] = field(default_factory=list)

    @property
    def _dominant_label(self) -> str | None:
        dominant = (label for label, count in self.labels.items() if DOMINANT_SHARE * self.votes <= count < self.votes)
        return next(dominant, None)

    def figures(self) -> dict[str, Any]:
        """The agreement as plain data.

        Returns:
            What `sqg-data agreement --json` prints.

        Example:
            >>> import pandas
            >>> votes = {"item": [1, 1, 2, 2], "annotator": ["a", "b", "a", "b"], "label": ["x", "x", "x", "y"]}
            >>> annotation.measure_agreement(pandas.DataFrame(votes)).figures()["raw_agreement"]
            0.5
        """
        lists = {name: list(map(vars, getattr(self, name))) for name in ("pairs", "disputed", "models")}
        return vars(self) | lists | {"by": {name: group.figures() for name, group in self.by.items()}}

    def table(self) -> list[list[str]]:
        """The main figures as text.

        Returns:
            A name and a value for each.

        Example:
            >>> import pandas
            >>> votes = {"item": [1, 1, 2, 2], "annotator": ["a", "b", "a", "b"], "label": ["x", "x", "x", "y"]}
            >>> annotation.measure_agreement(pandas.DataFrame(votes)).table()[0]
            ['Items', '2']
        """
        interval = self.fleiss_interval
        scales = {"Alpha, ordinal": self.ordinal_alpha, "Alpha, interval": self.interval_alpha}
        on_scale = {name: alpha for name, alpha in scales.items() if alpha is not None and len(self.labels) > 2}
        return [
            ["Items", f"{self.items:,}"],
            ["Annotators", f"{self.annotators:,}"],
            ["Votes", f"{self.votes:,}"],
            ["Raw agreement", format_figure(self.raw_agreement, ".1%")],
            ["Fleiss' kappa", format_figure(self.fleiss_kappa)],
            ["Its 95% interval", f"{interval[0]:.3f} to {interval[1]:.3f}" if interval else format_figure(None)],
            *([["Gwet's AC1", format_figure(self.gwet_ac1)]] if self._dominant_label else []),
            ["Krippendorff's alpha", format_figure(self.krippendorff_alpha)],
            *([name, format_figure(alpha)] for name, alpha in on_scale.items()),
            ["Disputed items", f"{len(self.disputed):,}"],
        ]

    def pair_table(self, top: int) -> list[list[str]]:
        """The agreement of the pairs of annotators with most items in common, as text.

        Args:
            top: The most pairs to list.

        Returns:
            A row of headings, and a row for each pair.

        Example:
            >>> import pandas
            >>> votes = {"item": [1, 1, 2, 2], "annotator": ["a", "b", "a", "b"], "label": ["x", "x", "x", "y"]}
            >>> annotation.measure_agreement(pandas.DataFrame(votes)).pair_table(5)[1][:3]
            ['a and b', '2', '50.0%']
        """
        rows = [
            [
                f"{pair.first} and {pair.second}",
                f"{pair.items:,}",
                f"{pair.raw_agreement:.1%}",
                format_figure(pair.cohen_kappa),
            ]
            for pair in sorted(self.pairs, key=lambda pair: -pair.items)[:top]
        ]
        return [["Pair", "Items", "Raw agreement", "Cohen's kappa"], *rows]

    def caveats(self) -> list[str]:
        """What a reader must know to interpret the figures.

        Returns:
            A message for each caveat that applies.

        Example:
            >>> import pandas
            >>> votes = {"item": [1, 2], "annotator": ["a", "b"], "label": ["x", "y"]}
            >>> annotation.measure_agreement(pandas.DataFrame(votes)).caveats()[0]
            'No item has two votes, so there is no agreement to measure.'
        """
        caveats = list(map(str, self.models))
        if rejected := sum(self.rejected_votes.values()):
            caveats.append(
                f"These figures leave out {counted(rejected, 'vote')} that the audit rejected. "
                f"With the rejected votes, Fleiss' kappa is {format_figure(self.kappa_with_rejected)}."
            )
        if self.first_two_votes:
            caveats.append(
                "These figures use the first two votes of every turn. A third was asked for only where those differ, "
                "so counting it would bias them."
            )
        if self.raw_agreement is None:
            caveats.append("No item has two votes, so there is no agreement to measure.")
        elif self.items_left_out:
            caveats.append(
                f"Fleiss' kappa covers the items with {self.votes_per_item} votes, and leaves out "
                f"{self.items_left_out:,}. Alpha covers all that have two or more."
            )
        if self.raw_agreement is not None and self.fleiss_kappa is None:
            caveats.append("Kappa is undefined when only one label is used. See the raw agreement.")
        if self.gwet_ac1 is not None and (label := self._dominant_label):
            caveats.append(
                f"{self.labels[label] / self.votes:.0%} of the votes are {quoted(label)}, which lowers kappa and alpha "
                "even where people agree. Gwet's AC1 allows for that."
            )
        if self.unpaired:
            caveats.append(
                f"There are too many pairs to list, so the {self.unpaired:,} least active people are in none."
            )
        if self.hard_turns_only:
            caveats.append(
                "People voted only on the hard turns, those that the rules were least sure of, so this kappa "
                "cannot be set beside the 0.83 of Chai and Wan (2020), which covers every turn."
            )
        return caveats


def format_figure(figure: float | None, style: str = ".3f") -> str:
    return "undefined" if figure is None else format(figure, style)


def measure_groups(votes: pd.DataFrame, *, dawid_skene: bool, seed: int, order: Sequence[str]) -> Agreement:
    """Each `group` apart, and all together, where an item counts once in each of its groups."""
    measure = partial(measure_votes, dawid_skene=dawid_skene, seed=seed, order=order)
    if not any(votes["group"]):
        return measure(votes)
    together = measure(votes.assign(item=votes["item"].astype(str) + " (" + votes["group"].astype(str) + ")"))
    return replace(together, by={str(name): measure(group) for name, group in votes.groupby("group", sort=False)})


def measure_votes(
    votes: pd.DataFrame,
    *,
    dawid_skene: bool,
    seed: int,
    order: Sequence[str] = (),
    panel: int | None = None,
    hard_turns_only: bool = False,
    name_and_question: Callable[[Any], tuple[str, str | None]] = lambda item: (str(item), None),
) -> Agreement:
    votes = votes.drop_duplicates(["item", "annotator"], keep="last")
    items, item_names = pd.factorize(votes["item"])
    labels, label_names = pd.factorize(votes["label"], sort=True)
    counts = np.zeros((len(item_names), len(label_names)), dtype=np.int64)
    np.add.at(counts, (items, labels), 1)
    per_item = counts.sum(axis=1)
    size = _panel_size(per_item, panel)
    complete = counts[per_item == size]
    is_disputed = np.count_nonzero(counts, axis=1) > 1
    likeliest = infer_labels(votes).astype(str).to_dict() if dawid_skene and is_disputed.any() else {}
    disputed = []
    for item, ballots in _ballots(votes[is_disputed[items]]).items():
        name, question = name_and_question(item)
        disputed.append(Dispute(name, ballots, _majority(ballots), likeliest.get(item), question))
    ordinal_alpha, interval_alpha = _scale_alphas(counts, list(map(str, label_names)), order)
    pairs, unpaired = measure_pairs(votes["annotator"], items, labels)
    return Agreement(
        items=len(counts),
        annotators=votes["annotator"].nunique(),
        votes=len(votes),
        labels=dict(zip(map(str, label_names), counts.sum(axis=0).tolist(), strict=True)),
        votes_per_item=size,
        items_left_out=len(counts) - len(complete),
        raw_agreement=coefficients.raw_agreement(counts),
        fleiss_kappa=coefficients.fleiss_kappa(complete),
        fleiss_interval=coefficients.fleiss_interval(complete, seed),
        krippendorff_alpha=coefficients.krippendorff_alpha(counts),
        hard_turns_only=hard_turns_only,
        pairs=pairs,
        disputed=disputed,
        gwet_ac1=coefficients.gwet_ac1(counts),
        ordinal_alpha=ordinal_alpha,
        interval_alpha=interval_alpha,
        unpaired=unpaired,
    )


def measure_model(model: str, its_votes: pd.DataFrame, peoples_votes: pd.DataFrame, cast: int) -> ModelAgreement:
    """The pairs are pooled, as if one person had given all the people's votes. `cast` counts all that it voted."""
    pairs = its_votes.merge(peoples_votes, on="item")
    labels, _ = pd.factorize(pd.concat([pairs["label_x"], pairs["label_y"]]))
    sides = pd.Series(np.repeat(["model", "people"], len(pairs)))
    measured, _ = measure_pairs(sides, np.tile(np.arange(len(pairs)), 2), labels)
    raw, kappa = next(((pair.raw_agreement, pair.cohen_kappa) for pair in measured), (None, None))
    return ModelAgreement(model, cast, len(pairs), raw, kappa)


def _panel_size(per_item: Integers, panel: int | None) -> int:
    """The votes per item for Fleiss' kappa: the project's setting if any item has that many, or else the mode."""
    if panel is not None and panel > 1 and (per_item == panel).any():
        return panel
    frequency = np.bincount(per_item[per_item > 1], minlength=3)
    return int(np.flatnonzero(frequency == frequency.max())[-1])


def _scale_alphas(counts: Integers, labels: Sequence[str], order: Sequence[str]) -> tuple[float | None, float | None]:
    """Ordinal and interval alpha. Numbers have both, and words in a given `order` only the first."""
    if order:
        if unplaced := [label for label in labels if label not in order]:
            raise SqgError(f"--order lacks {quoted(*unplaced)}. List every label, from lowest to highest.")
        points = np.array([order.index(label) for label in labels])
    elif all(map(_NUMBER.fullmatch, labels)):
        points = np.array([float(label.replace(",", ".")) for label in labels])
    else:
        return None, None
    ascending = counts[:, np.argsort(points)]
    interval = None if order else coefficients.krippendorff_alpha(ascending, "interval", np.sort(points))
    return coefficients.krippendorff_alpha(ascending, "ordinal"), interval


def _ballots(votes: pd.DataFrame) -> dict[Any, dict[str, str]]:
    ballots: defaultdict[Any, dict[str, str]] = defaultdict(dict)
    for item, annotator, label in zip(*(votes[name].tolist() for name in ("item", "annotator", "label")), strict=True):
        ballots[item][str(annotator)] = str(label)
    return ballots


def _majority(ballots: dict[str, str]) -> str | None:
    leaders = multimode(ballots.values())
    return leaders[0] if len(leaders) == 1 else None
