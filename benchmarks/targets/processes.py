"""The time and memory of a command, with those of the processes that it starts."""

import subprocess
import sys
import sysconfig
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from statistics import median
from typing import NamedTuple

import click
import psutil

Command = Sequence[str | Path]

PYTHON = sys.executable
SQG, SQG_DATA = (Path(sysconfig.get_path("scripts"), name) for name in ("sqg", "sqg-data"))

_SECONDS_BETWEEN_SAMPLES = 0.1


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    gigabytes: float  # the sum of each process's highest sample, so shared libraries count more than once


def median_costs(commands: Sequence[Command], repeats: int) -> list[Cost]:
    """The commands take turns, so that a change in the machine's load falls on all alike."""
    rounds = [[cost_of(command) for command in commands] for _ in range(repeats)]
    return [Cost(*map(median, zip(*costs, strict=True))) for costs in zip(*rounds, strict=True)]


def cost_of(command: Command) -> Cost:
    peaks: dict[int, int] = {}
    ended = threading.Event()
    cpu_before, began = _cpu_seconds_of_children(), time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as process:
        watcher = threading.Thread(target=_watch_memory, args=(psutil.Process(process.pid), peaks, ended))
        watcher.start()
        try:
            _, errors = process.communicate()
        finally:
            ended.set()
    seconds = time.perf_counter() - began
    watcher.join()
    if process.returncode:
        raise click.ClickException(f"{' '.join(map(str, command))} failed: {errors.strip()}")
    return Cost(seconds, _cpu_seconds_of_children() - cpu_before, sum(peaks.values()) / 1e9)


def _watch_memory(root: psutil.Process, peaks: dict[int, int], ended: threading.Event) -> None:
    while not ended.wait(_SECONDS_BETWEEN_SAMPLES):
        with suppress(psutil.NoSuchProcess):
            for process in (root, *root.children(recursive=True)):
                peaks[process.pid] = max(peaks.get(process.pid, 0), process.memory_info().rss)


def _cpu_seconds_of_children() -> float:
    times = psutil.Process().cpu_times()
    return times.children_user + times.children_system
