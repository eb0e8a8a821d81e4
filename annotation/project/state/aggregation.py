"""From votes to outcomes: by majority, by unanimity, or by Dawid and Skene's (1979) model of each voter's errors."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from annotation.project.state.records import NONE, Method
from sqg_data.errors import missing_extra

DELETE, KEEP, UNDECIDED = 0, 1, NONE

Integers = NDArray[np.int64]
Flags = NDArray[np.bool_]


def settle(ballots: Integers, voters: Integers, panel: Integers, method: Method) -> Integers:
    """Each turn's outcome: `KEEP`, `DELETE` or `UNDECIDED`.

    `ballots` and `voters` are (turns, slots), with `NONE` for a vote that is not in. `panel` is the number of votes
    that each turn is to get. A majority is one of the whole panel, so missing votes cannot overturn it. A tie is
    undecided.
    """
    keeps, deletes = (ballots == KEEP).sum(axis=1), (ballots == DELETE).sum(axis=1)
    outcomes = np.select([2 * keeps > panel, 2 * deletes > panel], [KEEP, DELETE], UNDECIDED)
    complete, split = keeps + deletes == panel, is_split(ballots)
    if method == "unanimous":
        outcomes[split | ~complete] = UNDECIDED
    elif method == "dawid-skene" and (contested := np.flatnonzero(complete & split)).size:
        cast = ballots != NONE
        votes = pd.DataFrame({"item": cast.nonzero()[0], "annotator": voters[cast], "label": ballots[cast]})
        outcomes[contested] = dawid_skene(votes).reindex(contested)
    return outcomes


def is_split(ballots: Integers) -> Flags:
    split: Flags = np.logical_and((ballots == KEEP).any(axis=1), (ballots == DELETE).any(axis=1))
    return split


def dawid_skene(votes: pd.DataFrame) -> "pd.Series[Any]":
    """The likeliest label of each item, from a table of `item`, `annotator` and `label`."""
    table = votes.rename(columns={"item": "task", "annotator": "worker"})
    labels: pd.Series[Any] = dawid_skene_model().fit_predict(table)
    return labels


def dawid_skene_model() -> Any:
    try:
        from crowdkit.aggregation import DawidSkene  # takes seconds
    except ModuleNotFoundError as error:
        raise missing_extra("Dawid-Skene", "dawid-skene") from error
    return DawidSkene(n_iter=100)
