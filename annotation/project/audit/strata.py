"""The order in which a certification draws turns: at random, and in proportion to who decided and how surely."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from annotation.core.arrays import Floats, Integers
from sqg_data.records import is_automatic

PEOPLE = "people"

_BAND_EDGES = (0.75, 0.9, 0.99)  # of confidence


def decider_of(decided_by: str) -> str:
    """`rules`, `model:NAME` or `people`."""
    return decided_by if is_automatic(decided_by) else PEOPLE


def strata_of(deciders: Sequence[str], confidences: Floats) -> Integers:
    """A number for each turn's decider and band of confidence."""
    numbers, _ = pd.factorize(np.array(deciders, dtype=object))
    return numbers * (len(_BAND_EDGES) + 1) + np.searchsorted(_BAND_EDGES, confidences)


def drawing_order(strata: Integers, chance: np.random.Generator) -> Integers:
    """All the turns, so ordered that the first n are a proportional sample, for any n.

    Each stratum is shuffled, and spread evenly over [0, 1) from a random start. So every turn is as likely as any other
    to be drawn, however surely it was decided, and the sample needs no weights.
    """
    places = np.empty(len(strata))
    for stratum in np.unique(strata):
        members = np.flatnonzero(strata == stratum)
        places[members] = (chance.permutation(len(members)) + chance.random()) / len(members)
    return np.argsort(places)
