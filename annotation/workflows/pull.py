"""Collecting a project's finished work, from files and from servers."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path

from annotation.channels.inbox import Inbox, channels_to_pull, files_to_pull
from annotation.core.records import StrPath
from annotation.project.state.records import Stage, Submission
from annotation.project.state.store import Project
from annotation.project.tasks.over_editing import Rewrite, over_edited
from annotation.project.tasks.recording import record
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


def pull(project: StrPath, files: Sequence[StrPath] = (), *, url: str | None = None, day: date | None = None) -> Pulled:
    """Store the annotators' finished work. Pulling the same work again changes nothing.

    Args:
        project: The project's folder.
        files: Filled sheets, folders of them, or JSON exports from Label Studio. By default, the project's `sheets`
            folder is read, and the server if one is in use.
        url: A Label Studio server, remembered afterwards. Its token is read from `LABEL_STUDIO_API_KEY`.
        day: When the work was done, if the files' dates cannot be trusted.

    Returns:
        How many answers are `new`, `changed` and `set_aside` (by reason), and the `over_edited` rewrites.

    Raises:
        SqgError: Something could not be read. Every readable answer is stored all the same.

    Example:
        >>> import annotation
        >>> _ = annotation.create_project("pulled-project", "sqg-dataset", ["a1", "a2", "a3"])
        >>> annotation.pull("pulled-project").new  # nobody has filled in a sheet yet
        0
    """
    with Project.open(project) as opened:
        if day and not _EARLIEST_DAY <= day <= date.today() + timedelta(days=2):  # allows for time zones
            raise SqgError(f"No work can have been done on {day}. Check --day.")
        channels = channels_to_pull(map(opened.last_channel, Stage), files, url)
        return collect(opened, files_to_pull(opened, files), channels, list(Stage), url, day)


def collect(
    project: Project,
    files: Iterable[Path],
    channels: Iterable[str],
    stages: Collection[Stage],
    url: str | None,
    day: date | None = None,
) -> Pulled:
    """Store the answers in `files`, and those of `stages` on the servers of `channels`."""
    inbox = Inbox[Submission](project)
    inbox.read(files, lambda channel, *file: channel.read_answers(project, *file))
    inbox.fetch(channels, url, lambda channel: channel.fetch_answers(project, stages))
    with project.transaction():
        receipt = record(project, inbox.submissions, day)
        inbox.remember_files()
    flagged = over_edited(project, receipt.answers) if receipt.answers else []
    pulled = Pulled(receipt.new, receipt.changed, dict(receipt.set_aside), flagged)
    if message := inbox.report_unread(pulled.new + pulled.changed):
        error = IncompletePullError(message)
        error.pulled = pulled
        raise error
    return pulled
