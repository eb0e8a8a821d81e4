"""Sending a project's pending tasks to people, through any channel."""

from collections.abc import Callable, Iterable, Mapping

import pandas as pd

from annotation.channels.registry import DEFAULT, channel_named, choose_channel
from annotation.core.records import Handout, StrPath
from annotation.project.state.records import Stage
from annotation.project.state.snapshot import State
from annotation.project.state.store import Project
from annotation.project.tasks.issuing import issue, waiting_spans, waiting_votes
from sqg_data.errors import SqgError

Waiting = Callable[[State], pd.DataFrame]


def push(
    project: StrPath, *, via: str | None = None, url: str | None = None, limit: int | None = None
) -> list[Handout]:
    """Send the annotators whatever they do not have yet, and return where all their open tasks are.

    `via` is by default as last time, and at first `xlsx`. With `limit`, nobody has more than about that many turns of
    a stage in hand. Repeating a push, or one that was interrupted, sends nothing twice.
    """
    with Project.open(project) as opened:
        work = {Stage.VOTE: waiting_votes, Stage.SPAN: waiting_spans}
        return hand_out(opened, work, opened.members(), via, url, limit)


def hand_out(
    project: Project,
    work: Mapping[Stage, Waiting],
    people: Iterable[int],
    via: str | None,
    url: str | None,
    limit: int | None,
) -> list[Handout]:
    via = choose_channel(via, url, project.last_channel(next(iter(work))))
    if limit is not None and limit < 1:
        raise SqgError(f"A limit of {limit} would send nothing. Give 1 or more.")
    with project.sending_lock():
        channel = channel_named(via)(project, url)
        with project.transaction():
            state = State(project)
            issued = {stage: issue(project, state, stage, waiting(state), limit) for stage, waiting in work.items()}
            for stage in work:
                if via != (project.last_channel(stage) or DEFAULT):
                    project.add("channels", stage=stage, via=via)
        return [
            handout
            for person in people
            for stage, tasks in issued.items()
            for handout in channel.send_tasks(project, stage, person, [task for task in tasks if task.person == person])
        ]
