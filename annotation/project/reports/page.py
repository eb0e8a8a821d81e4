"""A project's HTML report."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import datetime
from pathlib import Path
from zoneinfo import ZoneInfo

import numpy as np

from annotation.agreement.measures import Agreement, format_figure
from annotation.agreement.pairs import Pair
from annotation.agreement.vote_table import VOTE_LABELS
from annotation.core.notices import Notice
from annotation.core.records import StrPath
from annotation.project.reports.agreement import agreement_with_rejected, named_turns, project_agreement
from annotation.project.reports.status import status_of
from annotation.project.reports.work import RESULTS, work_by_annotator
from annotation.project.state.aggregation import DELETE, KEEP, UNDECIDED
from annotation.project.state.batches import PASS_MARK, Batch, batch_table
from annotation.project.state.snapshot import State
from annotation.project.state.store import Project
from annotation.project.tasks.feedback import latest_remarks
from sqg_data.errors import SqgError
from sqg_data.io.files import portable_name
from sqg_data.io.outputs import check_output_file, write_output
from sqg_data.pages import render_page

_ROWS_LISTED = 200
_OUTCOMES = {KEEP: "kept", DELETE: "deleted", UNDECIDED: "undecided"}

Table = list[list[str]]


def write_report(project: StrPath, output: StrPath | None = None) -> Path:
    """Write progress, accuracy, pace, agreement, disputes and feedback as one self-contained HTML page.

    Args:
        project: The project's folder.
        output: The file to write, or "-" for standard output. By default, `report.html` in the project's folder.

    Returns:
        The page's path.

    Example:
        >>> import annotation
        >>> _ = annotation.create_project("reported-project", "sqg-dataset", ["a1", "a2", "a3"])
        >>> annotation.write_report("reported-project").name
        'report.html'
    """
    with Project.open(project) as opened, opened.transaction(writes=False):
        if opened.is_certification():
            raise SqgError(f"{opened.path} is a certification, and has no report. `audit --final` gives its figures.")
        path = Path(output) if output else opened.path / "report.html"
        check_output_file(path, sources=opened.manifest.inputs)
        state = State(opened)
        status, agreement = status_of(opened, state), project_agreement(opened, state)
        seconds = dict(opened.rows("SELECT batch, avg(seconds) FROM answers WHERE seconds NOT NULL GROUP BY batch"))
        feedback = latest_remarks(opened, _ROWS_LISTED)
        disputes = _disputes(agreement, named_turns(opened), state)
    with_rejected = agreement_with_rejected(state) if agreement.rejected_votes else agreement
    rejected = [batch for batch in state.batches if batch.standing == "rejected"]
    page = render_page(
        "annotation.project.reports",
        "report.html",
        name=portable_name(opened.path.resolve()),
        now=f"{datetime.now(ZoneInfo(state.settings.timezone)):%Y-%m-%d %H:%M} ({state.settings.timezone})",
        status=status,
        results=RESULTS,
        work=work_by_annotator(state),
        pass_mark=f"{float(PASS_MARK):.0%}",
        rejected_batches=_batches(rejected, seconds),
        other_batches=_batches([batch for batch in state.batches if batch.standing != "rejected"], seconds),
        agreement=agreement,
        figures=_figures(agreement, with_rejected),
        annotators=_annotators(with_rejected.pairs, agreement.rejected_votes),
        pairs=with_rejected.pair_table(_ROWS_LISTED),
        disputes=disputes,
        feedback=feedback,
        set_aside=_set_aside(status.notices),
        listed=_ROWS_LISTED,
    )
    write_output(path, page)
    return path


def _batches(batches: Sequence[Batch], seconds: Mapping[int, float]) -> Table:
    """The latest first."""
    headings, *rows = batch_table(list(batches))
    paces = [f"{seconds[batch.id]:.1f}" if batch.id in seconds else "" for batch in batches]
    return [[*headings, "s/turn"], *reversed([[*row, pace] for row, pace in zip(rows, paces, strict=True)])]


def _figures(agreement: Agreement, with_rejected: Agreement) -> Table:
    if not agreement.rejected_votes:
        return [["", "All votes"], *agreement.table()]
    counting = {row[0]: row[1] for row in agreement.table()}
    rows = [[name, figure, counting[name]] for name, figure in with_rejected.table() if name in counting]
    return [["", "With rejected votes", "Votes that count"], *rows]


def _annotators(pairs: Sequence[Pair], rejected_votes: Mapping[str, int]) -> Table:
    """Each person's agreement with the others, lowest first. A pair weighs as much as the turns that it shares."""
    pairs_of = defaultdict(list)
    for pair in pairs:
        pairs_of[pair.first].append(pair)
        pairs_of[pair.second].append(pair)
    rows = [["Annotator", "Raw agreement", "Cohen's kappa", "Rejected votes"]]
    raw = {name: _mean([(pair.raw_agreement, pair.items) for pair in own]) for name, own in pairs_of.items()}
    for name in sorted(raw, key=lambda name: raw[name] or 0):
        kappa = _mean([(pair.cohen_kappa, pair.items) for pair in pairs_of[name] if pair.cohen_kappa is not None])
        rows.append([name, format_figure(raw[name], ".1%"), format_figure(kappa), f"{rejected_votes.get(name, 0):,}"])
    return rows


def _mean(weighted: Sequence[tuple[float, int]]) -> float | None:
    if not weighted:
        return None
    values, weights = zip(*weighted, strict=True)
    return float(np.average(values, weights=weights))


def _disputes(agreement: Agreement, turns: Sequence[tuple[str, str]], state: State) -> Table:
    """The undecided first, since they need the manager."""
    outcomes = {name: outcome for (name, _), outcome in zip(turns, state.outcomes.tolist(), strict=True)}
    rows = [["Question", "Turn", "Keep", "Delete", "Outcome"]]
    for dispute in sorted(agreement.disputed, key=lambda each: outcomes[each.item] != UNDECIDED)[:_ROWS_LISTED]:
        sides = [
            ", ".join(sorted(name for name, vote in dispute.votes.items() if vote == VOTE_LABELS[side]))
            for side in (KEEP, DELETE)
        ]
        rows.append([dispute.question or "", dispute.item, *sides, _OUTCOMES[outcomes[dispute.item]]])
    return rows


def _set_aside(notices: Sequence[Notice]) -> Table:
    rows = [[each.person, each.stage, each.turn, each.reason or ""] for each in notices[-_ROWS_LISTED:]]
    return [["Person", "Stage", "Turn", "Reason"], *rows]
