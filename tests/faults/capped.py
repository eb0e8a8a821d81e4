"""Running a command in a process of its own, with caps on memory and CPU time, and perhaps with an accident.

Processes are forked from a warm one, since importing torch takes far longer than any of these commands.
"""

import gc
import multiprocessing
import os
import re
import resource
import shlex
import signal
import sqlite3
import sys
import traceback
from dataclasses import dataclass
from pathlib import Path

SPARE_BYTES = 512 * 2**20
CPU_SECONDS = 20
SECONDS_UNTIL_DEADLOCK = 600

_CHANGES = {"os.mkdir", "os.remove", "os.rename", "os.rmdir"}
_STEP, _STATUS = "\0step ", "\0status "
_PROGRESS = re.compile(r"Warning: |Read \S+: |Training |Epoch |Run \d|[A-Z][a-z ]+: \d|  .*\(answer: ")

_processes = multiprocessing.get_context("forkserver")
_processes.set_forkserver_preload(["tests.faults.warm"])


@dataclass(frozen=True)
class Accident:
    """What happens just before the command's change to the disk numbered `step`.

    `kill` is SIGKILL. After `fill`, no file can grow beyond `size`. After `tear`, a write that tries is fatal.
    """

    kind: str
    step: int
    size: int = 0

    def happen(self):
        if self.kind == "kill":
            os.kill(os.getpid(), signal.SIGKILL)
        _limit(resource.RLIMIT_FSIZE, self.size)


@dataclass(frozen=True)
class Outcome:
    """`status` is negative if a signal ended the command. `steps` are its changes to the disk."""

    status: int
    lines: list[str]
    steps: list[str]

    def refusal(self):
        """The line with which the command failed. It must have said nothing else, but for progress and warnings."""
        said = [line for line in self.lines if not _PROGRESS.match(line)]
        assert (self.status, len(said)) == (1, 1), "\n".join([f"status {self.status}", *self.lines])[-3000:]
        (line,) = said
        assert line.startswith("Error: "), line
        assert line.isprintable(), line
        assert len(line) < 1000, line[:1000]
        return line


def attempt(folder, command, accident=None):
    """Run a command line such as `sqg-data stats`, in `folder`."""
    return _outcomes(folder, accident, _run, command)[0]


def attempt_each(folder, commands):
    """The outcome of each command line. They share one process, and its caps."""
    return _outcomes(folder, None, _run_each, commands)[: len(commands)]


def feed(folder, command, file, contents):
    """The outcome of `command` with each of the named `contents` in `file`. They share one process, and its caps."""
    outcomes = _outcomes(folder, None, _run_on_each, command, file, list(contents.values()))
    return dict(zip(contents, outcomes, strict=False))  # a process that dies leaves the rest untried


def succeed(folder, command, *arguments):
    """Run a command line, or call a function that needs the slow imports."""
    outcome = _outcomes(folder, None, command, *arguments)[0] if callable(command) else attempt(folder, command)
    assert outcome.status == 0, "\n".join(outcome.lines)
    return outcome


def _outcomes(folder, accident, function, *arguments):
    reader, writer = _processes.Pipe(duplex=False)  # a file could not be written once the disk is full
    child = _processes.Process(target=_child, args=(writer, folder, accident, function, arguments))
    child.start()
    writer.close()
    outcomes, lines, steps = [], [], []
    with reader, open(reader.fileno(), errors="replace", newline="\n", closefd=False) as stream:
        for line in (line.removesuffix("\n") for line in stream):
            if line.startswith(_STATUS):
                outcomes.append(Outcome(int(line.removeprefix(_STATUS)), lines, steps))
                lines, steps = [], []
            elif line.startswith(_STEP):
                steps.append(line.removeprefix(_STEP))
            elif line:
                lines.append(line)
    child.join()
    return [*outcomes, Outcome(child.exitcode, lines, steps)]


def _child(errors, folder, accident, function, arguments):
    os.chdir(folder)
    os.environ["SQG_CACHE"] = str(Path("cache").absolute())
    sys.dont_write_bytecode = True
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    os.dup2(errors.fileno(), 2)
    in_use = int(re.search(r"VmData:\s*(\d+)", Path("/proc/self/status").read_text())[1]) * 1024
    _limit(resource.RLIMIT_DATA, in_use + SPARE_BYTES)
    _limit(resource.RLIMIT_CPU, CPU_SECONDS)
    _limit(resource.RLIMIT_CORE, 0)
    signal.alarm(SECONDS_UNTIL_DEADLOCK)
    if accident and accident.kind == "tear":
        signal.signal(signal.SIGXFSZ, signal.SIG_DFL)  # Python ignores it, which makes the write fail instead
    _watch_changes(accident)
    function(*arguments)


def _run_each(commands):
    for command in commands:
        _run(command)


def _run_on_each(command, file, contents):
    for content in contents:
        Path(file).write_bytes(content)
        _run(command)


def _run(command):
    import cli

    group, *arguments = shlex.split(command)
    try:
        getattr(cli, group.replace("-", "_"))(arguments, prog_name=group)
    except SystemExit as ending:
        status = ending.code
    except BaseException:
        traceback.print_exc()
        status = 1
    gc.collect()  # what a half-written file's finaliser prints, a user sees too
    os.write(2, f"\n{_STATUS}{status}\n".encode())


def _watch_changes(accident):
    """Report each change to a file, a folder or a database before it is made. One of them meets the accident."""
    steps = []

    def step(name):
        if accident and accident.step == len(steps):
            accident.happen()
        steps.append(name)
        os.write(2, f"\n{_STEP}{name}\n".encode())

    def on_event(event, arguments):
        if event in _CHANGES or (event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)):
            step(event)

    def on_statement(statement):
        name = " ".join(statement.split()[:3])
        if name.startswith(("INSERT", "COMMIT")) and [name] != steps[-1:]:
            step(name)

    def connect(*arguments, connect=sqlite3.connect, **options):
        connection = connect(*arguments, **options)
        connection.set_trace_callback(on_statement)
        return connection

    sys.addaudithook(on_event)
    sqlite3.connect = connect


def _limit(kind, value):
    resource.setrlimit(kind, (value, resource.getrlimit(kind)[1]))
