"""A dataset's statistics as one HTML page with plots."""

import math
from collections import Counter
from collections.abc import Mapping
from functools import partial
from os import PathLike
from pathlib import Path

import numpy as np
from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, PercentFormatter

from sqg_data.dataset.statistics import measure
from sqg_data.dataset.store import Dataset
from sqg_data.io.files import portable_name
from sqg_data.io.outputs import check_output_file, write_output
from sqg_data.pages import inline_plot, render_page
from sqg_data.records import REASONS, Reason
from sqg_data.reports.distributions import Distributions

_MAX_DOMAINS = 12
_MAX_LABEL_LENGTH = 30
_MAX_BINS = 30
_MAX_ANSWER_BARS = 6
_LENGTH_QUANTILE = 0.99  # one very long text would squeeze the rest into a single bar

Outcomes = Counter[Reason | None]


def write_statistics_page(dataset: str | PathLike[str], output: str | Path) -> None:
    """Write a self-contained page: the statistics, and plots of deletions, lengths, question words and answers.

    Args:
        dataset: The dataset's folder.
        output: The HTML file to write.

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
        origin=stored.manifest.origin,
        figures=measure(stored).table(),
        deletions=_deletions_plot(counts.outcomes),
        lengths=[_lengths_plot(part, lengths) for part, lengths in counts.lengths.items() if lengths],
        question_words=_shares_plot(dict(counts.question_words.most_common()), "Kept questions by question word"),
        answers=_shares_plot(_answer_groups(counts.answers_per_sentence), "Sentences by their number of answers"),
    )
    write_output(Path(output), page)


def _deletions_plot(outcomes: Mapping[str, Outcomes]) -> Markup | None:
    if not any(counts[reason] for counts in outcomes.values() for reason in REASONS):
        return None
    domains = sorted(outcomes.items(), key=lambda domain: -domain[1].total())
    if len(domains) > _MAX_DOMAINS:
        rest = domains[_MAX_DOMAINS - 1 :]
        domains[_MAX_DOMAINS - 1 :] = [(f"{len(rest):,} others", sum((counts for _, counts in rest), Counter()))]

    def draw(axes: Axes) -> None:
        rows, left = range(len(domains)), np.zeros(len(domains))
        for reason in REASONS:
            shares = [counts[reason] / counts.total() for _, counts in domains]
            axes.barh(rows, shares, left=left, label=reason)
            left += shares
        axes.set_yticks(rows, [f"{_shortened(name)} ({counts.total():,})" for name, counts in domains])
        axes.invert_yaxis()
        axes.set_xlim(0, 1.05 * left.max())
        axes.xaxis.set_major_formatter(PercentFormatter(1))
        axes.figure.legend(loc="outside upper right", ncols=len(REASONS))

    return inline_plot(draw, "Deleted turns by domain and reason", height=_height(len(domains) + 1))


def _lengths_plot(part: str, lengths: Counter[int]) -> Markup:
    words, frequencies = np.array(sorted(lengths.items())).T
    longest = words[np.searchsorted(frequencies.cumsum(), _LENGTH_QUANTILE * frequencies.sum())]
    step = math.ceil((longest + 1) / _MAX_BINS)  # whole words, so that every bar covers as many lengths

    def draw(axes: Axes) -> None:
        axes.hist(words, (np.arange(0, longest + step + 1, step) - 0.5).tolist(), weights=frequencies)
        axes.set(xlabel="Words", title=f"{part.capitalize()}s")
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_locator(MaxNLocator(5, integer=True))

    return inline_plot(draw, f"Histogram of {part} lengths", width=3, height=2.6)


def _answer_groups(answers_per_sentence: Counter[int]) -> dict[str, int]:
    groups: Counter[str] = Counter()
    for answers, sentences in sorted(answers_per_sentence.items()):
        groups[str(answers) if answers < _MAX_ANSWER_BARS else f"{_MAX_ANSWER_BARS} or more"] += sentences
    return groups


def _shares_plot(counts: Mapping[str, int], description: str) -> Markup | None:
    return inline_plot(partial(_draw_shares, counts), description, height=_height(len(counts))) if counts else None


def _draw_shares(counts: Mapping[str, int], axes: Axes) -> None:
    total = sum(counts.values())
    bars = axes.barh(range(len(counts)), list(counts.values()), tick_label=list(counts))
    axes.bar_label(bars, [f"{count / total:.1%} ({count:,})" for count in counts.values()], padding=4)
    axes.invert_yaxis()
    axes.xaxis.set_visible(False)
    axes.spines["bottom"].set_visible(False)


def _height(rows: int) -> float:
    return 0.6 + 0.27 * rows


def _shortened(label: str) -> str:
    line = " ".join(label.split())
    return line if len(line) <= _MAX_LABEL_LENGTH else f"{line[: _MAX_LABEL_LENGTH - 1]}…"
