"""Dawid and Skene's (1979) label aggregation, which weights each annotator by an estimated confusion matrix."""

from typing import Any

import pandas as pd

from sqg_data.errors import missing_extra


def infer_labels(votes: pd.DataFrame) -> "pd.Series[Any]":
    """The likeliest label of each item, from a table of `item`, `annotator` and `label`."""
    table = votes.rename(columns={"item": "task", "annotator": "worker"})
    labels: pd.Series[Any] = new_model().fit_predict(table)
    return labels


def new_model() -> Any:
    try:
        from crowdkit.aggregation import DawidSkene  # takes seconds
    except ModuleNotFoundError as error:
        raise missing_extra("Dawid-Skene", "dawid-skene") from error
    return DawidSkene(n_iter=100)
