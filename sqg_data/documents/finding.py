"""The documents that a user means by some files and folders."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

from sqg_data.documents.formats import SUFFIXES, UNSUPPORTED_SUFFIXES
from sqg_data.errors import SqgError
from sqg_data.io.files import format_suffix
from sqg_data.notices import listed, warn
from sqg_data.terminal import counted

STANDARD_INPUT = Path("-")

_HIDDEN = (".", "~$", "__MACOSX")  # the second is Word's lock on an open file


def find_documents(paths: Iterable[Path], *, quiet: bool = False) -> list[Path]:
    """The files named, and the documents in the folders named and below, each once and in order."""
    found: dict[str, Path] = {}
    for path in paths:
        if path != STANDARD_INPUT and not path.exists():
            raise SqgError(f"{path}: no such file or folder. Check the path.")
        for file in _in_folder(path, quiet) if path.is_dir() else [path]:
            found.setdefault(os.path.realpath(file), file)
    return list(found.values())


def _in_folder(folder: Path, quiet: bool) -> list[Path]:
    documents, others = [], Counter[str]()
    for file in _visible_files(folder):
        # Closed folders and formats that are not read are listed too, so that each is named when it is skipped.
        if (suffix := format_suffix(file)) in SUFFIXES or suffix in UNSUPPORTED_SUFFIXES or _is_closed(file):
            documents.append(file)
        else:
            others["links to folders" if file.is_dir() else suffix or "no suffix"] += 1
    if not documents:
        raise SqgError(f"{folder} holds no documents. In a folder, their names must end in {', '.join(SUFFIXES)}.")
    if others and not quiet:
        warn(f"{folder}: passed over {counted(others.total(), 'other file')} ({listed(sorted(others))}).")
    return documents


def _visible_files(folder: Path) -> Iterator[Path]:
    """Links to folders count as files, since following them could loop, or lead far from what the user meant."""
    for entry in sorted(folder.iterdir()):
        if not entry.name.startswith(_HIDDEN):
            is_entered = entry.is_dir() and not entry.is_symlink() and not _is_closed(entry)
            yield from _visible_files(entry) if is_entered else [entry]


def _is_closed(path: Path) -> bool:
    return path.is_dir() and not os.access(path, os.R_OK | os.X_OK)
