"""A study's report, as text for the terminal."""

from collections.abc import Iterator
from pathlib import Path

from annotation.core.database import last_pull_line
from annotation.core.default_folders import DEFAULT_STUDY, argument_for
from annotation.ratings.results import SIGNIFICANCE, Alpha, Difference, Mean, Progress, RatingsReport
from annotation.ratings.statistics import CONFIDENCE
from sqg_data.terminal import aligned, counted

_UNDEFINED = "-"
_PASSAGES_LISTED = 6


def report_lines(report: RatingsReport, study: Path) -> Iterator[str]:
    if any(mean.scores for means in report.means.values() for mean in means.values()):
        yield from _means(report)
    else:
        yield "There is nothing to report yet: nobody has scored a turn for every system."
    if report.differences:
        yield from ["", *_differences(report)]
    yield from ["", *_what_is_left(report, study)]


def _means(report: RatingsReport) -> Iterator[str]:
    rubric = report.rubric
    yield f"Mean scores from {rubric.lowest} to {rubric.highest}, with {CONFIDENCE:.0%} intervals over passages:"
    rows = [[system, *(_mean(mean, ".2f") for mean in means.values())] for system, means in report.means.items()]
    yield aligned([["", *report.agreement], *rows])
    yield from ["", "Agreement (Krippendorff's alpha):"]
    yield aligned([["", "Ordinal", "Interval", "Questions"], *map(_alpha_row, report.agreement.items())])


def _differences(report: RatingsReport) -> Iterator[str]:
    tests = len(report.differences)
    yield f"Differences, paired by passage (* significant at {SIGNIFICANCE} with Holm's correction for {tests} tests):"
    yield aligned([["", "Difference", "p", "Corrected", ""], *map(_difference_row, report.differences)])
    passages = max(each.lead.passages for each in report.differences)
    if tests * 2.0 ** (1 - passages) >= SIGNIFICANCE:  # the smallest corrected p-value possible
        yield f"Too few passages are rated ({passages}) for any difference to be significant."


def _what_is_left(report: RatingsReport, study: Path) -> Iterator[str]:
    yield aligned([["Rater", "Rated", "Unrated", "In passages"], *map(_progress_row, report.raters)])
    yield last_pull_line(report.last_pull)
    for reason, count in report.set_aside.items():
        yield f"Set aside: {count:,} ({reason})."
    if report.unpaired:
        scores = counted(report.unpaired, "score is", "scores are")
        yield f"{scores} left out of the means until the same rater has scored every system there."
    if report.unrated:
        questions = counted(report.unrated, "question is", "questions are")
        where = argument_for(study, DEFAULT_STUDY)
        yield f"{questions} still unrated. To see what waits where: sqg-data ratings push{where}"
    else:
        yield "Everything is rated."


def _mean(mean: Mean, style: str) -> str:
    if mean.mean is None:
        return _UNDEFINED
    interval = f" [{mean.interval[0]:{style}}, {mean.interval[1]:{style}}]" if mean.interval else ""
    return f"{mean.mean:{style}}{interval}"


def _alpha_row(named: tuple[str, Alpha]) -> list[str]:
    aspect, alpha = named
    values = [_UNDEFINED if value is None else f"{value:.2f}" for value in (alpha.ordinal, alpha.interval)]
    return [aspect, *values, f"{alpha.questions:,}"]


def _difference_row(difference: Difference) -> list[str]:
    label = f"{difference.aspect}: {difference.first} - {difference.second}"
    p_values = ["<0.001" if p < 0.001 else f"{p:.3f}" for p in (difference.p, difference.p_holm)]
    return [label, _mean(difference.lead, "+.2f"), *p_values, "*" if difference.significant else ""]


def _progress_row(progress: Progress) -> list[str]:
    left = progress.passages_left
    listed = ", ".join(map(str, left[:_PASSAGES_LISTED])) + (", …" if len(left) > _PASSAGES_LISTED else "")
    return [progress.rater, f"{progress.rated:,}", f"{progress.unrated:,}", listed or _UNDEFINED]
