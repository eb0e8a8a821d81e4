"""Progress, on standard error so that standard output holds results alone."""

import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Self, TypeVar

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

T = TypeVar("T")

SECONDS_BETWEEN_LOG_LINES = 30

_console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)


def note(message: str) -> None:
    """Print a message or a warning to standard error."""
    _console.print(message)


class ProgressBar:
    """A bar on a terminal; in a log file or a pipe, a line at intervals."""

    def __init__(self, description: str, total: float | None = None, *, visible: bool = True) -> None:
        self._description = description
        self._total = total
        self._logs = visible and not _console.is_terminal
        self._last_line = time.monotonic()
        self._bar = Progress(
            TextColumn("{task.description}", markup=False),
            BarColumn(),
            TaskProgressColumn(),
            TimeRemainingColumn(),
            TextColumn("{task.fields[detail]}", markup=False),
            console=_console,
            transient=True,
            redirect_stdout=False,
            disable=not (visible and _console.is_terminal),
        )
        self._task = self._bar.add_task(description, total=total, detail="")

    def __enter__(self) -> Self:
        self._bar.start()
        return self

    def __exit__(self, *exception: object) -> None:
        if not self._bar.disable:
            self._bar.stop()

    @contextmanager
    def hidden(self) -> Iterator[None]:
        """For printing results, which would otherwise be drawn over if they go to the same terminal."""
        self.__exit__()
        yield
        self.__enter__()

    def update(self, done: float, detail: str = "") -> None:
        self._bar.update(self._task, completed=done, detail=detail)
        if self._logs and time.monotonic() - self._last_line >= SECONDS_BETWEEN_LOG_LINES:
            self._last_line = time.monotonic()
            amount = f"{done / self._total:.0%}" if self._total else f"{done:,.0f}"
            note(f"{self._description}: {amount} {detail}".rstrip())


def track(items: Iterable[T], description: str, total: int | None = None) -> Iterator[T]:
    """Yield `items`, showing how many have passed."""
    with ProgressBar(description, total) as bar:
        for done, item in enumerate(items, 1):
            yield item
            bar.update(done)
