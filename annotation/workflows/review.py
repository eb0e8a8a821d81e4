"""The manager's two reviews: auditing samples of the work, and adjudicating disputed turns."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import partial
from pathlib import Path
from typing import Literal

import pandas as pd

from annotation.channels.registry import DEFAULT, ChannelName
from annotation.channels.sheets.channel import sheets_of
from annotation.channels.terminal import ask_in_terminal
from annotation.core.notices import notice_lines
from annotation.core.people import find_person, person_named
from annotation.core.records import Handout, StrPath
from annotation.project.audit.rules import project_for_rules
from annotation.project.audit.sampling import PAPERS_SHARE, Plan, draw_samples
from annotation.project.state.batches import RECOMMENDED_SAMPLE, Batch, batch_table, chance_to_pass
from annotation.project.state.records import Stage
from annotation.project.state.snapshot import State
from annotation.project.state.store import Project
from annotation.project.tasks.annotators import MANAGER
from annotation.project.tasks.issuing import (
    issue,
    waiting_rulings,
    waiting_spans,
    waiting_verdicts,
    waiting_votes,
    with_task_ids,
)
from annotation.workflows.pull import collect
from annotation.workflows.push import Waiting, send_work
from sqg_data.errors import SqgError, nearest
from sqg_data.progress import note
from sqg_data.terminal import counted, printable

_GOOD_ANNOTATOR, _POOR_ANNOTATOR = 0.98, 0.90


@dataclass(frozen=True)
class Audit:
    """The state of an audit, as `audit` returns it.

    Attributes:
        project: The project's folder. For a dataset, it is the folder that was made beside it.
        batches: Each annotator's work of one stage and day, with its `size`, `accuracy`, `interval` and `standing`.
        drawn: How many items this call added to the samples.
        handouts: Where the auditor gives the remaining verdicts.
        warnings: Advice, such as that a sample is too small.
        returned: The rejected batches whose work has yet to be sent out again.
        held: How many of their spans no push can send until more votes on the same passage are in.

    Example:
        >>> import annotation
        >>> annotation.audit("sqg-dataset").table()[1][0]  # the first batch's annotator
        'rules'
    """

    project: Path
    batches: list[Batch]
    drawn: int
    handouts: list[Handout]
    warnings: list[str]
    returned: list[Batch] = field(default_factory=list)
    held: int = 0

    def table(self) -> list[list[str]]:
        """The batches as text.

        Returns:
            A row of headings, and a row for each batch.

        Example:
            >>> annotation.audit("sqg-dataset", via="csv").table()[1][0]
            'rules'
        """
        return batch_table(self.batches)


@dataclass(frozen=True)
class Adjudication:
    """How many turns have a ruling and how many wait for one, and where to give it."""

    ruled: int
    waiting: int
    handouts: list[Handout]


def audit(
    target: StrPath,
    sample: float | None = None,
    *,
    min_sample: int = 1,
    auditor: str = MANAGER,
    via: ChannelName | Literal["terminal"] | None = None,
    url: str | None = None,
    limit: int | None = 1500,
    verdicts: Sequence[StrPath] = (),
    again: bool = False,
    annotator: str | None = None,
    day: date | None = None,
) -> Audit:
    """Store the verdicts given so far, sample new work, and send the auditor what is left to judge.

    A batch is valid when more than 95% of its sample is right. Otherwise its annotator does it again. Work that
    arrives after its day was sampled is a further batch, with a sample of at least 20 items.

    Args:
        target: A project; or a dataset, whose rule-made decisions are then audited in a folder beside it.
        sample: The share of each batch to examine. By default 0.1 of new work, and existing samples do not grow.
        min_sample: The fewest items to examine in a batch.
        auditor: Who judges. Nobody is sent their own work.
        via: `xlsx`, `csv`, `label-studio` or `terminal`. By default as last time, and at first `xlsx`.
        url: A Label Studio server, remembered afterwards. Its token is read from `LABEL_STUDIO_API_KEY`.
        limit: The most items to hand over at a time, or None for all.
        verdicts: Filled sheets that were saved outside the project's folder.
        again: In place of sampling new work, enlarge the samples of valid batches to `sample`, which may reject them.
        annotator: With `again`, only this person's batches.
        day: With `again`, only the batches of this day.

    Returns:
        Every batch's standing, and where to give the remaining verdicts.

    Example:
        >>> import annotation
        >>> annotation.audit("sqg-dataset", 0.1).batches[0].standing
        'in audit'
    """
    if sample is not None and not 0 < sample <= 1:
        raise SqgError(f"A sample of {sample} is no share of the work. Give more than 0 and at most 1, such as 0.1.")
    is_sized = sample is not None or min_sample > 1
    if again and not is_sized:
        raise SqgError("--again needs the size that the samples are to reach. Add one, such as --sample 0.5.")
    if not again and (annotator is not None or day):
        raise SqgError("--annotator and --day choose the batches to look at again. Add --again, or leave them out.")
    plan = Plan(sample or PAPERS_SHARE, min_sample)
    with Project.open(target if Project.exists_at(target) else project_for_rules(Path(target))) as project:
        if project.is_certification():
            raise SqgError(f"{project.path} is a certification, which sizes its own sample. Use --final, or `certify`.")
        person = person_named(project, auditor)
        collect_stage(project, Stage.AUDIT, verdicts, url)
        with project.transaction():
            state = State(project)
            unfinished = ("not sampled", "in audit") if is_sized else ("not sampled",)
            fresh = [batch for batch in state.batches if batch.standing in unfinished]
            chosen = _to_reopen(project, state, annotator, day) if again else fresh
            drawn = draw_samples(project, state, chosen, plan)
        not_grown = _not_grown(chosen if again else state.batches, plan, again) if is_sized and not drawn else []
        state = State(project) if drawn else state
        warnings = not_grown + _warnings(state.batches, person)
        for warning in warnings:
            note(f"Warning: {printable(warning)}")
        handouts = send_to(project, person, Stage.AUDIT, partial(waiting_verdicts, auditor=person), via, url, limit)
        if via == "terminal":
            state = State(project)
        return Audit(project.path, state.batches, drawn, handouts, warnings, *_returned(project, state))


def adjudicate(
    project: StrPath,
    *,
    splits: bool = False,
    adjudicator: str = MANAGER,
    via: ChannelName | Literal["terminal"] | None = None,
    url: str | None = None,
) -> Adjudication:
    """Store the rulings given so far, and send the adjudicator the turns that the votes leave undecided.

    Args:
        project: The project's folder.
        splits: Send every turn on which the voters differ, even if a majority decides it.
        adjudicator: Who rules.
        via: `xlsx`, `csv`, `label-studio` or `terminal`. By default as last time, and at first `xlsx`.
        url: A Label Studio server, remembered afterwards. Its token is read from `LABEL_STUDIO_API_KEY`.

    Returns:
        How many turns are `ruled` and `waiting`, and the `handouts` that say where to rule.

    Example:
        >>> import annotation
        >>> _ = annotation.create_project("disputed-project", "sqg-dataset", ["a1", "a2", "a3"])
        >>> annotation.adjudicate("disputed-project").waiting  # nobody has voted yet
        0
    """
    with Project.open(project) as opened:
        person = person_named(opened, adjudicator)
        waiting = partial(waiting_rulings, adjudicator=person, splits=splits)
        collect_stage(opened, Stage.ADJUDICATION, (), url)
        handouts = send_to(opened, person, Stage.ADJUDICATION, waiting, via, url, None)
        state = State(opened)
    return Adjudication(len(state.adjudications), len(waiting(state)), handouts)


def collect_stage(project: Project, stage: Stage, files: Sequence[StrPath], url: str | None) -> None:
    paths = [*sheets_of(project, stage), *map(Path, files)]
    pulled = collect(project, paths, project.last_channel(stage) or DEFAULT, [stage], url)
    for line in notice_lines(pulled.notices):
        note(printable(line))


def _to_reopen(project: Project, state: State, annotator: str | None, day: date | None) -> list[Batch]:
    batches = [batch for batch in state.batches if batch.sampled and (not day or batch.day == day.isoformat())]
    if annotator is not None:
        if (person := find_person(project, annotator)) is None:
            guess = nearest(annotator, state.names.values())
            raise SqgError(f"{project.path} has no annotator named {annotator!r}. Did you mean {guess!r}?")
        batches = [batch for batch in batches if batch.person == person]
    return batches


def _not_grown(batches: Sequence[Batch], plan: Plan, again: bool) -> list[str]:
    """Why a call that asked for a larger sample drew nothing."""
    short = [batch for batch in batches if plan.shortfall(batch)]
    if again and not batches:
        return ["Nothing was drawn: no batch that was chosen has a sample. Check --annotator and --day."]
    if again and not any(batch.standing == "in audit" for batch in batches):
        return ["Nothing was drawn: these batches have samples of that size already, or are rejected, which is final."]
    if not again and (valid := sum(batch.standing == "valid" for batch in short)):
        kept = counted(valid, "valid batch keeps its smaller sample", "valid batches keep their smaller samples")
        return [f"{kept}. To look at valid work again, add --again."]
    return []


def send_to(
    project: Project, person: int, stage: Stage, waiting: Waiting, via: str | None, url: str | None, limit: int | None
) -> list[Handout]:
    if via != "terminal":
        return send_work(project, {stage: waiting}, [person], via, url, limit)
    with project.transaction():
        state = State(project)
        tasks = issue(project, state, stage, waiting(state), limit)
    ask_in_terminal(project, tasks)
    return []


def _returned(project: Project, state: State) -> tuple[list[Batch], int]:
    """The rejected batches with work that is not out again, and how much of that work cannot go out yet."""
    rejected = [batch for batch in state.batches if batch.standing == "rejected"]
    if not rejected:
        return [], 0
    waiting = {Stage.VOTE: waiting_votes(state), Stage.SPAN: waiting_spans(state)}
    tasks = pd.concat(with_task_ids(project, stage, work) for stage, work in waiting.items())
    due = state.returned[state.returned["batch"].isin([batch.id for batch in rejected])]
    unsent = set(due["batch"][~due["answer"].isin(tasks["subject"][tasks["task"].notna()])])
    held = (due["stage"] == Stage.SPAN) & ~state.open_spans[due["turn"]]
    return [batch for batch in rejected if batch.id in unsent], int(held.sum())


def _warnings(batches: Sequence[Batch], auditor: int) -> list[str]:
    in_audit = [batch for batch in batches if batch.standing == "in audit"]
    warnings = []
    if sizes := [batch.sampled for batch in in_audit if batch.sampled < min(RECOMMENDED_SAMPLE, batch.size)]:
        size = min(sizes)
        warnings.append(
            f"Small samples mislead. With {size} {'item' if size == 1 else 'items'}, work that is "
            f"{_GOOD_ANNOTATOR:.0%} right fails {1 - chance_to_pass(_GOOD_ANNOTATOR, size):.0%} of audits, and work "
            f"that is {_POOR_ANNOTATOR:.0%} right passes {chance_to_pass(_POOR_ANNOTATOR, size):.0%}. "
            f"Before judging, consider --min-sample {RECOMMENDED_SAMPLE}."
        )
    if own := [batch for batch in in_audit if batch.person == auditor]:
        warnings.append(f"Nobody audits their own work: that of {own[0].annotator} waits for another --auditor.")
    return warnings
