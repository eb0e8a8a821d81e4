"""What each person has done and has left, and what the manager should do next."""

from collections import Counter
from dataclasses import asdict, dataclass, field
from typing import Any

import pandas as pd

from annotation.core.arrays import NONE, Flags
from annotation.core.database import last_pull_line
from annotation.core.default_folders import argument_for
from annotation.core.notices import Notice, notice_lines
from annotation.core.records import StrPath
from annotation.project.reports.checks import Checks, checks_of
from annotation.project.reports.pace import Forecast, forecast_of
from annotation.project.state.aggregation import UNDECIDED
from annotation.project.state.batches import Batch
from annotation.project.state.records import Stage
from annotation.project.state.snapshot import State
from annotation.project.state.store import Project
from annotation.project.tasks.issuing import waiting_spans, waiting_votes, with_task_ids
from annotation.project.tasks.notices import unresolved_notices
from annotation.project.tasks.over_editing import Rewrite, over_edited
from sqg_data.terminal import counted


@dataclass(frozen=True)
class Progress:
    """One annotator's turns. `redo` were returned by the audit, and `unsent` of those left are not handed out yet."""

    annotator: str
    active: bool
    votes_done: int
    votes_left: int
    spans_done: int
    spans_left: int
    redo: int
    unsent: int


@dataclass(frozen=True)
class Status:
    """A project's progress, as `project_status` returns it.

    Attributes:
        turns: All the dataset's turns.
        in_review: The turns that people vote on.
        decided: The turns in review that have an outcome.
        to_adjudicate: The turns whose votes are all in and decide nothing.
        spans_wanted: The kept turns that need span work.
        spans_done: Those of them that have it.
        to_audit: The sampled items without a verdict.
        batches: The number of batches, by standing.
        annotators: Each annotator's work, done and left.
        over_edited: The rewrites that change more of a question than they should.
        set_aside: The number of stored answers that do not count, by reason.
        next_steps: What the manager should do next, with the commands.
        spans_held: The span tasks that cannot go out until more votes on their passage are in.
        votes_awaited: The number of those votes, by annotator.
        notices: The answers that are set aside, by person and turn, unless the person has answered the turn since.
        last_pull: When work was last collected, in ISO 8601. Any that was done since is not in the figures.
        checks: How each annotator does on hidden gold, and how often they change a pre-filled span.
        forecast: The team's pace, and the `finish_date` at that pace. None before any work, and after the last.

    Example:
        >>> import annotation
        >>> _ = annotation.create_project("summarised-project", "sqg-dataset", ["a1", "a2", "a3"])
        >>> annotation.project_status("summarised-project").summary()[-1]
        'Batches: none yet.'
    """

    turns: int
    in_review: int
    decided: int
    to_adjudicate: int
    spans_wanted: int
    spans_done: int
    to_audit: int
    batches: dict[str, int]
    annotators: list[Progress]
    over_edited: list[Rewrite]
    set_aside: dict[str, int]
    next_steps: list[str]
    spans_held: int = 0
    votes_awaited: dict[str, int] = field(default_factory=dict)
    notices: list[Notice] = field(default_factory=list)
    last_pull: str | None = None
    checks: Checks = field(default_factory=lambda: Checks(0, 0, []))
    forecast: Forecast | None = None

    def figures(self) -> dict[str, Any]:
        """The status as plain data.

        Returns:
            What `sqg-data project status --json` prints.

        Example:
            >>> _ = annotation.create_project("new-project", "sqg-dataset", ["a1", "a2", "a3"])
            >>> annotation.project_status("new-project").figures()["decided"]
            0
        """
        return asdict(self) | {"over_edited": [rewrite._asdict() for rewrite in self.over_edited]}

    def table(self) -> list[list[str]]:
        """The annotators' figures as text.

        Returns:
            A row of headings, and a row for each annotator.

        Example:
            >>> _ = annotation.create_project("new-project", "sqg-dataset", ["a1", "a2", "a3"])
            >>> annotation.project_status("new-project").table()[1][:3]
            ['a1', '0', '222']
        """
        rows = [["Annotator", "Votes done", "Votes left", "Spans done", "Spans left", "To redo", "Not sent"]]
        for progress in self.annotators:
            name, active, *counts = asdict(progress).values()
            rows.append([name if active else f"{name} (left)", *(f"{count:,}" for count in counts)])
        return rows

    def summary(self, *, in_report: bool = False) -> list[str]:
        """The project's progress in words.

        Args:
            in_report: Word the lines for the HTML report, and not for the terminal.

        Returns:
            A line each for the turns, the spans, the batches, and anything that needs attention.

        Example:
            >>> _ = annotation.create_project("new-project", "sqg-dataset", ["a1", "a2", "a3"])
            >>> annotation.project_status("new-project").summary()[0]
            'Turns: 222 of 222 in review, 0 of them decided.'
        """
        batches = ", ".join(f"{count:,} {standing}" for standing, count in self.batches.items())
        held = counted(self.spans_held, "span waits", "spans wait")
        voters = ", ".join(f"{name} ({count:,})" for name, count in self.votes_awaited.items())
        listed = "They are listed below." if in_report else "The report lists them."
        totals = [f"Set aside: {count:,} ({reason})." for reason, count in self.set_aside.items()]
        resolved = sum(self.set_aside.values()) - len(self.notices)
        return [
            f"Turns: {self.in_review:,} of {self.turns:,} in review, {self.decided:,} of them decided.",
            f"Spans: {self.spans_done:,} done, of {self.spans_wanted:,} kept so far.",
            *([f"{held} for outstanding votes on the same passage, from {voters}."] if self.spans_held else []),
            *([self.forecast.summary()] if self.forecast else []),
            last_pull_line(self.last_pull),
            f"Batches: {batches or 'none yet'}.",
            *self.checks.summary(),
            *([f"Over-edited questions: {len(self.over_edited):,}. {listed}"] if self.over_edited else []),
            *(totals if in_report else notice_lines(self.notices)),
            *([f"Set aside earlier, and answered again since: {resolved:,}."] if resolved and not in_report else []),
        ]


