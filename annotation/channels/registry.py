"""The ways by which work goes out."""

from typing import get_args

from filelock import BaseFileLock, FileLock

from annotation.core.database import Database
from annotation.project.state.records import Channel
from sqg_data.errors import SqgError


def chosen_channel(via: Channel | None, url: str | None, last: Channel) -> Channel:
    via = via or ("label-studio" if url else last)
    if via not in get_args(Channel):
        raise SqgError(f"Work cannot be sent via {via!r}. Choose from {', '.join(get_args(Channel))}.")
    if url and via != "label-studio":
        raise SqgError(f"Sheets need no server. Leave out --url or --via {via}.")
    return via


def sending_lock(database: Database) -> BaseFileLock:
    """Files and servers cannot join a transaction, so a lock keeps two commands from sending the same tasks."""
    return FileLock(database.path / ".push.lock")
