"""The readers of users' tables at ten times a usual size, against themselves. Times are this process's CPU time."""

import io
import random
import time
from collections.abc import Callable, Iterator
from contextlib import redirect_stderr
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import pandas as pd

from annotation import measure_agreement
from benchmarks.targets.figures import Figure, Inputs
from sqg_data.predictions import read_predictions
from sqg_data.sources.table.reader import read_turn_table

GROWTH = 10
USUAL_ROWS = 5000
AT_MOST = 13  # a larger heap is a little slower for each row

_SAVERS: dict[str, Callable[[pd.DataFrame, Path], object]] = {
    "csv": lambda frame, path: frame.to_csv(path, index=False),
    "xlsx": lambda frame, path: frame.to_excel(path, index=False),
    "json": lambda frame, path: frame.to_json(path, orient="records"),
    "jsonl": lambda frame, path: frame.to_json(path, orient="records", lines=True),
    "parquet": lambda frame, path: frame.to_parquet(path),
}


def tables(inputs: Inputs) -> Iterator[Figure]:
    readers = {
        **{f"turns.{suffix}": (_turns, lambda path: list(read_turn_table(path))) for suffix in _SAVERS},
        "votes.csv": (_votes, measure_agreement),
        "raters.csv": (_votes_by_column, measure_agreement),
        "predictions.csv": (_predictions, read_predictions),
        "predictions.jsonl": (_predictions, read_predictions),
    }
    rows = max(round(inputs.scale * USUAL_ROWS), 10)
    for name, (make, read) in readers.items():
        with TemporaryDirectory() as folder:
            files = [Path(folder, f"{size}-{name}") for size in (rows, GROWTH * rows)]
            for file, size in zip(files, (rows, GROWTH * rows), strict=True):
                _SAVERS[file.suffix[1:]](make(size), file)
            # Both sides take as long, and take turns, so that the machine's noise falls on both alike.
            rounds = [(_seconds(read, files[0], GROWTH), _seconds(read, files[1], 1)) for _ in range(inputs.repeats)]
        small, large = map(median, zip(*rounds, strict=True))
        basis = f"{large:.2f} s / {small:.3f} s; {GROWTH * rows:,} rows"
        yield Figure(f"{name}: time", large / small, "{:.1f}x", basis, at_most=AT_MOST)


def _seconds(read: Callable[[Path], object], file: Path, times: int) -> float:
    began = time.process_time()
    with redirect_stderr(io.StringIO()):
        for _ in range(times):
            read(file)
    return (time.process_time() - began) / times


def _turns(rows: int) -> pd.DataFrame:
    passages = [f"Hive {row // 10} stands behind the barn, where Mira keeps her bees. " * 5 for row in range(rows)]
    return pd.DataFrame({"passage": passages, "question": "Who keeps bees?", "answer": "Mira", "split": "train"})


def _votes(rows: int) -> pd.DataFrame:
    draw = random.Random(0)
    votes = [(item, f"w{one}", draw.randint(1, 5)) for item in range(rows // 3) for one in draw.sample(range(50), 3)]
    return pd.DataFrame(votes, columns=["item", "annotator", "label"])


def _votes_by_column(rows: int) -> pd.DataFrame:
    draw = random.Random(0)
    return pd.DataFrame({"item": range(rows), **{name: draw.choices("12345", k=rows) for name in ("ann", "bo", "cy")}})


def _predictions(rows: int) -> pd.DataFrame:
    return pd.DataFrame([{"passage_id": row // 10, "turn_id": row % 10, "question": "Who?"} for row in range(rows)])