def project_status(project: StrPath) -> Status:
    """Count the work that is done and left. It reads no sheet and asks no server, so `pull` first.

    Args:
        project: The project's folder.

    Returns:
        The counts, overall and by annotator, and the next steps.

    Example:
        >>> import annotation
        >>> _ = annotation.create_project("counted-project", "sqg-dataset", ["a1", "a2", "a3"])
        >>> annotation.project_status("counted-project").decided
        0
    """
    with Project.open(project) as opened, opened.transaction(writes=False):
        return status_of(opened, State(opened))


def status_of(project: Project, state: State) -> Status:
    people = _progress(project, state)
    held = state.lacks_span & state.in_passages_of(state.awaited_votes.sum(axis=1) > 0)
    return Status(
        turns=len(state.in_review),
        in_review=int(state.in_review.sum()),
        decided=int((state.in_review & (state.outcomes != UNDECIDED)).sum()),
        to_adjudicate=int(state.deadlocked.sum()),
        spans_wanted=int(state.wants_span.sum()),
        spans_done=len(state.spans),
        to_audit=int((state.samples["verdict"] == NONE).sum()),
        batches=dict(Counter(batch.standing for batch in state.batches if not project.is_certification())),
        annotators=people,
        over_edited=over_edited(project, set(state.spans["answer"].tolist())),
        set_aside=dict(project.rows("SELECT set_aside, count(*) FROM answers WHERE set_aside NOT NULL GROUP BY 1")),
        next_steps=_next_steps(project, state, people),
        spans_held=int(held.sum()),
        votes_awaited=_votes_awaited(state, held),
        notices=unresolved_notices(project),
        last_pull=project.last_pull(),
        checks=checks_of(project),
        forecast=forecast_of(state),
    )


