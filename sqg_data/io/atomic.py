"""Atomic writes: even after a crash, a file or folder is the old version or the new one, never a partial one.

The new version has the permissions, group and, where the system allows it, the owner of the old.
"""

import ctypes
import errno
import os
import shutil
import stat
import sys
import uuid
import zlib
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from sqg_data.errors import SqgError, disk_full_reason

_CANNOT_LOCK = (OSError, NotImplementedError)  # another writer holds the lock, or the file system has no locks
_PRIVATE = 0o700 if os.name == "posix" else 0o777  # on Windows, a draft would keep the privacy of its workspace
_AT_FDCWD, _RENAME_EXCHANGE = -100, 2  # from Linux's headers


@contextmanager
def atomic_file(path: Path) -> Iterator[Path]:
    """Yield a draft path, which replaces `path` unless the block raises."""
    require_file_path(path)
    with _draft_of(path) as draft:
        yield draft
        _fsync(draft)
        _copy_access(path, draft)
        draft.replace(real_path(path))


@contextmanager
def atomic_folder(path: Path, owned: Collection[str] | None) -> Iterator[Path]:
    """Yield a draft folder, which replaces `path` unless the block raises.

    The old folder's entries named in `owned` are deleted. Any others are the user's, and move to the new folder.
    With None, nothing is replaced: of two writers that start on one new or empty folder, the slower fails.
    """
    require_folder_path(path)
    if path.exists() and not os.access(path, os.W_OK):
        raise SqgError(f"{path} is write-protected, so it is left alone. Change its permissions, or name another.")
    if Path.cwd().is_relative_to(real_path(path)):
        raise SqgError(f"{path} holds the current directory, so it cannot be replaced. Name another folder.")
    with _draft_of(path) as draft:
        draft.mkdir()
        _copy_access(path, draft)  # now, so that new files inherit a shared folder's group
        yield draft
        for entry in list(draft.rglob("*")):
            if entry.is_file():
                _fsync(entry)
            _copy_access(path / entry.relative_to(draft), entry)
        if owned is None:
            _claim(draft, path)
        else:
            _swap(draft, real_path(path), owned)


def write_text(path: Path, text: str) -> None:
    with atomic_file(path) as draft:
        draft.write_text(text, encoding="utf-8")


@contextmanager
def sole_writer(path: Path, writer: str) -> Iterator[None]:
    """Refuse to start while another `writer` is at work on `path`. The system frees the lock of one that is killed."""
    target = real_path(path)
    lock = target.parent / f".writing-{_tag(target)}.lock"  # not inside it, since the writer may replace it
    with ExitStack() as stack:
        try:
            stack.enter_context(FileLock(lock, blocking=False))
        except Timeout as error:
            raise SqgError(f"Another {writer} is writing {path}. Wait for it, or name another output.") from error
        except _CANNOT_LOCK:
            pass
        try:
            yield
        finally:
            with suppress(OSError):
                lock.unlink()


def require_file_path(path: Path) -> None:
    if path.is_dir():
        raise SqgError(f"{path} is a folder. Name a file to write.")
    if path.exists() and not path.is_file():
        raise SqgError(f"{path} is a device or a pipe, which cannot be replaced. Name a file to write.")


def require_folder_path(path: Path) -> None:
    if path.exists() and not path.is_dir():
        raise SqgError(f"{path} is a file. Name a folder to write.")


def real_path(path: Path) -> Path:
    """`path` with its links followed. `Path.resolve` treats a loop of links differently in each version of Python."""
    try:
        path.stat()
    except OSError as error:
        if error.errno == errno.ELOOP:
            raise SqgError(f"{path} leads through a loop of symbolic links. Mend them, or name another path.") from None
    return Path(os.path.realpath(path))


@contextmanager
def _draft_of(path: Path) -> Iterator[Path]:
    """A temporary path with the same suffix, since some writers infer the format from it. Errors name `path`."""
    draft = None
    try:
        with _workspace(real_path(path)) as workspace:
            draft = workspace / f".draft{path.suffix}"
            yield draft
    except Exception as error:
        if reason := disk_full_reason(error):
            raise SqgError(f"{path} could not be written: {reason}. Free some space, or write elsewhere.") from error
        if isinstance(error, SqgError) and draft and str(draft) in str(error):
            raise SqgError(str(error).replace(str(draft), str(path))) from error
        raise


@contextmanager
def _workspace(path: Path) -> Iterator[Path]:
    """A hidden folder beside `path`, locked while in use. Those of killed writers are deleted: they can fill a disk."""
    path.parent.mkdir(parents=True, exist_ok=True)
    prefix = f".draft-{_tag(path)}-"
    for draft in list(path.parent.glob(f"{prefix}*/.draft*")):  # a folder with no draft may be about to be locked
        with suppress(*_CANNOT_LOCK), FileLock(draft.with_name("lock"), blocking=False):
            shutil.rmtree(draft.parent)
    workspace = path.with_name(f"{prefix}{uuid.uuid4().hex[:8]}")
    workspace.mkdir(_PRIVATE)
    with ExitStack() as stack:
        stack.callback(shutil.rmtree, workspace, ignore_errors=True)
        with suppress(*_CANNOT_LOCK):
            stack.enter_context(FileLock(workspace / "lock", blocking=False))
        yield workspace


def _tag(path: Path) -> str:
    """Stands for the name, which may be too long to extend."""
    return f"{zlib.crc32(os.fsencode(path.name)):08x}"


def _copy_access(old: Path, new: Path) -> None:
    if not old.exists() or old.is_dir() != new.is_dir():
        return
    was = old.stat()
    if sys.platform != "win32":
        for owner, group in ((-1, was.st_gid), (was.st_uid, -1)):  # only root can give a file away
            with suppress(OSError):
                os.chown(new, owner, group)
    with suppress(OSError):  # some file systems have no permissions
        shutil.copystat(old, new)  # the mode and any access control list, but the times too
        os.utime(new)
        if new.stat().st_gid != was.st_gid:  # the rights of one group must not pass to another
            new.chmod(stat.S_IMODE(was.st_mode) & ~stat.S_IRWXG)


def _claim(draft: Path, path: Path) -> None:
    """The system itself refuses to remove, or rename over, a folder that is not empty, so there is no race."""
    target = real_path(path)
    try:
        with suppress(FileNotFoundError):
            target.rmdir()
        draft.rename(target)
    except OSError as error:
        if error.errno not in (errno.ENOTEMPTY, errno.EEXIST):
            raise
        raise SqgError(f"{path} was filled by another command meanwhile, so it is left alone.") from error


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
    """Swap two folders atomically, if the system can.

    `os.replace` refuses a folder that is not empty, and a kill between two renames would leave nothing at the path.
    """
    rename = getattr(ctypes.CDLL(None), "renameat2", None) if sys.platform == "linux" else None
    if rename is None:
        return False
    return bool(rename(_AT_FDCWD, os.fsencode(one), _AT_FDCWD, os.fsencode(other), _RENAME_EXCHANGE) == 0)


def _fsync(file: Path) -> None:
    with file.open("rb+") as stream:
        os.fsync(stream.fileno())
