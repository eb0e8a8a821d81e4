"""Handing out the work that waits, by sheet or through Label Studio."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial

import pandas as pd

from annotation.channels.label_studio.channel import ProjectLink
from annotation.channels.registry import chosen_channel, sending_lock
from annotation.channels.sheets import channel as sheets
from annotation.project.state.records import Channel, Handout, Stage
from annotation.project.state.snapshot import State
from annotation.project.state.store import Project, ProjectPath, open_project
from annotation.project.tasks.issuing import issue, waiting_spans, waiting_votes
from sqg_data.errors import SqgError

Waiting = Callable[[State], pd.DataFrame]


def push(
    project: ProjectPath, *, via: Channel | None = None, url: str | None = None, limit: int | None = None
) -> list[Handout]:
    """Send the annotators whatever they do not have yet, and return where all their open tasks are.

    `via` is by default as last time, and at first `xlsx`. With `limit`, nobody has more than about that many turns of
    a stage in hand. Repeating a push, or one that was interrupted, sends nothing twice.
    """
    with open_project(project) as opened:
        work = {Stage.VOTE: waiting_votes, Stage.SPAN: waiting_spans}
        return hand_out(opened, work, opened.members(), via, url, limit)


def hand_out(
    project: Project,
    work: Mapping[Stage, Waiting],
    people: Iterable[int],
    via: Channel | None,
    url: str | None,
    limit: int | None,
) -> list[Handout]:
    via = chosen_channel(via, url, last_channel(project, next(iter(work))))
    if limit is not None and limit < 1:
        raise SqgError(f"A limit of {limit} would send nothing. Give 1 or more.")
    with sending_lock(project):
        send = (
            ProjectLink(project, url).send if via == "label-studio" else partial(sheets.send, project, suffix=f".{via}")
        )
        with project.transaction():
            state = State(project)
            issued = {stage: issue(project, state, stage, waiting(state), limit) for stage, waiting in work.items()}
            for stage in work:
                if via != last_channel(project, stage):
                    project.add("channels", stage=stage, via=via)
        return [
            handout
            for person in people
            for stage, tasks in issued.items()
            for handout in send(stage, person, [task for task in tasks if task.person == person])
        ]


def last_channel(project: Project, stage: Stage) -> Channel:
    via: Channel | None = project.value("SELECT via FROM channels WHERE stage = ? ORDER BY channel DESC", stage)
    return via or "xlsx"
