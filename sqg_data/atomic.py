"""Writing files and folders so that a reader, or a crash, meets the old version or the new one, never a part."""

import os
import shutil
import uuid
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from sqg_data.errors import SqgError


@contextmanager
def atomic_file(path: Path) -> Iterator[Path]:
    """Yield a draft path, which takes the place of `path` if the block ends well."""
    if path.is_dir():
        raise SqgError(f"{path} is a folder. Name a file to write.")
    if path.exists() and not path.is_file():
        raise SqgError(f"{path} is a device or a pipe, which cannot be replaced. Name a file to write.")
    path = path.resolve()
    draft = _sibling(path, "draft")
    try:
        yield draft
        _flush(draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def atomic_folder(path: Path, owned: Collection[str]) -> Iterator[Path]:
    """Yield a draft folder, which takes the place of `path` if the block ends well.

    The old folder's entries named in `owned` go with it. Any others are the user's, and move to the new folder.
    """
    if path.exists() and not path.is_dir():
        raise SqgError(f"{path} is a file. Name a folder to write.")
    if Path.cwd().is_relative_to(path.resolve()):
        raise SqgError(f"{path} holds the current directory, so it cannot be replaced. Name another folder.")
    path = path.resolve()
    draft = _sibling(path, "draft")
    draft.mkdir()
    try:
        yield draft
        for file in draft.rglob("*"):
            if file.is_file():
                _flush(file)
        _swap(draft, path, owned)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def write_text(path: Path, text: str) -> None:
    with atomic_file(path) as draft:
        draft.write_text(text, encoding="utf-8")


def _swap(draft: Path, path: Path, owned: Collection[str]) -> None:
    if not path.exists():
        draft.rename(path)
        return
    previous = _sibling(path, "previous")
    try:
        path.rename(previous)
        draft.rename(path)
    finally:
        if not path.exists():
            previous.rename(path)
    for entry in list(previous.iterdir()):
        if entry.name not in owned and not (path / entry.name).exists():
            entry.rename(path / entry.name)
    shutil.rmtree(previous)


def _sibling(path: Path, role: str) -> Path:
    """A fresh hidden name on the same file system as `path`, with its suffix, which some writers go by."""
    path.parent.mkdir(parents=True, exist_ok=True)
    return path.with_name(f".{role}-{uuid.uuid4().hex[:8]}-{path.name}")


def _flush(file: Path) -> None:
    with file.open("rb+") as stream:
        os.fsync(stream.fileno())
