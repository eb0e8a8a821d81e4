"""Sending a project's pending tasks to people, through any channel."""

from collections.abc import Callable, Iterable, Mapping

import pandas as pd

from annotation.channels.registry import DEFAULT, ChannelName, channel_named, choose_channel
from annotation.core.records import Handout, StrPath
from annotation.project.state.records import Stage
from annotation.project.state.snapshot import State
from annotation.project.state.store import Project
from annotation.project.tasks.issuing import issue, waiting_spans, waiting_votes
from sqg_data.errors import SqgError

Waiting = Callable[[State], pd.DataFrame]


def push(
    project: StrPath, *, via: ChannelName | None = None, url: str | None = None, limit: int | None = None
) -> list[Handout]:
    """Send the annotators the tasks that they do not have yet. A repeated or interrupted push sends nothing twice.

    Args:
        project: The project's folder.
        via: `xlsx`, `csv` or `label-studio`. By default as last time, and at first `xlsx`.
        url: A Label Studio server, remembered afterwards. Its token is read from `LABEL_STUDIO_API_KEY`.
        limit: Top each person up to this many open turns a stage, and then to the end of the passage.

    Returns:
        Where all open tasks are: a handout for each sheet or page, with its `person`, `stage`, `tasks` and `place`.

    Example:
        >>> import annotation
        >>> _ = annotation.create_project("pushed-project", "sqg-dataset", ["a1", "a2", "a3"])
        >>> annotation.push("pushed-project", via="csv")[0].place
        'pushed-project/sheets/a1-vote-001.csv'
    """
    with Project.open(project) as opened:
        work = {Stage.VOTE: waiting_votes, Stage.SPAN: waiting_spans}
        return send_work(opened, work, opened.members(), via, url, limit)


def send_work(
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
