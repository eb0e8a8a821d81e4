"""Taking in finished work: from sheets, from Label Studio's export files, and from its server."""

import hashlib
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from annotation.cards import Cards
from annotation.editing import Rewrite, over_edited
from annotation.label_studio.exchange import Link, read_export
from annotation.pushing import last_channel
from annotation.recording import record
from annotation.records import Stage, Submission
from annotation.sheets import exchange as sheets
from annotation.store import Project, ProjectPath, open_project
from sqg_data.errors import SqgError
from sqg_data.progress import note
from sqg_data.sources.files import first_bytes
from sqg_data.terminal import printable

_PROBLEMS_LISTED = 20


@dataclass(frozen=True)
class Pulled:
    """What a pull stored. `changed` answers replaced earlier ones, and those `set_aside` (by reason) do not count."""

    new: int
    changed: int
    set_aside: dict[str, int]
    over_edited: list[Rewrite]


def pull(
    project: ProjectPath, files: Sequence[ProjectPath] = (), *, url: str | None = None, day: date | None = None
) -> Pulled:
    """Store the new answers in `files`; by default, in the project's sheets folder and on the server that is in use.

    `day` is the day on which the work was done, if the files' dates are not to be trusted. Every readable answer is
    stored even if others are not; then `SqgError` names the first of those.
    """
    with open_project(project) as opened:
        named = [file for path in map(Path, files) for file in (sheets.sheets_in(path) if path.is_dir() else [path])]
        own = [] if files else sheets.sheets_in(opened.path / sheets.FOLDER)
        asks_server = url or (not files and any(last_channel(opened, stage) == "label-studio" for stage in Stage))
        return take_in(opened, [*named, *own], server_stages=list(Stage) if asks_server else [], url=url, day=day)


def take_in(
    project: Project,
    files: Iterable[Path],
    *,
    server_stages: Collection[Stage] = (),
    url: str | None = None,
    day: date | None = None,
) -> Pulled:
    reader = _Reader(project)
    for file in files:
        reader.read_file(file)
    if server_stages:
        reader.read(_from_server(project, url, server_stages))
    with project.transaction():
        receipt = record(project, reader.submissions, day)
        project.add_all("pulled_files", ["sha256"], [[digest] for digest in reader.digests if reader.is_new(digest)])
    if reader.problems:
        raise _refusal(reader.problems, receipt.new + receipt.changed)
    flagged = over_edited(project, receipt.answers) if receipt.answers else []
    return Pulled(receipt.new, receipt.changed, dict(receipt.set_aside), flagged)


class _Reader:
    """Gathers submissions from many places. A place that cannot be read holds up no other."""

    def __init__(self, project: Project) -> None:
        self.submissions: list[Submission] = []
        self.problems: list[str] = []
        self.digests: set[str] = set()
        self._project = project
        self._cards = Cards(project)

    def read(self, submissions: Iterator[Submission]) -> None:
        try:
            self.submissions.extend(submissions)
        except SqgError as error:
            self.problems.append(str(error))

    def read_file(self, path: Path) -> None:
        self.read(self._in_file(path))

    def is_new(self, digest: str) -> bool:
        return self._project.value("SELECT 1 FROM pulled_files WHERE sha256 = ?", digest) is None

    def _in_file(self, path: Path) -> Iterator[Submission]:
        """A file that was read whole before is skipped, so that a fresh copy of an old sheet undoes no correction."""
        is_export = first_bytes(path).lstrip().startswith((b"[", b"{")) or path.suffix == ".json"
        with path.open("rb") as stream:
            digest = hashlib.file_digest(stream, "sha256").hexdigest()
        if self.is_new(digest):
            problems_before = len(self.problems)
            if is_export:
                yield from read_export(self._project, path)
            else:
                yield from sheets.read_sheet(self._cards, path, self.problems)
            if len(self.problems) == problems_before:
                self.digests.add(digest)


def _from_server(project: Project, url: str | None, stages: Collection[Stage]) -> Iterator[Submission]:
    yield from Link(project, url).submissions(stages)


def _refusal(problems: Sequence[str], stored: int) -> SqgError:
    others = problems[1:]
    for problem in others[:_PROBLEMS_LISTED]:
        note(printable(problem))
    more = f"{len(others):,} more could not be read either; " if others else ""
    return SqgError(f"{printable(problems[0])} ({more}{stored:,} readable answers were stored.)")
