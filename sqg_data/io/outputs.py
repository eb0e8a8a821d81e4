"""Where a command may write. Every path that a user names for an output is checked here, so that none destroys work.

A dataset, project, study or run writes its own files through `atomic` directly.
"""

import hashlib
import os
import re
import shutil
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from sqg_data.errors import SqgError
from sqg_data.io.atomic import atomic_file, real_path, require_file_path, require_folder_path
from sqg_data.records import SPLITS


@dataclass(frozen=True)
class StoredFolder:
    """A kind of folder that the toolkit keeps. It is known by its `marks`, all of which match a file in it."""

    noun: str
    marks: tuple[str, ...]
    entries: tuple[str, ...]


def _database_folder(noun: str) -> StoredFolder:
    file = f"{noun}.sqlite"
    return StoredFolder(noun, (file,), (file, f"{file}-journal", ".push.lock", "sheets", "label-studio"))


DATASET = StoredFolder(
    "dataset",
    marks=("manifest.json", "decisions.parquet"),
    entries=("manifest.json", "README.md", *(f"{table}.parquet" for table in (*SPLITS, "decisions", "raw-votes"))),
)
RUN = StoredFolder(
    "run",
    marks=("run.json", "*.safetensors"),
    entries=("run.json", "best.safetensors", "last.safetensors", "scores.jsonl", "assets", "tensorboard", "export"),
)
STORED_FOLDERS = (DATASET, _database_folder("project"), _database_folder("study"), RUN)

# What no command writes as an output file, by its first bytes. A sheet of tasks may lie anywhere, under any name.
_NEVER_REPLACED = {
    "a workbook or an archive": re.compile(rb"PK\x03\x04|\xd0\xcf\x11\xe0"),
    "a database": re.compile(rb"SQLite format 3"),
    "a Parquet table": re.compile(rb"PAR1"),
    "a sheet of tasks": re.compile(rb'(?is)(?![{<])(?:\W*|.*[\r\n,;\t][ "]*)task[ "]*[,;\t]'),
}
_BYTES_INSPECTED = 4096
_STANDARD_OUTPUT = 1


class Fingerprint(Protocol):
    """A file that is known by its content, as a manifest's inputs are."""

    @property
    def size(self) -> int: ...

    @property
    def sha256(self) -> str: ...


def check_output_file(path: Path, *, inputs: Iterable[Path] = (), sources: Iterable[Fingerprint] = ()) -> None:
    """Refuse a path where a file would destroy something. Call it before slow work.

    `inputs` are the files that the command reads, and `sources` are those that its dataset was built from.
    """
    if _descriptor(path) is not None:
        return
    _require_unowned(path)
    require_file_path(path)
    if not path.exists():
        return
    if real_path(path) in map(real_path, inputs):
        raise _left_alone(path, "is an input of this command")
    if any(_has_fingerprint(path, source) for source in sources):
        raise _left_alone(path, "is a file that the dataset was built from")
    with path.open("rb") as file:
        head = file.read(_BYTES_INSPECTED).replace(b"\0", b"")  # UTF-16 then reads as ASCII
    for kind, pattern in _NEVER_REPLACED.items():
        if pattern.match(head):
            raise _left_alone(path, f"is {kind}")


def check_output_folder(path: Path, *, inputs: Iterable[Path] = ()) -> None:
    """Refuse a path where a folder would destroy something. Its writer decides what the folder may already hold."""
    if _descriptor(path) is not None:
        raise SqgError(f"A folder cannot be written to a stream ({path}). Name a folder to write.")
    _require_unowned(path)
    require_folder_path(path)
    for each in inputs:
        if real_path(path) in (real_path(each), *(real_path(folder) for _, folder in _owners(each))):
            raise _left_alone(path, f"holds an input of this command ({each})")


@contextmanager
def output_file(path: Path) -> Iterator[Path]:
    """Yield a draft path, whose content goes to `path` unless the block raises. `-` is standard output."""
    check_output_file(path)
    with atomic_file(path) if (descriptor := _descriptor(path)) is None else _sent_to(descriptor) as draft:
        yield draft


def write_output(path: Path, text: str) -> None:
    with output_file(path) as draft:
        draft.write_text(text, encoding="utf-8", errors="backslashreplace")  # a name on disk need not be Unicode


def is_standard_output(path: Path) -> bool:
    return _descriptor(path) == _STANDARD_OUTPUT


def _require_unowned(path: Path) -> None:
    for kind, folder in _owners(path):
        raise _left_alone(path, f"is part of the {kind.noun} {folder}")


def _owners(path: Path) -> Iterator[tuple[StoredFolder, Path]]:
    """The stored folders that have `path` among their own entries, or inside one, by its name or through a link."""
    for route in (Path(os.path.normpath(path.absolute())), real_path(path)):
        for entry in (route, *route.parents):
            for kind in STORED_FOLDERS:
                is_entry = entry.name.casefold() in map(str.casefold, kind.entries)  # some file systems ignore case
                if is_entry and all(any(entry.parent.glob(mark)) for mark in kind.marks):
                    yield kind, entry.parent


def _has_fingerprint(path: Path, fingerprint: Fingerprint) -> bool:
    if path.stat().st_size != fingerprint.size:
        return False
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest() == fingerprint.sha256


def _left_alone(path: Path, reason: str) -> SqgError:
    return SqgError(f"{path} {reason}, so it is left alone. Name another output.")


def _descriptor(path: Path) -> int | None:
    """The open file that `path` stands for, as `/dev/stdout` does. Replacing it would wipe what `>>` appends to."""
    if str(path) == "-":
        return _STANDARD_OUTPUT
    if path.name.isdecimal() and real_path(path.parent) == real_path(Path("/dev/fd")):
        return int(path.name)
    real_path(path)  # refuses a loop of links
    return _descriptor(path.absolute().parent / path.readlink()) if path.is_symlink() else None


@contextmanager
def _sent_to(descriptor: int) -> Iterator[Path]:
    """Yield a temporary path, and then send its content, so that a failure sends nothing."""
    with tempfile.TemporaryDirectory() as folder:
        draft = Path(folder, "output")
        yield draft
        sys.stdout.flush()
        with draft.open("rb") as content:
            if descriptor == _STANDARD_OUTPUT and hasattr(sys.stdout, "buffer"):  # a caller may have redirected it
                shutil.copyfileobj(content, sys.stdout.buffer)
                sys.stdout.flush()
            else:
                with open(descriptor, "wb", closefd=False) as stream:
                    shutil.copyfileobj(content, stream)
