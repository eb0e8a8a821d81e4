"""Collecting a project's finished work, from files and from servers."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from pathlib import Path

from annotation.channels.inbox import Inbox, channels_to_pull, files_to_pull
from annotation.core.notices import Notice
from annotation.core.records import StrPath
from annotation.project.reports.checks import drift_warnings
from annotation.project.state.records import Stage, Submission
from annotation.project.state.store import Project
from annotation.project.tasks.notices import notices_of
from annotation.project.tasks.over_editing import Rewrite, over_edited
from annotation.project.tasks.recording import record
from annotation.project.tasks.working_days import EARLIEST_DAY, move_to_day
from sqg_data.errors import SqgError
from sqg_data.io.files import portable_name
from sqg_data.progress import note
from sqg_data.terminal import printable


@dataclass(frozen=True)
class Pulled:
    """What a pull stored. `changed` answers replaced earlier ones, and those `set_aside` (by reason) do not count.

    `notices` lists both kinds by person and turn. `moved` answers were stored before, and now have another day.
    """

    new: int
    changed: int
    set_aside: dict[str, int]
    over_edited: list[Rewrite]
    notices: list[Notice] = field(default_factory=list)
    moved: int = 0


class IncompletePullError(SqgError):
    """Something could not be read. `pulled` is what was stored all the same."""

    pulled: Pulled


def pull(
    project: StrPath,
    files: Sequence[StrPath] = (),
    *,
    url: str | None = None,
    day: date | None = None,
    latest: bool = False,
) -> Pulled:
    """Store the annotators' finished work. Pulling the same work again changes nothing.

    Args:
        project: The project's folder.
        files: Filled sheets, folders of them, or JSON exports from Label Studio. By default, the project's `sheets`
            folder is read, and the server if one is in use.
        url: A Label Studio server, remembered afterwards. Its token is read from `LABEL_STUDIO_API_KEY`.
        day: When the work was done, if the files' dates cannot be trusted. If there is no new work, that of the
            last pull moves to this day.
        latest: The sheets in `files` are the latest, and replace the stored answers that they conflict with.

    Returns:
        How many answers are `new`, `changed` and `set_aside` (by reason), `notices` that list the last two kinds by
        person and turn, the number `moved` to `day`, and the `over_edited` rewrites.

    Raises:
        SqgError: Something could not be read. Every readable answer is stored all the same.

    Example:
        >>> import annotation
        >>> _ = annotation.create_project("pulled-project", "sqg-dataset", ["a1", "a2", "a3"])
        >>> annotation.pull("pulled-project").new  # nobody has filled in a sheet yet
        0
    """
    with Project.open(project) as opened:
        if day and not EARLIEST_DAY <= day <= date.today() + timedelta(days=2):  # allows for time zones
            raise SqgError(f"No work can have been done on {day}. Check --day.")
        channels = channels_to_pull(map(opened.last_channel, Stage), files, url)
        paths = files_to_pull(opened, files, latest=latest)
        inbox = _gather(opened, paths, channels, list(Stage), url, latest)
        with opened.transaction():
            pulled = _store(opened, inbox, day, inbox.log_pull(day=day and day.isoformat()))
            if day and not pulled.new + pulled.changed:
                origins = [portable_name(path) for path in paths if files]
                names_each_file = bool(files) and not any(Path(each).is_dir() for each in files)
                pulled = replace(pulled, moved=move_to_day(opened, day, origins, overrule=names_each_file))
        return _checked(inbox, pulled)


def collect(
    project: Project, files: Iterable[Path], channel: str, stages: Collection[Stage], url: str | None
) -> Pulled:
    """Store the answers in `files`, and those of `stages` on the channel's server."""
    inbox = _gather(project, files, [channel], stages, url)
    with project.transaction():
        pulled = _store(project, inbox)
    return _checked(inbox, pulled)


def _gather(
    project: Project,
    files: Iterable[Path],
    channels: Iterable[str],
    stages: Collection[Stage],
    url: str | None,
    latest: bool = False,
) -> Inbox[Submission]:
    inbox = Inbox[Submission](project, latest=latest)
    inbox.read(files, lambda channel, *file: channel.read_answers(project, *file))
    inbox.fetch(channels, url, lambda channel: channel.fetch_answers(project, stages))
    return inbox


def _store(project: Project, inbox: Inbox[Submission], day: date | None = None, pull: int | None = None) -> Pulled:
    receipt = record(project, inbox.submissions, day, pull)
    inbox.remember_sources()
    if receipt.counting and not day:
        for origin in sorted({each.origin for each in inbox.submissions if each.done_at.date() < EARLIEST_DAY}):
            note(printable(f"Warning: {origin} has lost its date, so its work counts as today's. See --day."))
    for warning in drift_warnings(project, receipt.counting) if receipt.counting else []:
        note(printable(f"Warning: {warning}"))
    flagged = over_edited(project, receipt.counting) if receipt.counting else []
    notices = notices_of(project, receipt.noteworthy)
    return Pulled(receipt.new, receipt.changed, dict(receipt.set_aside), flagged, notices)


def _checked(inbox: Inbox[Submission], pulled: Pulled) -> Pulled:
    if message := inbox.report_unread(pulled.new + pulled.changed):
        error = IncompletePullError(message)
        error.pulled = pulled
        raise error
    return pulled
