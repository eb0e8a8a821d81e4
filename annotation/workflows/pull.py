"""Taking in finished work: from sheets, from Label Studio's export files, and from its server."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from functools import partial
from pathlib import Path

from annotation.channels.inbox import Intake, files_at
from annotation.channels.label_studio.channel import ProjectLink, read_export
from annotation.channels.sheets.channel import read_sheet
from annotation.channels.sheets.reading import FOLDER, sheets_in
from annotation.project.state.records import Stage, Submission
from annotation.project.state.store import Project, ProjectPath, open_project
from annotation.project.tasks.cards import Cards
from annotation.project.tasks.over_editing import Rewrite, over_edited
from annotation.project.tasks.recording import record
from annotation.workflows.push import last_channel
from sqg_data.errors import SqgError

_EARLIEST_DAY = date(2000, 1, 1)


@dataclass(frozen=True)
class Pulled:
    """What a pull stored. `changed` answers replaced earlier ones, and those `set_aside` (by reason) do not count."""

    new: int
    changed: int
    set_aside: dict[str, int]
    over_edited: list[Rewrite]


class IncompletePullError(SqgError):
    """Something could not be read. `pulled` is what was stored all the same."""

    pulled: Pulled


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
        named = [file for path in map(Path, files) for file in files_at(path, opened)]
        own = [] if files else sheets_in(opened.path / FOLDER)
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
    intake = Intake(project, partial(read_sheet, Cards(project)), partial(read_export, project))
    for file in files:
        intake.read_file(file)
    if server_stages:
        intake.read(_from_server(project, url, server_stages))
    with project.transaction():
        receipt = record(project, intake.submissions, day)
        intake.remember_files()
    flagged = over_edited(project, receipt.answers) if receipt.answers else []
    pulled = Pulled(receipt.new, receipt.changed, dict(receipt.set_aside), flagged)
    if message := intake.report_unread(pulled.new + pulled.changed):
        error = IncompletePullError(message)
        error.pulled = pulled
        raise error
    return pulled


def _from_server(project: Project, url: str | None, stages: Collection[Stage]) -> Iterator[Submission]:
    yield from ProjectLink(project, url).submissions(stages)
