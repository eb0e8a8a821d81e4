"""Gathering finished work from files and servers, and telling what is new in it."""

import hashlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Generic, NamedTuple, TypeVar

from annotation.channels.sheets.reading import sheets_in
from annotation.core.database import Database
from sqg_data.errors import SqgError
from sqg_data.io.files import sniff
from sqg_data.progress import note
from sqg_data.terminal import counted, printable

T = TypeVar("T")

OLDER = "dated before the answer that is stored; to make it count, enter it again in the newest copy"

_PROBLEMS_LISTED = 20


class RowProblem(NamedTuple):
    place: str
    reason: str


class Intake(Generic[T]):
    """Gathers submissions from many places. A place that cannot be read holds up no other.

    `read_sheet` is given a list, to which it adds whatever it cannot read in a row.
    """

    def __init__(
        self,
        database: Database,
        read_sheet: Callable[[Path, list[RowProblem]], Iterable[T]],
        read_export: Callable[[Path], Iterable[T]],
    ) -> None:
        self.submissions: list[T] = []
        self._row_problems: list[RowProblem] = []
        self._failures: list[str] = []  # of a whole file or server
        self._unread = Counter[str]()
        self._digests: dict[str, str | None] = {}  # by place, where they have changed
        self._database = database
        self._read_sheet, self._read_export = read_sheet, read_export
        pulled = database.rows("SELECT place, sha256 FROM pulled_files ORDER BY file")
        self._last_digests, self._known_digests = dict(pulled), {digest for _, digest in pulled}

    def read(self, submissions: Iterator[T], kind: str = "server") -> None:
        try:
            self.submissions.extend(submissions)
        except SqgError as error:
            self._failures.append(str(error))
            self._unread[kind] += 1

    def read_file(self, path: Path) -> None:
        self.read(self._in_file(path), "file")

    def remember_files(self) -> None:
        """Call this in the transaction that stores the submissions."""
        self._database.add_all("pulled_files", ("place", "sha256"), self._digests.items())

    def report_unread(self, stored: int, noun: str = "answer") -> str | None:
        """An error's message, if anything was unread. It has the first problem, a whole file's if there is one.

        The other problems are printed.
        """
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

    def _in_file(self, path: Path) -> Iterator[T]:
        """A file that was read whole before is skipped, so that a fresh copy of an old sheet undoes no correction.

        One that was changed back to what it once held is not: that is a correction itself.
        """
        is_export = sniff(path) == "json" or path.suffix == ".json"
        with path.open("rb") as stream:
            digest = hashlib.file_digest(stream, "sha256").hexdigest()
        place, problems_before = path.resolve().as_uri(), len(self._row_problems)
        if self._last_digests.get(place) == digest:
            return
        self._digests[place] = None
        if place in self._last_digests or digest not in self._known_digests:
            yield from self._read_export(path) if is_export else self._read_sheet(path, self._row_problems)
        if len(self._row_problems) == problems_before:
            self._digests[place] = digest


class History(Generic[T]):
    """The answers stored for one task, oldest first: why each was set aside, when it was given, and what it says."""

    def __init__(self, earlier: Sequence[tuple[str | None, str, T]]) -> None:
        self.counted = [(time, answer) for reason, time, answer in earlier if reason is None]
        self.set_aside = [answer for reason, _, answer in earlier if reason is not None]

    def is_older(self, done_at: str) -> bool:
        return bool(self.counted) and self.counted[-1][0] > done_at

    def is_repeat(self, answer: T, done_at: str) -> bool:
        """Whether it is the same again, or comes from an old copy."""
        return answer in [known for _, known in (self.counted if self.is_older(done_at) else self.counted[-1:])]


def files_at(path: Path, database: Database) -> list[Path]:
    """The file that the user named, or the sheets in that folder."""
    if not (files := sheets_in(path) if path.is_dir() else [path]):
        noun = database.format.noun
        raise SqgError(f"{path} holds no sheets. Name a {noun}, a sheet (XLSX or CSV), or a folder of sheets.")
    return files
