"""The scorers of `benchmarks/scoring.py`: BLEU and ROUGE-L against pycocoevalcap's, and with bootstrap intervals."""

from collections.abc import Iterator
from functools import partial
from statistics import median
from timeit import timeit

import click

from benchmarks.scoring import ours, ours_with_intervals, theirs
from benchmarks.targets.figures import Figure, Inputs
from sqg_models.evaluation.significance import RESAMPLES


def scoring(inputs: Inputs) -> Iterator[Figure]:
    asked, wanted = (path.read_text(encoding="utf-8").splitlines() for path in inputs.pairs)
    if not wanted or len(asked) != len(wanted):
        raise click.UsageError(f"--pairs have {len(asked):,} and {len(wanted):,} lines. Give a line for each pair.")
    scorers = [partial(scorer, asked, wanted) for scorer in (theirs, ours, ours_with_intervals)]
    rounds = [[timeit(scorer, setup="gc.enable()", number=1) for scorer in scorers] for _ in range(inputs.repeats)]
    baseline, plain, resampled = map(median, zip(*rounds, strict=True))
    basis = f"{plain:.2f} s / {baseline:.2f} s; {len(wanted):,} pairs"
    yield Figure("BLEU and ROUGE-L, against pycocoevalcap", plain / baseline, "{:.2f}x", basis, at_most=1)
    basis = f"{resampled:.2f} s / {plain:.2f} s"
    yield Figure(f"With {RESAMPLES:,} resamples, against without", resampled / plain, "{:.2f}x", basis, at_most=2)