def _votes_awaited(state: State, held: Flags) -> dict[str, int]:
    seats = state.awaited_votes & state.in_passages_of(held)[:, None]
    voters = Counter(state.holders(Stage.VOTE)[state.passage_of][seats].tolist())
    return {state.names[person]: count for person, count in sorted(voters.items())}


def _progress(project: Project, state: State) -> list[Progress]:
    votes = with_task_ids(project, Stage.VOTE, waiting_votes(state))
    spans = with_task_ids(project, Stage.SPAN, waiting_spans(state))
    left = pd.concat([votes, spans])
    # A span that an auditor fixed was still done by its annotator.
    fixed = state.work[state.work["answer"].isin(state.spans["subject"][state.spans["stage"] == Stage.AUDIT])]
    frames = {
        "votes_done": state.votes,
        "votes_left": votes,
        "spans_done": pd.concat([state.spans[state.spans["stage"] == Stage.SPAN], fixed]),
        "spans_left": spans,
        "redo": state.returned.assign(person=state.returned["holder"]),
        "unsent": left[left["task"].isna()],
    }
    counts = {name: frame["person"].value_counts().to_dict() for name, frame in frames.items()}
    return [
        Progress(state.names[person], active, **{name: tally.get(person, 0) for name, tally in counts.items()})
        for person, active in state.members.items()
    ]


def _next_steps(project: Project, state: State, people: list[Progress]) -> list[str]:
    where = argument_for(project.path)
    if project.is_certification():
        return [f"Go on with the certification, or see its result: sqg-data audit{where} --final"]
    candidates = [state.names[person] for person, passed in project.qualifications().items() if passed is None]
    models = {state.names[person] for person in state.models}
    busy = {person.annotator for person in people if person.votes_left + person.spans_left}
    due_models = ", ".join(sorted(models & {*candidates, *busy}))
    candidates = [name for name in candidates if name not in models]
    people = [person for person in people if person.annotator not in models]
    unsent = sum(person.unsent for person in people if person.annotator not in candidates)
    in_hand = sum(person.votes_left + person.spans_left - person.unsent for person in people)
    to_sample = _to_sample(state.batches)
    to_judge, to_rule = (state.samples["verdict"] == NONE).sum(), state.deadlocked.sum()
    is_unfinished = (state.outcomes == UNDECIDED).any() or state.open_spans.any()
    steps = {
        f"Add annotators, since none is left: sqg-data project join{where} --annotators NAME": (
            is_unfinished and not any(state.members.values())
        ),
        f"Go on qualifying {', '.join(candidates)}: sqg-data project qualify{where}": candidates,
        f"Run {due_models}: sqg-data project model{where} --model NAME --url URL": due_models,
        f"Collect work ({counted(in_hand, 'task is', 'tasks are')} out): sqg-data project pull{where}": in_hand,
        f"Sample new work ({to_sample}): sqg-data audit{where} --sample 0.1": to_sample,
        f"Judge the sampled items ({to_judge:,}): sqg-data audit{where}": to_judge,
        f"Rule on undecided turns ({to_rule:,}): sqg-data project adjudicate{where}": to_rule,
        f"Hand out work ({counted(unsent, 'task')}): sqg-data project push{where}": unsent,
    }
    due = [step for step, is_due in steps.items() if is_due]
    return due or [f"Nothing is left to do. Write the dataset: sqg-data project export{where}"]


def _to_sample(batches: list[Batch]) -> str:
    """The work that needs a sample, in words. Late work is named apart, since its day may look finished."""
    late = sum(batch.needs_draw and batch.lot > 1 for batch in batches)
    fresh = sum(batch.needs_draw for batch in batches) - late
    parts = {counted(fresh, "batch", "batches"): fresh, counted(late, "late batch", "late batches"): late}
    return ", and ".join(part for part, count in parts.items() if count)
