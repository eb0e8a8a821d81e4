"""Handing out the work that waits, by sheet or through Label Studio."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import get_args

import pandas as pd
from filelock import FileLock

from annotation.label_studio.exchange import Link
from annotation.records import Channel, Handout, Stage
from annotation.sheets import exchange as sheets
from annotation.state import State
from annotation.store import Project, ProjectPath, open_project
from annotation.tasks import issue, waiting_spans, waiting_votes
from sqg_data.errors import SqgError

_LOCK_FILE = ".push.lock"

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
    via = via or ("label-studio" if url else last_channel(project, next(iter(work))))
    _require_sense(via, url, limit)
    # Files and servers cannot join a transaction, so a lock keeps two commands from sending the same tasks.
    with FileLock(project.path / _LOCK_FILE):
        send = Link(project, url).send if via == "label-studio" else partial(sheets.send, project, suffix=f".{via}")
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


def _require_sense(via: str, url: str | None, limit: int | None) -> None:
    if via not in get_args(Channel):
        raise SqgError(f"Work cannot be sent via {via!r}. Choose from {', '.join(get_args(Channel))}.")
    if url and via != "label-studio":
        raise SqgError(f"Sheets need no server. Leave out --url or --via {via}.")
    if limit is not None and limit < 1:
        raise SqgError(f"A limit of {limit} would send nothing. Give 1 or more.")
