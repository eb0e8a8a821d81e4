"""Connecting a project or study to its server, and keeping the server's tasks in sync.

The server is always asked what it holds, so a push can be repeated however the last one ended.
"""

import os
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from annotation.channels.label_studio.client import TOKEN_VARIABLE, Client, Queue, checked_url
from annotation.channels.label_studio.results import ServerTask
from annotation.channels.label_studio.server import Server, local_token, run_server
from annotation.core.database import Database
from sqg_data.errors import SqgError


class Synced(NamedTuple):
    """How many tasks were `new` to a server project, and its `page`."""

    new: int
    page: str


class Link:
    """A connection to the server at `url`, which is then remembered, or else to the one last used."""

    def __init__(self, database: Database, url: str | None = None) -> None:
        serve = f"{database.format.command} serve"
        url = checked_url(url) if url else _server_url(database)
        if url is None:
            raise SqgError(f"{database.path} has no server yet. Run `{serve}`, or name one with --url.")
        token = os.environ.get(TOKEN_VARIABLE) or local_token(database.path, url)
        if not token:
            raise SqgError(f"{url} needs a token. Set {TOKEN_VARIABLE} to one from Account & Settings on the server.")
        self.client = Client(url, token, started_by=serve)
        self._queues = self.client.queues()
        _remember_server(database, url)

    def sync(
        self,
        queue: Queue,
        keys: Sequence[str],
        screens_for: Callable[[list[str]], Iterable[dict[str, Any]]],
        spent: Collection[int] = (),
    ) -> Synced | None:
        """Make a queue hold each task of `keys` once, and withdraw other tasks that nobody has begun.

        Server tasks whose ids are in `spent` stay, but their keys are sent again. Returns None if there are no keys.
        """
        number = next((number for tag, number in self._queues if tag == queue.tag), None)
        if number is not None:
            self.client.update_instructions(number, queue)
        elif keys:
            number = self.client.create(queue)
        else:
            return None
        unsent = dict.fromkeys(keys)
        for held in sorted(self.client.tasks(number), key=lambda held: (held.is_untouched, held.id)):
            if held.keys and held.is_untouched and not unsent.keys() >= set(held.keys):
                self.client.withdraw(held)  # no longer wanted, or a second copy
            elif held.id not in spent:
                for key in held.keys:
                    unsent.pop(key, None)
        self.client.add_tasks(number, list(screens_for(list(unsent))))
        return Synced(len(unsent), self.client.page_of(number)) if keys else None

    def tasks_tagged(self, *tags: str) -> list[ServerTask]:
        """The tasks of every queue whose tag starts with one of `tags`."""
        return [task for tag, number in self._queues if tag.startswith(tags) for task in self.client.tasks(number)]


@contextmanager
def own_server(database: Database, port: int, environment: Path | None) -> Iterator[Server]:
    """Run a server that keeps its data in the database's folder. A `Link` then needs no address and no token."""
    with run_server(database.path, port, environment) as server:
        _remember_server(database, server.url)
        yield server


def _server_url(database: Database) -> str | None:
    url: str | None = database.value("SELECT url FROM servers ORDER BY server DESC")
    return url


def _remember_server(database: Database, url: str) -> None:
    if url != _server_url(database):
        database.add("servers", url=url)
