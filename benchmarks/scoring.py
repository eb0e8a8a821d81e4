"""The time that BLEU and ROUGE-L take, against pycocoevalcap's and with bootstrap intervals."""

import time
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import median

import click
from pycocoevalcap.bleu.bleu import Bleu
from pycocoevalcap.rouge.rouge import Rouge

from sqg_data.terminal import aligned
from sqg_models.evaluation.bleu import BLEU_NAMES, bleu_counts
from sqg_models.evaluation.counting import Counts, corpus_scores
from sqg_models.evaluation.rouge import rouge_counts
from sqg_models.evaluation.significance import RESAMPLES, bootstrap, interval

Lines = Sequence[str]
_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


def theirs(hypotheses: Lines, references: Lines) -> dict[str, float]:
    results, truths = ({index: [line] for index, line in enumerate(lines)} for lines in (hypotheses, references))
    bleu, _ = Bleu(4).compute_score(truths, results, verbose=0)
    rouge, _ = Rouge().compute_score(truths, results)
    return {name: 100 * score for name, score in zip((*BLEU_NAMES, "rouge_l"), (*bleu, rouge), strict=True)}


def ours(hypotheses: Lines, references: Lines) -> dict[str, float]:
    return corpus_scores(_count(hypotheses, references))


def ours_with_intervals(hypotheses: Lines, references: Lines) -> dict[str, tuple[float, float, float]]:
    """Each pair is resampled alone, which is more work than resampling passages."""
    counts = _count(hypotheses, references)
    resampled = bootstrap(counts)
    return {name: (score, *interval(resampled[name])) for name, score in corpus_scores(counts).items()}


def _count(hypotheses: Lines, references: Lines) -> Counts:
    return {"bleu": bleu_counts(hypotheses, references), "rouge": rouge_counts(hypotheses, references)}


def _cpu_seconds(scorer: Callable[[Lines, Lines], object], hypotheses: Lines, references: Lines) -> float:
    start = time.process_time()
    scorer(hypotheses, references)
    return time.process_time() - start


@click.command()
@click.argument("hypotheses", type=_FILE)
@click.argument("references", type=_FILE)
@click.option("--rounds", type=click.IntRange(min=1), default=5, show_default=True)
def main(hypotheses: Path, references: Path, rounds: int) -> None:
    """Time the scorers on two files with a tokenised question on each line, in CPU seconds."""
    asked, wanted = (path.read_text(encoding="utf-8").splitlines() for path in (hypotheses, references))
    if not wanted or len(asked) != len(wanted):
        raise click.UsageError(f"The files have {len(asked):,} and {len(wanted):,} lines. Give a line for each pair.")
    expected = theirs(asked, wanted)
    difference = max(abs(score - expected[name]) for name, score in ours(asked, wanted).items())

    # The scorers take turns, so that a change in the machine's load falls on all alike.
    times = [[_cpu_seconds(each, asked, wanted) for each in (theirs, ours, ours_with_intervals)] for _ in range(rounds)]
    baseline, plain, resampled = map(median, zip(*times, strict=True))
    rows = [
        [f"{len(wanted):,} pairs, median of {rounds}", "Seconds", "Ratio", "Target"],
        ["pycocoevalcap", f"{baseline:.3f}", "", ""],
        ["ours, against that", f"{plain:.3f}", f"{plain / baseline:.2f}", "<= 1"],
        [f"with {RESAMPLES:,} resamples, against ours", f"{resampled:.3f}", f"{resampled / plain:.2f}", "<= 2"],
    ]
    click.echo(f"{aligned(rows)}\nLargest difference in a score: {difference:.1e}")


if __name__ == "__main__":
    main()
