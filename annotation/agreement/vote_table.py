"""Votes as one long table of `item`, `annotator` and `label`, read from a user's file."""

import re
import reprlib
import unicodedata
from pathlib import Path

import pandas as pd

from annotation.core.keywords import VOTE_WORDS, normalise_keyword
from sqg_data.errors import SqgError
from sqg_data.io.tables import Column, read_table

COLUMNS = (
    Column("item", ("item_id", "task", "task_id", "unit", "id")),
    Column("annotator", ("annotator_id", "worker", "worker_id", "rater", "coder", "user")),
    Column("label", ("vote", "rating", "category", "answer")),
)
VOTE_LABELS = {1: "keep", 0: "delete"}

_MOST_LABELS = 100
_NO_VOTE = {"", "na", "n/a", "#n/a", "nan", "null"}
_WHOLE_AS_FLOAT = re.compile(r"^(-?\d+)[.,]0{1,2}$")  # a column with gaps comes out of pandas as 1.0


def read_votes(path: Path) -> pd.DataFrame:
    """A file's votes, in its order. An empty label is no vote, and the case of a label does not matter."""
    votes = []
    for row in read_table(path, COLUMNS):
        item, annotator, label = (unicodedata.normalize("NFKC", row.text(column.name)) for column in COLUMNS)
        if label.casefold() in _NO_VOTE:
            continue
        if not item or not annotator:
            raise SqgError(f"{row.place}: the {'annotator' if item else 'item'} is empty. Fill it in on every row.")
        votes.append((item, annotator, _WHOLE_AS_FLOAT.sub(r"\1", normalise_keyword(label))))
    if not votes:
        raise SqgError(f"{path} holds no votes. Give a row for each vote, with its item, annotator and label.")
    table = pd.DataFrame(votes, columns=[column.name for column in COLUMNS])
    labels = table["label"]
    found = set(labels.unique())
    if len(found) > _MOST_LABELS:
        raise SqgError(
            f"{path} has {len(found):,} different labels, such as {reprlib.repr(min(found))}. "
            f"Agreement needs categories, at most {_MOST_LABELS}: check which column is titled 'label'."
        )
    if found <= VOTE_WORDS.keys() and found & set(VOTE_LABELS.values()):
        labels = labels.map(VOTE_WORDS).astype(int).map(VOTE_LABELS)
    return table.assign(label=labels)
