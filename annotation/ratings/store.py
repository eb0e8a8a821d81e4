"""A rating study's SQLite file. `schema.sql` describes the tables."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from os import PathLike
from pathlib import Path

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from annotation.core.database import Database, Format
from annotation.project.state.records import Channel
from annotation.ratings.rubrics import Rubric
from sqg_data.records import Split

FORMAT = Format(
    noun="study",
    full_name="a rating study",
    command="sqg-data ratings",
    package="annotation.ratings",
    application_id=int.from_bytes(b"SQGR"),
    version=1,
)

StrPath = str | PathLike[str]


class StudySettings(BaseModel):
    """What is fixed when a rating study is created."""

    model_config = ConfigDict(frozen=True)

    uid: str = Field(description="Tells this study's tasks from any other's, and seeds the order of the systems.")
    rubric: Rubric = Field(description="In full, so that a later release cannot change what was asked.")
    split: Split
    seed: int = Field(ge=0, description="For the sample of passages.")
    verbatim: bool = Field(description="Whether questions are shown with their own capitals and spacing.")


@dataclass(frozen=True, slots=True)
class Rating:
    """A score on its way into the study. One with a `fault` is stored, but never counts."""

    task: int
    aspect: str
    score: int | None
    done_at: datetime
    origin: str
    fault: str | None = None


class Study(Database):
    """An open study. Get one from `open_study`."""

    format = FORMAT

    def __init__(self, path: Path, connection: sqlite3.Connection) -> None:
        super().__init__(path, connection)
        try:
            self.settings = StudySettings.model_validate_json(self.value("SELECT settings FROM study") or "")
        except ValidationError as error:
            raise FORMAT.unreadable_settings(path) from error
        self.rubric = self.settings.rubric

    def last_channel(self) -> Channel:
        via: Channel = self.value("SELECT via FROM channels ORDER BY channel DESC")
        return via

    def finished_tasks(self) -> set[int]:
        """Those that have a score for every aspect."""
        query = "SELECT task FROM ratings WHERE set_aside IS NULL GROUP BY task HAVING count(DISTINCT aspect) = ?"
        return {task for (task,) in self.rows(query, len(self.rubric.aspects))}


@contextmanager
def open_study(path: StrPath) -> Iterator[Study]:
    with FORMAT.open(Path(path)) as connection:
        yield Study(Path(path), connection)


@contextmanager
def new_study(folder: Path, settings: StudySettings) -> Iterator[Study]:
    """Yield an empty study in `folder`, inside a transaction."""
    with FORMAT.create(folder) as connection:
        connection.execute("INSERT INTO study VALUES (?)", [settings.model_dump_json()])
        study = Study(folder, connection)
        with study.transaction():
            yield study


def is_study(path: StrPath) -> bool:
    return FORMAT.file_in(Path(path)).is_file()
