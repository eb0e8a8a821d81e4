"""Building a dataset from a user's own table."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Unpack

from pydantic import JsonValue

from sqg_data.building.pipeline import BuildOptions, BuildReport, Paths, build_dataset
from sqg_data.building.reading import Source
from sqg_data.file_kinds import Kind
from sqg_data.io.columns import with_titles
from sqg_data.relabel import relabel
from sqg_data.sources.table.layout import COLUMNS
from sqg_data.sources.table.reader import read_turn_table

_ORIGIN = "Built from the tables listed under Inputs, and bound by their licences."


def build_from_table(
    files: Paths = (),
    *,
    test: Paths = (),
    output: str | Path = "sqg-dataset",
    columns: Mapping[str, str] | None = None,
    keep_spans: bool = False,
    rewrite: bool = True,
    quoting: bool = True,
    **options: Unpack[BuildOptions],
) -> BuildReport:
    """Build a dataset from tables with a row per turn. A `split` column is obeyed.

    Args:
        files: A path or several: CSV, TSV, XLSX, JSON, JSON Lines or Parquet.
        test: A path or several, for the test split, whatever their `split` column says.
        output: The dataset's folder.
        columns: Titles by role: `passage`, `question`, `answer`, `id`, `turn`, `split`, `source`, `evidence`, `start`
            and `end`. The usual titles need no naming, and an empty title leaves a role unread.
        keep_spans: Keep every answer that its passage quotes, as it stands, even in reply to a yes/no question.
        rewrite: Rewrite the questions that depended on a deleted turn. If false, they are only flagged.
        quoting: If false, quotes in a CSV or TSV file are only text.
        **options: As for `build_from_coqa`.

    Returns:
        The dataset, its statistics, and what was left out.

    Example:
        >>> import pandas
        >>> turns = {"Body": ["Mia keeps bees."], "Prompt": ["Who keeps bees?"], "answer": ["Mia"], "split": ["test"]}
        >>> pandas.DataFrame(turns).to_csv("turns.csv", index=False)
        >>> titles = {"passage": "Body", "question": "Prompt"}
        >>> sqg_data.build_from_table("turns.csv", columns=titles, output="own").dataset.count("test")
        1
    """
    settings: dict[str, JsonValue] = {"rewrite": rewrite, "keep_spans": keep_spans, "quoting": quoting}
    source = Source(
        "table",
        partial(read_turn_table, columns=with_titles(COLUMNS, columns or {}), quoting=quoting),
        partial(relabel, rewrite=rewrite, keep_spans=keep_spans),
        _ORIGIN,
        settings | {"columns": dict(columns or {})},
        kind=Kind.TURNS,
        may_name_splits=lambda path: True,
    )
    return build_dataset(source, files, test, output, **options)
