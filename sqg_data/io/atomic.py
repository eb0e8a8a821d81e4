"""Writing files and folders so that a reader, or a crash, meets the old version or the new one, never a part."""

import ctypes
import errno
import os
import shutil
import sys
import uuid
import zlib
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from sqg_data.errors import SqgError

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_AT_FDCWD, _RENAME_EXCHANGE = -100, 2  # from Linux's headers


@contextmanager
def atomic_file(path: Path) -> Iterator[Path]:
    """Yield a draft path, which takes the place of `path` if the block ends well."""
    if path.is_dir():
        raise SqgError(f"{path} is a folder. Name a file to write.")
    if path.exists() and not path.is_file():
        raise SqgError(f"{path} is a device or a pipe, which cannot be replaced. Name a file to write.")
    with _draft_of(path) as draft:
        yield draft
        _flush(draft)
        draft.replace(path.resolve())


@contextmanager
def atomic_folder(path: Path, owned: Collection[str]) -> Iterator[Path]:
    """Yield a draft folder, which takes the place of `path` if the block ends well.

    The old folder's entries named in `owned` go with it. Any others are the user's, and move to the new folder.
    """
    if path.exists() and not path.is_dir():
        raise SqgError(f"{path} is a file. Name a folder to write.")
    if Path.cwd().is_relative_to(path.resolve()):
        raise SqgError(f"{path} holds the current directory, so it cannot be replaced. Name another folder.")
    with _draft_of(path) as draft:
        draft.mkdir()
        yield draft
        for file in draft.rglob("*"):
            if file.is_file():
                _flush(file)
        _swap(draft, path.resolve(), owned)


def write_text(path: Path, text: str) -> None:
    with atomic_file(path) as draft:
        draft.write_text(text, encoding="utf-8")


def lack_of_room(error: BaseException | None) -> str | None:
    """The system's words for a full disk or quota, if that is what `error` reports.

    Native libraries raise types of their own, which only quote those words, or in lxml's case the code's name.
    """
    for code in _NO_ROOM:
        if os.strerror(code) in str(error) or str(error) == f"IO_{errno.errorcode[code]}":
            return os.strerror(code)
    return None


@contextmanager
def _draft_of(path: Path) -> Iterator[Path]:
    """A free name, with the suffix that some writers go by. Errors speak of `path`, which is what the user knows."""
    draft = None
    try:
        with _workspace(path.resolve()) as workspace:
            draft = workspace / f".draft{path.suffix}"
            yield draft
    except Exception as error:
        if reason := lack_of_room(error):
            raise SqgError(f"{path} could not be written: {reason}. Free some space, or write elsewhere.") from error
        if isinstance(error, SqgError) and draft and str(draft) in str(error):
            raise SqgError(str(error).replace(str(draft), str(path))) from error
        raise


@contextmanager
def _workspace(path: Path) -> Iterator[Path]:
    """A hidden folder beside `path`. Those that killed writers left there go first, since they can fill a disk."""
    path.parent.mkdir(parents=True, exist_ok=True)
    prefix = f".draft-{zlib.crc32(os.fsencode(path.name)):08x}-"
    for other in path.parent.glob(f"{prefix}*"):
        # An empty one may be new, and about to be locked.
        with suppress(OSError):
            if any(other.iterdir()):
                with _locked(other) as is_abandoned:
                    if is_abandoned:
                        shutil.rmtree(other)
    workspace = path.with_name(f"{prefix}{uuid.uuid4().hex[:8]}")
    workspace.mkdir()
    try:
        with _locked(workspace):
            yield workspace
    finally:
        shutil.rmtree(workspace, ignore_errors=True)


@contextmanager
def _locked(folder: Path) -> Iterator[bool]:
    """Whether the lock was free, and is now held until the block or the process ends. Some systems have no locks."""
    if sys.platform == "win32":
        yield False
        return
    import fcntl

    handle, is_held = os.open(folder, os.O_RDONLY | os.O_DIRECTORY), False
    try:
        with suppress(OSError):
            fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
            is_held = True
        yield is_held
    finally:
        os.close(handle)


def _swap(draft: Path, path: Path, owned: Collection[str]) -> None:
    if not path.exists():
        draft.rename(path)
        return
    # Outside the workspace: if the process dies now, this may hold the user's files, and must never be cleared away.
    previous = path.with_name(f".previous-{uuid.uuid4().hex[:8]}-{path.name[:50]}")
    draft.rename(previous)
    if not _exchange(previous, path):
        previous.rename(draft)
        try:
            path.rename(previous)
            draft.rename(path)
        finally:
            if not path.exists():
                previous.rename(path)
    for entry in list(previous.iterdir()):
        if entry.name not in owned and not (path / entry.name).exists():
            entry.rename(path / entry.name)
    previous.rename(draft)


def _exchange(one: Path, other: Path) -> bool:
    """Let two folders trade names in one step, if the system and the file system can."""
    rename = getattr(ctypes.CDLL(None), "renameat2", None) if sys.platform == "linux" else None
    if rename is None:
        return False
    return bool(rename(_AT_FDCWD, os.fsencode(one), _AT_FDCWD, os.fsencode(other), _RENAME_EXCHANGE) == 0)


def _flush(file: Path) -> None:
    with file.open("rb+") as stream:
        os.fsync(stream.fileno())
