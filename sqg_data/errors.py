"""The toolkit's exception type, and helpers for its messages."""

import difflib
import errno
import os
from collections.abc import Iterable
from pathlib import Path


class SqgError(Exception):
    """An error that the user can fix. The message is one line: the file, the location and the remedy.

    Example:
        >>> sqg_data.Dataset("absent")
        Traceback (most recent call last):
        sqg_data.errors.SqgError: absent does not exist. Name a dataset's folder, or make one: sqg-data build-from-coqa
    """


class LayoutError(SqgError):
    """A file's keys, titles or syntax are not those expected. It may be meant for another command."""


class TooLargeError(SqgError):
    """A file is past a limit of size, or does not fit in the memory."""


def missing_extra(feature: str, extra: str) -> SqgError:
    return SqgError(f"{feature} needs the '{extra}' extra. In the project's folder, run: pip install \".[{extra}]\"")


def disk_full_reason(error: BaseException | None) -> str | None:
    """The system's message for a full disk or quota, if `error` is one. Native libraries only quote it, or its code."""
    for code in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        if os.strerror(code) in str(error) or str(error) == f"IO_{errno.errorcode[code]}":
            return os.strerror(code)
    return None


def nearest(word: str, choices: Iterable[str]) -> str:
    """The choice most like `word`, for a "did you mean" hint. There must be at least one choice."""
    return difflib.get_close_matches(word, list(choices), n=1, cutoff=0)[0]


def require_readable_version(path: Path | str, kind: str, found: int, supported: int) -> None:
    """Raise if a stored format's version is newer than this release reads."""
    if found > supported:
        raise SqgError(
            f"{path}: {kind} format version {found} is newer than version {supported}, "
            "the latest that this release reads. Upgrade sqg-toolkit."
        )
