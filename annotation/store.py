"""A project's SQLite file: opening it, transactions, and look-ups. `schema.sql` describes the tables."""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from importlib.resources import files
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from pydantic import ValidationError

from annotation.records import NONE, Answer, Settings, Verdict
from sqg_data.dataset.manifest import Manifest
from sqg_data.errors import SqgError, require_readable_version
from sqg_data.records import Decision, Passage, Span, Split

DATABASE_FILE = "project.sqlite"
FORMAT_VERSION = 1
APPLICATION_ID = int.from_bytes(b"SQGP")
DECISION_COLUMNS = (
    *("turn_id", "original_question", "original_answer", "evidence_start", "evidence_end", "keep", "reason"),
    *("start", "end", "question", "needs_rewrite", "confidence", "decided_by"),
)
ANSWER_COLUMNS = ", ".join(Answer._fields)

_SECONDS_TO_WAIT_FOR_OTHERS = 600

ProjectPath = str | PathLike[str]


class Dialogue(NamedTuple):
    """A passage as the project copied it. Its turns are numbered from `first_turn`, and `decisions` are the rules'."""

    passage: Passage
    split: Split
    first_turn: int
    decisions: tuple[Decision, ...]


class Project:
    """An open project. Get one from `open_project`."""

    def __init__(self, path: Path, connection: sqlite3.Connection) -> None:
        self.path = path
        self._connection = connection
        self._frames: dict[str, pd.DataFrame] = {}
        settings, manifest = self.rows("SELECT settings, manifest FROM project")[0]
        self.settings = Settings.model_validate_json(settings)
        self.manifest = Manifest.model_validate_json(manifest)

    @contextmanager
    def transaction(self, *, writes: bool = True) -> Iterator[None]:
        """All or nothing, on an unchanging view. A writer locks at once, so what it reads holds until it commits."""
        if self._connection.in_transaction:
            yield
            return
        self._connection.execute("BEGIN IMMEDIATE" if writes else "BEGIN")
        try:
            with self._connection:
                yield
        except BaseException:
            self._frames.clear()  # they may hold rows that were rolled back
            raise

    def rows(self, query: str, *parameters: object) -> list[Any]:
        return self._connection.execute(query, parameters).fetchall()

    def value(self, query: str, *parameters: object) -> Any:
        """The first cell of the result, or None if there is no row."""
        row = self._connection.execute(query, parameters).fetchone()
        return None if row is None else row[0]

    def frame(self, query: str, *parameters: object, text_columns: Sequence[str] = ()) -> pd.DataFrame:
        """A result of integers and one-line texts, never null, in the order of its first column.

        SQLite joins each column into one string, which takes half the time of making an object of every cell.
        """
        names = [name for name, *_ in self._connection.execute(f"{query} LIMIT 0", parameters).description]
        joins = [
            f"group_concat({name} || char(10), '')" if name in text_columns else f"group_concat({name})"
            for name in names
        ]
        joined = self.rows(f"SELECT {', '.join(joins)} FROM ({query})", *parameters)[0]
        columns = {
            name: pd.Series((cells or "").splitlines(), dtype=object)
            if name in text_columns
            else np.fromstring(cells or "", np.int64, sep=",")
            for name, cells in zip(names, joined, strict=True)
        }
        return pd.DataFrame(columns, copy=False).sort_values(names[0], kind="stable", ignore_index=True)

    def growing_frame(self, query: str, text_columns: Sequence[str] = ()) -> pd.DataFrame:
        """As `frame`, but each row is read only once, since rows are only ever added.

        The first column must be the table's rising key, and the query must select the keys above `?`.
        """
        known = self._frames.get(query)
        last_key = NONE if known is None or known.empty else int(known.iloc[:, 0].max())
        added = self.frame(query, last_key, text_columns=text_columns)
        if known is None or len(added):
            self._frames[query] = pd.concat([known, added], ignore_index=True)
        return self._frames[query]

    def add(self, table: str, **row: object) -> int:
        """Append a row, and return its number."""
        cursor = self._connection.execute(_insertion(table, list(row)), list(row.values()))
        return cursor.lastrowid or 0

    def add_all(self, table: str, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
        self._connection.executemany(_insertion(table, columns), rows)

    def names(self) -> dict[int, str]:
        """Everybody who has had a part in the project, by number."""
        return dict(self.rows("SELECT person, name FROM people ORDER BY person"))

    def members(self) -> dict[int, bool]:
        """Everybody who has been an annotator, and whether they still are."""
        history = self.rows("SELECT person, active FROM memberships ORDER BY membership")
        return {person: bool(active) for person, active in history}

    def dialogue(self, number: int) -> Dialogue:
        query = "SELECT id, split, source, text, sentences FROM passages WHERE passage = ?"
        passage_id, split, source, text, sentences = self.rows(query, number)[0]
        passage = Passage(passage_id, source, text, tuple(Span(*pair) for pair in json.loads(sentences)), ())
        rows = self.rows(f"SELECT turn, {', '.join(DECISION_COLUMNS)} FROM turns WHERE passage = ? ORDER BY 1", number)
        decisions = tuple(_decision(passage_id, split, row[1:]) for row in rows)
        return Dialogue(passage, split, rows[0][0] if rows else 0, decisions)

    def answer(self, number: int) -> Answer:
        return answer_from(self.rows(f"SELECT {ANSWER_COLUMNS} FROM answers WHERE answer = ?", number)[0])


@contextmanager
def open_project(path: ProjectPath) -> Iterator[Project]:
    folder = Path(path)
    file = folder / DATABASE_FILE
    if not file.is_file():
        problem = f"is not a folder with a {DATABASE_FILE}" if folder.exists() else "does not exist"
        raise SqgError(f"{folder} {problem}. Name a project's folder, or make one: sqg-data project create")
    with _connect(file) as connection:
        if connection.execute("PRAGMA application_id").fetchone()[0] != APPLICATION_ID:
            raise SqgError(f"{file} is not an annotation project. Check the path, or restore the file from a copy.")
        version = connection.execute("PRAGMA user_version").fetchone()[0]
        require_readable_version(file, "project", version, FORMAT_VERSION)
        try:
            project = Project(folder, connection)
        except (IndexError, ValidationError) as error:
            raise SqgError(f"{file} is damaged (its settings cannot be read). Restore it from a copy.") from error
        yield project


@contextmanager
def new_project(folder: Path, settings: Settings, manifest: Manifest) -> Iterator[Project]:
    """Yield an empty project in `folder`, inside a transaction."""
    with _connect(folder / DATABASE_FILE) as connection:
        schema = files("annotation").joinpath("schema.sql").read_text(encoding="utf-8")
        marks = f"PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {FORMAT_VERSION};"
        connection.executescript(f"BEGIN; {marks}\n{schema}\nCOMMIT;")
        connection.execute(
            "INSERT INTO project VALUES (?, ?)", [settings.model_dump_json(), manifest.model_dump_json()]
        )
        project = Project(folder, connection)
        with project.transaction():
            yield project


def is_project(path: ProjectPath) -> bool:
    return (Path(path) / DATABASE_FILE).is_file()


def answer_from(row: Sequence[Any]) -> Answer:
    keep, start, end, question, verdict, feedback = row
    keep, verdict = None if keep is None else bool(keep), None if verdict is None else Verdict(verdict)
    return Answer(keep, start, end, question, verdict, feedback)


def timestamp(moment: datetime | None = None) -> str:
    """`moment`, or now, as it is stored. Such texts sort by time."""
    return (moment or datetime.now(UTC)).astimezone(UTC).isoformat(timespec="microseconds")


@contextmanager
def _connect(file: Path) -> Iterator[sqlite3.Connection]:
    # The default rollback journal keeps the project in one file between commands, and works on shared drives.
    try:
        with closing(sqlite3.connect(file, timeout=_SECONDS_TO_WAIT_FOR_OTHERS, isolation_level=None)) as connection:
            yield connection
    except (sqlite3.IntegrityError, sqlite3.ProgrammingError):
        raise  # a fault of ours, which no advice would mend
    except sqlite3.OperationalError as error:
        raise SqgError(
            f"{file}: {error}. Check the disk's space, the file's permissions and other running commands; then retry."
        ) from error
    except sqlite3.DatabaseError as error:
        raise SqgError(f"{file} is damaged ({error}). Restore it from a copy.") from error


def _insertion(table: str, columns: Sequence[str]) -> str:
    return f"INSERT INTO {table} ({', '.join(columns)}) VALUES ({', '.join('?' * len(columns))})"


def _decision(passage_id: str, split: Split, row: Sequence[Any]) -> Decision:
    cells = dict(zip(DECISION_COLUMNS, row, strict=True))
    cells["keep"], cells["needs_rewrite"] = bool(cells["keep"]), bool(cells["needs_rewrite"])
    return Decision(passage_id=passage_id, split=split, **cells)
