"""The base of projects and rating studies: a folder with one append-only SQLite file."""

import os
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from importlib.resources import files
from pathlib import Path
from typing import Any, ClassVar, Self

from filelock import BaseFileLock, FileLock
from pydantic import BaseModel, ValidationError

from annotation.core.records import StrPath
from sqg_data.errors import SqgError, require_readable_version
from sqg_data.io.atomic import atomic_folder
from sqg_data.io.outputs import check_output_folder

_SECONDS_TO_WAIT_FOR_OTHERS = 600


@dataclass(frozen=True)
class Format:
    """A kind of database: a project's or a study's.

    `noun` names both the file and its table of settings. In `package`, `schema.sql` defines the tables, and
    `migrations/N.sql` leads from the version before N to N. `command` is the command group that errors point to.
    """

    noun: str
    full_name: str
    command: str
    package: str
    application_id: int
    version: int


class Database:
    """An open database, from `open` or `create`. Every format has the tables of people, servers and pulls."""

    format: ClassVar[Format]

    def __init__(self, path: Path, connection: sqlite3.Connection) -> None:
        self.path = path
        self._connection = connection

    @classmethod
    @contextmanager
    def open(cls, path: StrPath) -> Iterator[Self]:
        folder, file, kind = Path(path), cls._file_in(path), cls.format
        if not file.is_file():
            problem = f"is not a folder with a {file.name}" if folder.exists() else "does not exist"
            raise SqgError(f"{folder} {problem}. Name a {kind.noun}'s folder, or make one: {kind.command} create")
        with _connect(file) as connection:
            if connection.execute("PRAGMA application_id").fetchone()[0] != kind.application_id:
                raise SqgError(f"{file} is not {kind.full_name}. Check the path, or restore the file from a copy.")
            version = connection.execute("PRAGMA user_version").fetchone()[0]
            require_readable_version(file, kind.noun, version, kind.version)
            try:
                database = cls(folder, connection if version == kind.version else _migrated(connection, file, kind))
            except (IndexError, ValidationError) as error:
                raise SqgError(f"{file} is damaged (its settings cannot be read). Restore it from a copy.") from error
            yield database

    @classmethod
    @contextmanager
    def create(cls, folder: Path, *settings: BaseModel) -> Iterator[Self]:
        """Yield a new database inside a transaction. It appears at `folder` only if the block succeeds."""
        kind = cls.format
        cls.require_empty(folder)
        with atomic_folder(folder, owned=None) as draft, _connect(cls._file_in(draft)) as connection:
            schema = files(kind.package).joinpath("schema.sql").read_text(encoding="utf-8")
            header = f"PRAGMA application_id = {kind.application_id}; PRAGMA user_version = {kind.version};"
            connection.executescript(f"BEGIN; {header}\n{schema}\nCOMMIT;")
            row = [each.model_dump_json() for each in settings]
            connection.execute(f"INSERT INTO {kind.noun} VALUES ({', '.join('?' * len(row))})", row)
            database = cls(draft, connection)
            with database.transaction():
                yield database

    @classmethod
    def exists_at(cls, path: StrPath) -> bool:
        return cls._file_in(path).is_file()

    @classmethod
    def require_empty(cls, folder: Path) -> None:
        check_output_folder(folder)
        if folder.is_dir() and any(folder.iterdir()):
            raise SqgError(f"{folder} is not empty, so it is left alone. Name a new folder for the {cls.format.noun}.")

    @classmethod
    def _file_in(cls, folder: StrPath) -> Path:
        return Path(folder, f"{cls.format.noun}.sqlite")

    def sending_lock(self) -> BaseFileLock:
        """Keeps two commands from sending the same tasks, since a transaction cannot cover files and servers."""
        return FileLock(self.path / ".push.lock")

    @contextmanager
    def transaction(self, *, writes: bool = True) -> Iterator[None]:
        """An atomic transaction on a consistent view. A writer takes the lock at once, so its reads stay valid."""
        if self._connection.in_transaction:
            yield
            return
        self._connection.execute("BEGIN IMMEDIATE" if writes else "BEGIN")
        with self._connection:
            yield

    def rows(self, query: str, *parameters: object) -> list[Any]:
        return self._connection.execute(query, parameters).fetchall()

    def value(self, query: str, *parameters: object) -> Any:
        """The first cell of the result, or None if there is no row."""
        row = self._connection.execute(query, parameters).fetchone()
        return None if row is None else row[0]

    def add(self, table: str, **row: object) -> int:
        """Append a row, and return its number."""
        cursor = self._connection.execute(_insertion(table, list(row)), list(row.values()))
        return cursor.lastrowid or 0

    def add_all(self, table: str, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
        self._connection.executemany(_insertion(table, columns), rows)

    def names(self) -> dict[int, str]:
        """Every annotator, auditor, adjudicator or rater, by number."""
        return dict(self.rows("SELECT person, name FROM people ORDER BY person"))

    def last_pull(self) -> str | None:
        """The time of the latest pull that reached all its files and servers."""
        at: str | None = self.value("SELECT max(at) FROM pulls WHERE complete")
        return at


def timestamp(moment: datetime | None = None) -> str:
    """`moment`, or now, in the stored format: ISO 8601 in UTC, which sorts as text."""
    return (moment or datetime.now(UTC)).astimezone(UTC).isoformat(timespec="microseconds")


def last_pull_line(at: str | None) -> str:
    return f"Last pull: {datetime.fromisoformat(at):%Y-%m-%d %H:%M} UTC." if at else "Last pull: none on record."


def _migrated(connection: sqlite3.Connection, file: Path, kind: Format) -> sqlite3.Connection:
    """Bring a database to the current format, in one transaction. One that is write-protected is read from a copy."""
    is_protected = not (os.access(file, os.W_OK) and os.access(file.parent, os.W_OK))
    if is_protected:
        original, connection = connection, sqlite3.connect(":memory:", isolation_level=None)
        original.backup(connection)
    connection.execute("BEGIN IMMEDIATE")
    with connection:
        # Read again under the lock, since another command may have been quicker.
        for version in range(max(connection.execute("PRAGMA user_version").fetchone()[0], 1) + 1, kind.version + 1):
            script = files(kind.package).joinpath(f"migrations/{version}.sql").read_text(encoding="utf-8")
            for statement in script.split(";\n"):  # `executescript` would commit first
                connection.execute(statement)
        connection.execute(f"PRAGMA user_version = {kind.version}")
    connection.execute(f"PRAGMA query_only = {is_protected}")
    return connection


@contextmanager
def _connect(file: Path) -> Iterator[sqlite3.Connection]:
    # The default rollback journal keeps the project in one file between commands, and works on shared drives.
    try:
        with closing(sqlite3.connect(file, timeout=_SECONDS_TO_WAIT_FOR_OTHERS, isolation_level=None)) as connection:
            yield connection
    except (sqlite3.IntegrityError, sqlite3.ProgrammingError):
        raise  # a bug in this package, which the user cannot fix
    except sqlite3.OperationalError as error:
        raise SqgError(
            f"{file}: {error}. Check the disk's space, the file's permissions and other running commands; then retry."
        ) from error
    except sqlite3.DatabaseError as error:
        raise SqgError(f"{file} is damaged ({error}). Restore it from a copy.") from error


def _insertion(table: str, columns: Sequence[str]) -> str:
    return f"INSERT INTO {table} ({', '.join(columns)}) VALUES ({', '.join('?' * len(columns))})"
