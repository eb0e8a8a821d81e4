"""Sending a project's pending tasks to people, through any channel."""

from collections.abc import Callable, Mapping, Sequence

import pandas as pd

from annotation.channels.registry import DEFAULT, ChannelName, channel_named, choose_channel
from annotation.core.default_folders import argument_for
from annotation.core.records import Handout, StrPath
from annotation.project.gold.hidden import with_hidden_gold
from annotation.project.state.records import Stage, Task
from annotation.project.state.snapshot import State
from annotation.project.state.store import Project
from annotation.project.tasks.assignment import assign_work
from annotation.project.tasks.issuing import issue, waiting_spans, waiting_votes
from sqg_data.errors import SqgError
from sqg_data.notices import listed, warn

Waiting = Callable[[State], pd.DataFrame]

ANNOTATORS_WORK: Mapping[Stage, Waiting] = {Stage.VOTE: waiting_votes, Stage.SPAN: waiting_spans}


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
        unqualified, models = opened.unqualified(), opened.models()
        if models:
            with opened.transaction():
                assign_work(opened)  # what the audit has returned goes to people
        people = {person: active for person, active in opened.members().items() if person not in models}
        if held := [person for person, active in people.items() if active and person in unqualified]:
            names, where = listed(opened.names()[person] for person in held), argument_for(opened.path)
            warn(f"The work of {names} is held back until they pass their test: sqg-data project qualify{where}")
        return send_work(opened, ANNOTATORS_WORK, [each for each in people if each not in unqualified], via, url, limit)


def send_work(
    project: Project,
    work: Mapping[Stage, Waiting],
    people: Sequence[int],
    via: str | None,
    url: str | None,
    limit: int | None,
) -> list[Handout]:
    via = choose_channel(via, url, project.last_channel(next(iter(work))))
    require_limit(limit)
    with project.sending_lock():
        channel = channel_named(via)(project, url)
        with project.transaction():
            issued = issue_work(project, work, people, limit)
            for stage in work:
                if via != (project.last_channel(stage) or DEFAULT):
                    project.add("channels", stage=stage, via=via)
        return [
            handout
            for person in people
            for stage, tasks in issued.items()
            for handout in channel.send_tasks(project, stage, person, [task for task in tasks if task.person == person])
        ]


def issue_work(
    project: Project, work: Mapping[Stage, Waiting], people: Sequence[int], limit: int | None
) -> dict[Stage, list[Task]]:
    """Store and return these people's open tasks, with hidden gold among them. Call it in a transaction."""
    state, last_task, issued = State(project), project.value("SELECT ifnull(max(task), 0) FROM tasks"), {}
    for stage, find_waiting in work.items():
        waiting = find_waiting(state)
        tasks = issue(project, state, stage, waiting[waiting["person"].isin(people)], limit)
        issued[stage] = [task for task in with_hidden_gold(project, stage, tasks, last_task) if task.person in people]
    return issued


def require_limit(limit: int | None) -> None:
    if limit is not None and limit < 1:
        raise SqgError(f"A limit of {limit} would send nothing. Give 1 or more.")
