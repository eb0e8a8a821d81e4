"""Collecting finished work from files and servers, through whichever channel can read each."""

import hashlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Generic, TypeVar

from annotation.channels.base import Channel, RowProblem
from annotation.channels.registry import channel_for_file, channel_named, choose_channel
from annotation.channels.sheets.reading import FOLDER, sheets_in
from annotation.core.database import Database, timestamp
from annotation.core.deduplication import Dating
from annotation.core.records import StrPath
from annotation.project.state.records import Submission
from annotation.ratings.store import Rating
from sqg_data.errors import SqgError
from sqg_data.progress import note
from sqg_data.terminal import counted, printable

T = TypeVar("T", Submission, Rating)

_PROBLEMS_LISTED = 20


def files_to_pull(database: Database, named: Sequence[StrPath], *, latest: bool = False) -> list[Path]:
    """The files that the user named and the sheets in the folders named; by default, the database's own sheets."""
    if latest and not named:
        raise SqgError("--latest overrules what is stored, so it needs a file. Name the sheet that is the latest.")
    files = [] if named else sheets_in(database.path / FOLDER)
    for path in map(Path, named):
        if not (found := sheets_in(path) if path.is_dir() else [path]):
            noun = database.format.noun
            raise SqgError(f"{path} holds no sheets. Name a {noun}, a sheet (XLSX or CSV), or a folder of sheets.")
        files += found
    return files


def channels_to_pull(in_use: Iterable[str | None], named: Sequence[StrPath], url: str | None) -> list[str]:
    """The channels to fetch from: those `in_use`, unless the user named files and no server."""
    return [] if named and not url else sorted({choose_channel(None, url, last) for last in in_use})


class Inbox(Generic[T]):
    """Gathers a project's answers or a study's ratings. A file or server that cannot be read holds up no other.

    With `latest`, the user vouches that the sheets are newer than anything stored, whatever their dates and content.
    """

    def __init__(self, database: Database, *, latest: bool = False) -> None:
        self.submissions: list[T] = []
        self._row_problems: list[RowProblem] = []
        self._failures: list[str] = []  # of a whole file or server
        self._unread = Counter[str]()
        self._digests: dict[str, str | None] = {}  # of the files that have changed, by URI
        self._database = database
        self._latest = latest
        self._fetched: list[Channel] = []
        self._last_digests = dict(database.rows("SELECT place, sha256 FROM pulled_files ORDER BY file"))

    def read(self, files: Iterable[Path], read: Callable[[type[Channel], Path, list[RowProblem]], Iterable[T]]) -> None:
        for path in files:
            with self._noting_failure("file"):
                self.submissions.extend(self._in_file(path, read))

    def fetch(self, channels: Iterable[str], url: str | None, fetch: Callable[[Channel], Iterable[T]]) -> None:
        for name in channels:
            with self._noting_failure("server"):
                channel = channel_named(name)(self._database, url)
                self.submissions.extend(fetch(channel))
                self._fetched.append(channel)

    def remember_sources(self) -> None:
        """Call this in the transaction that stores the submissions."""
        self._database.add_all("pulled_files", ("place", "sha256"), self._digests.items())
        for channel in self._fetched:
            channel.remember_fetched()

    def log_pull(self, **cells: object) -> int:
        return self._database.add("pulls", at=timestamp(), complete=not self._failures, **cells)

    def report_unread(self, stored: int, noun: str = "answer") -> str | None:
        """The error message if anything could not be read. It names the first problem; the rest are printed."""
        problems = [*self._failures, *(f"{place}: {reason}." for place, reason in self._row_problems)]
        if not problems:
            return None
        first, *others = problems
        for problem in others[:_PROBLEMS_LISTED]:
            note(printable(problem))
        unread = self._unread + Counter(row=len({problem.place for problem in self._row_problems}))
        losses = " and ".join(counted(count, kind) for kind, count in unread.items())
        gain = f"Stored {counted(stored, f'new {noun}')}." if stored else f"The rest held no new {noun}s."
        return f"{printable(first)} ({losses} could not be read. {gain})"

    @contextmanager
    def _noting_failure(self, source: str) -> Iterator[None]:
        try:
            yield
        except SqgError as error:
            self._failures.append(str(error))
            self._unread[source] += 1

    def _in_file(self, path: Path, read: Callable[[type[Channel], Path, list[RowProblem]], Iterable[T]]) -> Iterator[T]:
        """Skips a file that has not changed since it was read in full."""
        channel = channel_for_file(path)
        with path.open("rb") as stream:
            digest = hashlib.file_digest(stream, "sha256").hexdigest()
        place, problems_before = path.resolve().as_uri(), len(self._row_problems)
        if self._last_digests.get(place) == digest and not self._latest:
            return
        self._digests[place] = None
        known: dict[str, Any] = {"dating": Dating.EDITED_FILE} if place in self._last_digests else {}
        if self._latest:
            known = {"dating": Dating.EXACT, "done_at": datetime.now(UTC)}
        for each in read(channel, path, self._row_problems):
            yield replace(each, **known) if known and each.dating == Dating.FILE else each
        if len(self._row_problems) == problems_before:
            self._digests[place] = digest
