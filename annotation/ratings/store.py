"""A rating study's SQLite file. `schema.sql` describes the tables."""

import sqlite3
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from pydantic import BaseModel, ConfigDict, Field

from annotation.core.database import Database, Format
from annotation.core.deduplication import Dating
from annotation.ratings.rubrics import Rubric
from sqg_data.records import Split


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
    """A score that has come back and is not yet stored. It is an `Arrival`."""

    task: int
    aspect: str
    score: int | None
    done_at: datetime
    origin: str
    fault: str | None = None
    retracts: bool = False
    dating: Dating = Dating.EXACT

    @property
    def item(self) -> tuple[int, str]:
        return self.task, self.aspect

    @property
    def value(self) -> int | None:
        return self.score


class Study(Database):
    """An open rating study."""

    format = Format(
        noun="study",
        full_name="a rating study",
        command="sqg-data ratings",
        package="annotation.ratings",
        application_id=int.from_bytes(b"SQGR"),
        version=2,
    )

    def __init__(self, path: Path, connection: sqlite3.Connection) -> None:
        super().__init__(path, connection)
        self.settings = StudySettings.model_validate_json(self.value("SELECT settings FROM study") or "")
        self.rubric = self.settings.rubric

    def last_channel(self) -> str:
        via: str = self.value("SELECT via FROM channels ORDER BY channel DESC")
        return via

    def finished_tasks(self) -> set[int]:
        """The tasks that have a score for every aspect."""
        query = "SELECT task FROM scores GROUP BY task HAVING count(*) = ?"
        return {task for (task,) in self.rows(query, len(self.rubric.aspects))}
