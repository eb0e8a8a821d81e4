"""Simulated certifications, which draw and stop by the code of `audit --final`, beside simple random samples.

The simulated auditor knows the truth. The dataset is a mixture of the rules', a model's and people's decisions.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

import click
import numpy as np

from annotation.core.arrays import Flags, Floats, Integers
from annotation.project.audit.stopping import interval, is_within, sample_size
from annotation.project.audit.strata import drawing_order, strata_of
from sqg_data.terminal import aligned

ACCURACIES = (0.9, 0.97, 0.995)
MIXTURE = {  # the share of the turns, by decider and confidence
    ("rules", 0.998): 0.62,
    ("rules", 0.96): 0.1,
    ("rules", 0.87): 0.05,
    ("rules", 0.65): 0.03,
    ("model:repair", 0.95): 0.03,
    ("model:repair", 0.6): 0.02,
    ("people", 1.0): 0.14,
    ("people", 0.667): 0.01,
}

_next_size = cache(sample_size)


@dataclass(frozen=True)
class Outcomes:
    """A row for each certification of a dataset whose accuracy is `truth`."""

    truth: float
    judged: Floats
    rounds: Floats
    accuracy: Floats
    low: Floats
    high: Floats

    @property
    def coverage(self) -> float:
        return float(np.mean((self.low <= self.truth) & (self.truth <= self.high)))

    @property
    def error(self) -> float:
        return float(np.sqrt(np.mean((self.accuracy - self.truth) ** 2)))


def certify(is_wrong: Flags, order: Integers, margin: float) -> tuple[float, ...]:
    judged = wrong = rounds = 0
    while (size := _next_size(len(order), judged, wrong, margin)) > judged:
        judged, wrong, rounds = size, int(is_wrong[order[:size]].sum()), rounds + 1
    return judged, rounds, 1 - wrong / judged, *interval(len(order), judged, wrong)


def datasets(confidences: Floats, chance: np.random.Generator) -> Iterator[tuple[tuple[float, str], Flags]]:
    """Which turns are wrong, for each accuracy and each place where errors can lie."""
    turns = len(confidences)
    for accuracy in ACCURACIES:
        for place, weights in {"as foreseen": 1.002 - confidences, "surest": 1.0 * (confidences > 0.99)}.items():
            wrong = chance.choice(turns, round(turns * (1 - accuracy)), replace=False, p=weights / weights.sum())
            yield (accuracy, place), np.isin(np.arange(turns), wrong)


def simulate(turns: int, trials: int, margin: float) -> dict[tuple[float, str], tuple[Outcomes, Outcomes]]:
    """By accuracy and place of the errors: the outcomes with strata, and without."""
    chance = np.random.default_rng(0)
    kinds = [list(MIXTURE)[kind] for kind in chance.choice(len(MIXTURE), turns, p=list(MIXTURE.values()))]
    confidences = np.array([confidence for _, confidence in kinds])
    strata = strata_of([decider for decider, _ in kinds], confidences)
    cases = dict(datasets(confidences, chance))
    rows = np.empty((len(cases), 2, trials, 5))
    for trial in range(trials):
        orders = drawing_order(strata, chance), chance.permutation(turns)
        rows[:, :, trial] = [[certify(is_wrong, order, margin) for order in orders] for is_wrong in cases.values()]
    truths = [1 - int(is_wrong.sum()) / turns for is_wrong in cases.values()]
    return {
        case: (Outcomes(truth, *ours.T), Outcomes(truth, *simple.T))
        for case, truth, (ours, simple) in zip(cases, truths, rows, strict=True)
    }


def fixed_size(turns: int, accuracy: float, margin: float) -> int:
    """The simple random sample that somebody who knew the accuracy would draw at once."""
    return next(size for size in range(1, turns + 1) if is_within(turns, size, round(size * (1 - accuracy)), margin))


@click.command(help=__doc__)
@click.option("--turns", default=12_000, show_default=True)
@click.option("--trials", default=5000, show_default=True)
@click.option("--margin", default=0.02, show_default=True)
def main(turns: int, trials: int, margin: float) -> None:
    rows = [["Accuracy", "Errors", "Coverage", "Judged", "Most", "Rounds", "x simple", "x fixed", "Error", "Simple's"]]
    for (accuracy, place), (ours, simple) in simulate(turns, trials, margin).items():
        judged = ours.judged.mean()
        sizes = f"{judged:.0f}", f"{ours.judged.max():.0f}", f"{ours.rounds.mean():.1f}"
        ratios = f"{judged / simple.judged.mean():.2f}", f"{judged / fixed_size(turns, accuracy, margin):.2f}"
        errors = f"{ours.error:.4f}", f"{simple.error:.4f}"
        rows.append([f"{accuracy:.1%}", place, f"{ours.coverage:.1%}", *sizes, *ratios, *errors])
    click.echo(aligned(rows))


if __name__ == "__main__":
    main()
