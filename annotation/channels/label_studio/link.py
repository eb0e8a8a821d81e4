"""Connecting a project or study to its server, and keeping the server's tasks in sync.

The server is always asked what it holds, so a push can be repeated however the last one ended.
"""

import os
import shlex
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from annotation.channels.label_studio.accounts import known_owners
from annotation.channels.label_studio.bookmarks import Bookmark, load_bookmark, save_bookmark
from annotation.channels.label_studio.client import TASKS_PER_REQUEST, TOKEN_VARIABLE, Client, Queue
from annotation.channels.label_studio.results import ServerTask
from annotation.channels.label_studio.server import Server, local_token, run_server
from annotation.core.database import Database
from sqg_data.addresses import checked_url
from sqg_data.errors import SqgError
from sqg_data.progress import note, track
from sqg_data.terminal import printable

Screens = Callable[[list[str]], Iterable[dict[str, Any]]]  # from keys to the tasks to import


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
            remedy = f"Run `{serve} {shlex.quote(str(database.path))}`, or name one with --url"
            raise SqgError(f"{database.path} has no server yet. {remedy}.")
        token = os.environ.get(TOKEN_VARIABLE) or local_token(database.path, url)
        if not token:
            raise SqgError(f"{url} needs a token. Set {TOKEN_VARIABLE} to one from Account & Settings on the server.")
        self.client = Client(url, token, started_by=serve)
        self._database = database
        self._queues = self.client.queues()
        self._fetched: dict[int, Bookmark] = {}
        _remember_server(database, url)

    @cached_property
    def emails(self) -> dict[int, str]:
        return self.client.emails()

    @cached_property
    def owners(self) -> dict[int, int]:
        """By account: the person whose it is known to be."""
        assigned = dict(self._database.rows("SELECT email, person FROM accounts ORDER BY account"))
        return known_owners(self._database.names(), self.emails, assigned)

    def sync(self, queue: Queue, keys: Sequence[str], screens_for: Screens) -> Synced | None:
        """Make a queue offer each task of `keys` once, as it now reads. Returns None if there are no keys.

        A key is not sent while an answer to it waits to be pulled.
        """
        number = next((number for tag, number in self._queues if tag == queue.tag), None)
        if number is not None:
            self.client.update(number, queue)
        elif keys:
            number = self.client.create(queue)
        else:
            return None
        self.client.add_members(number, self._accounts(queue.tag))
        self._finish_import(number)  # of a push that was interrupted. If it failed, its tasks are sent now
        unsent = self._tidy(number, keys, screens_for)
        self._import(number, queue, list(screens_for(unsent)))
        return Synced(len(unsent), self.client.page_of(number)) if keys else None

    def fetch(self, *tags: str) -> list[ServerTask]:
        """The answered tasks that have changed since `remember_fetched`, in queues whose tag starts with one of `tags`.

        A queue is read whole if its person's accounts have changed or must be guessed, since that changes what counts.
        """
        tasks = []
        for tag, number in self._queues:
            if tag.startswith(tags):
                bookmark, accounts = self._bookmark(number), self._accounts(tag)
                if not accounts or accounts != bookmark.accounts:
                    bookmark = Bookmark(accounts=accounts)
                start = time.monotonic()
                listed = self.client.answered_at(number, bookmark.since)
                self._fetched[number] = bookmark.after(listed, time.monotonic() - start)
                tasks += self.client.tasks(number, bookmark.unread(listed))
        return tasks

    def remember_fetched(self) -> None:
        for number, bookmark in self._fetched.items():
            save_bookmark(self._database, self.client.page_of(number), **bookmark.model_dump(exclude={"importing"}))

    def _tidy(self, number: int, keys: Sequence[str], screens_for: Screens) -> list[str]:
        """Refresh the open tasks that are wanted, withdraw those that are not, and return the keys that are missing."""
        bookmark, open_tasks = self._bookmark(number), self.client.open_tasks(number)
        unpulled = set(bookmark.unread(self.client.answered_at(number, bookmark.since)))
        missing = set(keys).difference(*(task.keys for task in self.client.tasks(number, sorted(unpulled))))
        stale, unwanted = [], []
        for task in sorted(open_tasks, key=lambda task: not task.draft_exists):
            if not task.keys or task.id in unpulled:
                continue
            if missing.issuperset(task.keys):
                stale += [(task, screen["data"]) for screen in screens_for(task.keys) if screen["data"] != task.data]
            elif not task.draft_exists:
                unwanted.append(task)  # no longer wanted, or a second copy
                continue
            missing.difference_update(task.keys)
        for task, data in track(stale, "Refreshing screens", len(stale)):
            self.client.replace_data(task, data)
        # The head of the queue may be on somebody's screen, which could not be submitted if the task were gone.
        if unwanted and unwanted[0] is next(task for task in open_tasks if not task.draft_exists):
            self.client.skip(unwanted.pop(0))
        self.client.delete(number, unwanted)
        return [key for key in keys if key in missing]

    def _import(self, number: int, queue: Queue, screens: Sequence[dict[str, Any]]) -> None:
        pending = None
        for first in range(0, len(screens), TASKS_PER_REQUEST):
            pending = self.client.start_import(number, screens[first : first + TASKS_PER_REQUEST])
            save_bookmark(self._database, self.client.page_of(number), importing=pending)
            if reason := self._finish_import(number):
                raise SqgError(f"{self.client.url} could not import tasks ({reason}). Check it, and run this again.")
        if pending is not None and not self._accounts(queue.tag):  # only the paid editions import in the background
            note(f"Warning: {printable(queue.title)} has no member. Run this again once its person has signed up.")

    def _finish_import(self, number: int) -> str | None:
        """Wait for the queue's import, if one is under way, and return the reason if it failed."""
        if (pending := self._bookmark(number).importing) is None:
            return None
        reason = self.client.await_import(number, pending)
        save_bookmark(self._database, self.client.page_of(number), importing=None)
        return reason

    def _bookmark(self, number: int) -> Bookmark:
        return load_bookmark(self._database, self.client.page_of(number))

    def _accounts(self, tag: str) -> list[int]:
        """The known accounts of a queue's person, whose number ends its tag."""
        return sorted(account for account, person in self.owners.items() if tag.endswith(f" {person}"))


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
