"""A dataset's statistics as one HTML page with charts."""

import math
from collections import Counter
from collections.abc import Mapping
from itertools import accumulate
from os import PathLike
from pathlib import Path

from sqg_data.dataset.card import REASON_MEANINGS, input_table
from sqg_data.dataset.statistics import measure
from sqg_data.dataset.store import Dataset
from sqg_data.io.files import portable_name
from sqg_data.io.outputs import check_output_file, write_output
from sqg_data.pages import Bar, render_page
from sqg_data.records import REASONS, Reason
from sqg_data.reports.distributions import Distributions
from sqg_data.terminal import counted

_MAX_DOMAINS = 12
_MAX_LABEL_LENGTH = 30
_MAX_BINS = 30
_MAX_ANSWER_BARS = 6
_LENGTH_QUANTILE = 0.99  # one very long text would squeeze the rest into a single bar


def write_statistics_page(dataset: str | PathLike[str], output: str | Path) -> None:
    """Write a self-contained page: the statistics, and charts of deletions, lengths, question words and answers.

    Args:
        dataset: The dataset's folder.
        output: The HTML file to write, or "-" for standard output.

    Example:
        >>> sqg_data.write_statistics_page("sqg-dataset", "statistics.html")
    """
    stored = Dataset(dataset)
    check_output_file(Path(output), sources=stored.manifest.inputs)
    counts = Distributions.of(stored)
    page = render_page(
        "sqg_data",
        "statistics.html",
        name=portable_name(stored.path.resolve()),
        figures=measure(stored).table(),
        reasons=[f"{reason}: the answer {REASON_MEANINGS[reason]}" for reason in REASONS],
        deletions=_deletions(counts.outcomes),
        lengths={part: _histogram(part, lengths) for part, lengths in counts.lengths.items() if lengths},
        question_words=_shares(dict(counts.question_words.most_common())),
        answers=_shares(_answer_groups(counts.answers_per_sentence)),
        origin=stored.manifest.origin,
        inputs=input_table(stored.manifest),
    )
    write_output(Path(output), page)


def _deletions(outcomes: Mapping[str, Counter[Reason | None]]) -> list[Bar]:
    domains = sorted(outcomes.items(), key=lambda domain: -domain[1].total())
    if len(domains) > _MAX_DOMAINS:
        rest = domains[_MAX_DOMAINS - 1 :]
        domains[_MAX_DOMAINS - 1 :] = [(f"{len(rest):,} others", sum((counts for _, counts in rest), Counter()))]
    bars = []
    for name, counts in domains:
        shares = [counts[reason] / counts.total() for reason in REASONS]
        bars.append(Bar(_shortened(name), shares, f"{sum(shares):.1%} of {counts.total():,}"))
    return bars if any(bar.total for bar in bars) else []


def _histogram(part: str, lengths: Counter[int]) -> list[Bar]:
    words, drawn = sorted(lengths), _LENGTH_QUANTILE * lengths.total()
    at_most = accumulate(lengths[length] for length in words)
    longest = next(length for length, count in zip(words, at_most, strict=True) if count >= drawn)
    step = math.ceil((longest + 1) / _MAX_BINS)  # whole words, so that every bar covers as many lengths
    bars = []
    for low in range(0, longest + 1, step):
        count = sum(lengths[length] for length in range(low, low + step))
        span = counted(low, "word") if step == 1 else f"{low:,} to {low + step - 1:,} words"
        bars.append(Bar(f"{low:,}", [count], f"{counted(count, part)} of {span}"))
    return bars


def _answer_groups(answers_per_sentence: Counter[int]) -> dict[str, int]:
    groups: Counter[str] = Counter()
    for answers, sentences in sorted(answers_per_sentence.items()):
        groups[str(answers) if answers < _MAX_ANSWER_BARS else f"{_MAX_ANSWER_BARS} or more"] += sentences
    return groups


def _shares(counts: Mapping[str, int]) -> list[Bar]:
    total = sum(counts.values())
    return [Bar(label, [count], f"{count / total:.1%} ({count:,})") for label, count in counts.items()]


def _shortened(label: str) -> str:
    line = " ".join(label.split())
    return line if len(line) <= _MAX_LABEL_LENGTH else f"{line[: _MAX_LABEL_LENGTH - 1]}…"
