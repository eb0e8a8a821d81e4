"""Warnings about a user's input. A problem that recurs is reported once, with its first place and a count."""

import reprlib
from collections import Counter
from collections.abc import Iterable

from sqg_data.progress import note
from sqg_data.terminal import counted, printable

_MAX_LISTED = 12

_shortener = reprlib.Repr()
_shortener.maxstring = 50


def warn(message: str) -> None:
    note(f"Warning: {printable(message)}")


def quoted(*texts: str) -> str:
    """Titles or cells for a message. Long ones are shortened, and so is a long list."""
    return listed(map(_shortener.repr, texts))


def listed(items: Iterable[str], most: int = _MAX_LISTED) -> str:
    names = list(items)
    shown = ", ".join(names[:most])
    return shown if len(names) <= most else f"{shown} and {len(names) - most:,} more"


class Notices:
    """Counts the problems in one file, each of which concerns one `unit`, such as a row."""

    def __init__(self, unit: str) -> None:
        self._unit = unit
        self._counts: Counter[tuple[str, str]] = Counter()
        self._first_places: dict[tuple[str, str], str] = {}

    def add(self, place: str, problem: str, remedy: str = "") -> None:
        self._counts[problem, remedy] += 1
        self._first_places.setdefault((problem, remedy), place)

    def report(self) -> None:
        for (problem, remedy), count in self._counts.items():
            place = self._first_places[problem, remedy]
            warn(f"{place}: {problem} ({counted(count, self._unit)} in this file). {remedy}".rstrip())
