"""A project's HTML report."""

from collections.abc import Sequence
from datetime import date, datetime
from functools import partial
from pathlib import Path
from zoneinfo import ZoneInfo

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from annotation.agreement.measures import Agreement, format_figure
from annotation.core.records import StrPath
from annotation.project.reports.agreement import project_agreement
from annotation.project.reports.status import status_of
from annotation.project.state.batches import PASS_MARK, Batch, batch_table
from annotation.project.state.snapshot import State
from annotation.project.state.store import Project
from annotation.project.tasks.feedback import latest_remarks
from sqg_data.io.files import portable_name
from sqg_data.io.outputs import check_output_file, write_output
from sqg_data.pages import inline_plot, render_page

_ROWS_LISTED = 200
_DAYS_TICKED = 8


def write_report(project: StrPath, output: StrPath | None = None) -> Path:
    """Write progress, agreement, accuracy, pace and feedback as one self-contained HTML page.

    Args:
        project: The project's folder.
        output: The file to write. By default, `report.html` in the project's folder.

    Returns:
        The page's path.

    Example:
        >>> import annotation
        >>> _ = annotation.create_project("reported-project", "sqg-dataset", ["a1", "a2", "a3"])
        >>> annotation.write_report("reported-project").name
        'report.html'
    """
    with Project.open(project) as opened, opened.transaction(writes=False):
        path = Path(output) if output else opened.path / "report.html"
        check_output_file(path, sources=opened.manifest.inputs)
        state = State(opened)
        status, agreement = status_of(opened, state), project_agreement(opened, state)
        seconds = dict(opened.rows("SELECT batch, avg(seconds) FROM answers WHERE seconds NOT NULL GROUP BY batch"))
        feedback = latest_remarks(opened, _ROWS_LISTED)
    days = _by_person_and_day(state.batches)
    judged = days[days["judged"] > 0]
    headings, *batch_rows = batch_table(state.batches)
    paces = [f"{seconds[batch.id]:.1f}" if batch.id in seconds else "-" for batch in state.batches]
    page = render_page(
        "annotation.project.reports",
        "report.html",
        name=portable_name(opened.path.resolve()),
        now=f"{datetime.now(ZoneInfo(state.settings.timezone)):%Y-%m-%d %H:%M} ({state.settings.timezone})",
        status=status,
        agreement=agreement,
        matrix=_matrix(agreement),
        accuracy=len(judged) and inline_plot(partial(_draw_accuracy, days), "Accuracy by person and day", height=2.8),
        pace=len(days) and inline_plot(partial(_draw_pace, days), "Turns by person and day", height=2.8),
        batches=[[*headings, "s/turn"], *([*row, pace] for row, pace in zip(batch_rows, paces, strict=True))],
        feedback=feedback,
        listed=_ROWS_LISTED,
    )
    write_output(path, page)
    return path


def _matrix(agreement: Agreement) -> list[list[str]]:
    cells = {}
    for pair in agreement.pairs:
        cells[pair.first, pair.second] = cells[pair.second, pair.first] = (
            f"{format_figure(pair.cohen_kappa)} ({pair.items:,})"
        )
    names = sorted({first for first, _ in cells})
    return [["", *names], *([first, *(cells.get((first, second), "-") for second in names)] for first in names)]


def _by_person_and_day(batches: Sequence[Batch]) -> pd.DataFrame:
    rows = [(each.annotator, date.fromisoformat(each.day), each.size, each.judged, each.right) for each in batches]
    table = pd.DataFrame(rows, columns=["annotator", "day", "size", "judged", "right"])
    return table.groupby(["annotator", "day"], as_index=False).sum()


def _draw_accuracy(days: pd.DataFrame, axes: Axes) -> None:
    _draw_lines(days.assign(value=days["right"] / days["judged"].where(days["judged"] > 0)), axes)
    axes.axhline(float(PASS_MARK), color="grey", linestyle="--", linewidth=1)
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes.set_ylabel("Right, of those audited")


def _draw_pace(days: pd.DataFrame, axes: Axes) -> None:
    _draw_lines(days.assign(value=days["size"]), axes)
    axes.set_ylim(0, days["size"].max() * 1.1)
    axes.set_ylabel("Turns done")


def _draw_lines(days: pd.DataFrame, axes: Axes) -> None:
    people = list(days.groupby("annotator"))
    lines = [axes.plot(own["day"], own["value"], marker="o", markersize=4)[0] for _, own in people]
    axes.legend(lines, [str(name) for name, _ in people], loc="center left", bbox_to_anchor=(1, 0.5))
    calendar = pd.date_range(days["day"].min(), days["day"].max())
    ticks = calendar[:: len(calendar) // _DAYS_TICKED + 1]
    axes.set_xticks(ticks, ticks.strftime("%d %b"))
