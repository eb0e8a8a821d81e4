"""Taking in finished work: from sheets, from Label Studio's export files, and from its server."""

import hashlib
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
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
_EARLIEST_DAY = date(2000, 1, 1)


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
        if day and not _EARLIEST_DAY <= day <= date.today() + timedelta(days=2):  # it is tomorrow somewhere
            raise SqgError(f"No work can have been done on {day}. Check --day.")
        named = [file for path in map(Path, files) for file in _files_at(path)]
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
        project.add_all("pulled_files", ("place", "sha256"), reader.digests.items())
    if reader.problems:
        raise _refusal(reader.problems, receipt.new + receipt.changed)
    flagged = over_edited(project, receipt.answers) if receipt.answers else []
    return Pulled(receipt.new, receipt.changed, dict(receipt.set_aside), flagged)


def _files_at(path: Path) -> list[Path]:
    if not (files := sheets.sheets_in(path) if path.is_dir() else [path]):
        raise SqgError(f"{path} holds no sheets. Name a project, a sheet (XLSX or CSV), or a folder of sheets.")
    return files


class _Reader:
    """Gathers submissions from many places. A place that cannot be read holds up no other."""

    def __init__(self, project: Project) -> None:
        self.submissions: list[Submission] = []
        self.problems: list[str] = []
        self.digests: dict[str, str | None] = {}  # by place, where they have changed
        self._project = project
        self._cards = Cards(project)
        pulled = project.rows("SELECT place, sha256 FROM pulled_files ORDER BY file")
        self._last_digests, self._known_digests = dict(pulled), {digest for _, digest in pulled}

    def read(self, submissions: Iterator[Submission]) -> None:
        try:
            self.submissions.extend(submissions)
        except SqgError as error:
            self.problems.append(str(error))

    def read_file(self, path: Path) -> None:
        self.read(self._in_file(path))

    def _in_file(self, path: Path) -> Iterator[Submission]:
        """A file that was read whole before is skipped, so that a fresh copy of an old sheet undoes no correction.

        One that was changed back to what it once held is not: that is a correction itself.
        """
        is_export = first_bytes(path).lstrip().startswith((b"[", b"{")) or path.suffix == ".json"
        with path.open("rb") as stream:
            digest = hashlib.file_digest(stream, "sha256").hexdigest()
        place, problems_before = path.resolve().as_uri(), len(self.problems)
        if self._last_digests.get(place) == digest:
            return
        self.digests[place] = None
        if place in self._last_digests or digest not in self._known_digests:
            if is_export:
                yield from read_export(self._project, path)
            else:
                yield from sheets.read_sheet(self._cards, path, self.problems)
        if len(self.problems) == problems_before:
            self.digests[place] = digest


def _from_server(project: Project, url: str | None, stages: Collection[Stage]) -> Iterator[Submission]:
    yield from Link(project, url).submissions(stages)


def _refusal(problems: Sequence[str], stored: int) -> SqgError:
    others = problems[1:]
    for problem in others[:_PROBLEMS_LISTED]:
        note(printable(problem))
    more = f"{len(others):,} more could not be read either; " if others else ""
    return SqgError(f"{printable(problems[0])} ({more}{stored:,} readable answers were stored.)")
