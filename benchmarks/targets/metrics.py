"""The time of BLEU and ROUGE-L against pycocoevalcap's, and with bootstrap intervals."""

from collections.abc import Iterator, Sequence
from functools import partial
from statistics import median
from timeit import timeit

import click
from pycocoevalcap.bleu.bleu import Bleu
from pycocoevalcap.rouge.rouge import Rouge

from benchmarks.targets.figures import Figure, Inputs
from sqg_models.evaluation.significance import RESAMPLES, bootstrap, interval
from sqg_models.metrics import corpus_scores, quick_counts
from sqg_models.metrics.bleu import BLEU_NAMES

Lines = Sequence[str]


def theirs(hypotheses: Lines, references: Lines) -> dict[str, float]:
    results, truths = ({index: [line] for index, line in enumerate(lines)} for lines in (hypotheses, references))
    bleu, _ = Bleu(4).compute_score(truths, results, verbose=0)
    rouge, _ = Rouge().compute_score(truths, results)
    return {name: 100 * score for name, score in zip((*BLEU_NAMES, "rouge_l"), (*bleu, rouge), strict=True)}


def ours(hypotheses: Lines, references: Lines) -> dict[str, float]:
    return corpus_scores(quick_counts(hypotheses, references))


def ours_with_intervals(hypotheses: Lines, references: Lines) -> dict[str, tuple[float, float, float]]:
    """Each pair is resampled alone, which is more work than resampling passages."""
    counts = quick_counts(hypotheses, references)
    resampled = bootstrap(counts)
    return {name: (score, *interval(resampled[name])) for name, score in corpus_scores(counts).items()}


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
    expected = theirs(asked, wanted)
    difference = max(abs(score - expected[name]) for name, score in ours(asked, wanted).items())
    yield Figure("Largest difference in a score", difference, "{:.0e}")
