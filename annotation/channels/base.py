"""The interface of a channel."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path
from typing import ClassVar, NamedTuple

from annotation.core.database import Database
from annotation.core.records import Handout
from annotation.project.state.records import Stage, Submission, Task
from annotation.project.state.store import Project
from annotation.ratings.store import Rating, Study


class RowProblem(NamedTuple):
    """A row of a returned file that could not be read."""

    place: str
    reason: str


class Channel(ABC):
    """Carries a project's tasks and a study's questions to people, and their work back.

    Sending must be safe to repeat. Work comes back from a server (`fetch_*`), or in files (`recognises` and `read_*`);
    it may come any number of times, since recording drops repeats. The `Cards` of `project.tasks` and of `ratings` say
    what to show for each task, and `project.tasks.parsing` turns what a person entered into an answer.
    """

    has_server: ClassVar[bool] = False

    def __init__(self, database: Database, url: str | None = None) -> None:  # noqa: B027
        """A channel with a server connects here, so that a failure comes before any task is issued."""

    @abstractmethod
    def send_tasks(self, project: Project, stage: Stage, person: int, tasks: Sequence[Task]) -> list[Handout]:
        """Make `tasks` the person's open tasks of this stage. Some may have been sent before."""

    @abstractmethod
    def send_ratings(self, study: Study) -> list[Handout]:
        """Give each rater the questions that they have not rated."""

    def fetch_answers(self, project: Project, stages: Collection[Stage]) -> Iterable[Submission]:
        return ()

    def fetch_ratings(self, study: Study) -> Iterable[Rating]:
        return ()

    def remember_fetched(self) -> None:  # noqa: B027
        """Called in the transaction that stores what was fetched, so that the next fetch can start after it."""

    @staticmethod
    def recognises(path: Path) -> bool:
        """Whether a returned file is in this channel's format. A file that no channel recognises is read as a sheet."""
        return False

    @staticmethod
    def read_answers(project: Project, path: Path, problems: list[RowProblem]) -> Iterable[Submission]:
        """The answers in a returned file. A row that cannot be read is added to `problems`."""
        raise NotImplementedError

    @staticmethod
    def read_ratings(study: Study, path: Path, problems: list[RowProblem]) -> Iterable[Rating]:
        """The scores in a returned file. A row that cannot be read is added to `problems`."""
        raise NotImplementedError
