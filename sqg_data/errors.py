"""The one error that users meet, and the wording shared by its messages."""

import difflib
from collections.abc import Iterable
from pathlib import Path


class SqgError(Exception):
    """Something that the user can put right. The message is one line: the file, the place and the remedy."""


def missing_extra(feature: str, extra: str) -> SqgError:
    return SqgError(f"{feature} needs the '{extra}' extra. In the project's folder, run: pip install \".[{extra}]\"")


def nearest(word: str, choices: Iterable[str]) -> str:
    """The choice most like `word`, for a "did you mean" hint. There must be at least one choice."""
    return difflib.get_close_matches(word, list(choices), n=1, cutoff=0)[0]


def require_readable_version(path: Path | str, kind: str, found: int, supported: int) -> None:
    """Refuse, by name, a stored format that only a later release can read."""
    if found > supported:
        raise SqgError(
            f"{path}: {kind} format version {found} is newer than version {supported}, "
            "the latest that this release reads. Upgrade sqg-toolkit."
        )
