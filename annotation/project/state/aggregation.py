"""Aggregating votes into outcomes: by majority, by unanimity, or by the Dawid-Skene model."""

import numpy as np
import pandas as pd

from annotation.agreement import dawid_skene
from annotation.core.arrays import NONE, Flags, Integers
from annotation.project.state.records import Method

DELETE, KEEP, UNDECIDED = 0, 1, NONE


def aggregate_votes(ballots: Integers, voters: Integers, panel: Integers, method: Method) -> Integers:
    """Each turn's outcome: `KEEP`, `DELETE` or `UNDECIDED`.

    `ballots` and `voters` are (turns, slots), with `NONE` for a vote that is not in. `panel` is the number of votes
    that each turn is to get. A majority is counted against the whole panel, so late votes cannot overturn it.
    A tie is undecided.
    """
    keeps, deletes = (ballots == KEEP).sum(axis=1), (ballots == DELETE).sum(axis=1)
    outcomes = np.select([2 * keeps > panel, 2 * deletes > panel], [KEEP, DELETE], UNDECIDED)
    complete, split = keeps + deletes == panel, is_split(ballots)
    if method == "unanimous":
        outcomes[split | ~complete] = UNDECIDED
    elif method == "dawid-skene" and (contested := np.flatnonzero(complete & split)).size:
        cast = ballots != NONE
        votes = pd.DataFrame({"item": cast.nonzero()[0], "annotator": voters[cast], "label": ballots[cast]})
        outcomes[contested] = dawid_skene.infer_labels(votes).reindex(contested)
    return outcomes


def is_split(ballots: Integers) -> Flags:
    split: Flags = np.logical_and((ballots == KEEP).any(axis=1), (ballots == DELETE).any(axis=1))
    return split
