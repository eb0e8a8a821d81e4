"""Nothing is lost: to a kill, to two commands at once, or to a later release."""

import signal
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

import annotation
from cli import sqg_data
from tests.annotation.simulation import fill, sheets_by_person, task_rows, voting
from tests.helpers import refusal

KILLED_AT_A_CALL = """
import os, pkgutil, signal, sys
import annotation
owner, name, survived, command, project = sys.argv[1:]
owner, calls = pkgutil.resolve_name(owner), iter(range(int(survived)))
original = getattr(owner, name)
def dying(*arguments, **options):
    if next(calls, None) is None:
        os.kill(os.getpid(), signal.SIGKILL)
    return original(*arguments, **options)
setattr(owner, name, dying)
getattr(annotation, command)(project)
"""


def kill(command, project, owner, name, survived):
    arguments = [sys.executable, "-c", KILLED_AT_A_CALL, owner, name, str(survived), command, project]
    assert subprocess.run(arguments, check=False).returncode == -signal.SIGKILL


def count(project, table):
    with closing(sqlite3.connect(project / "project.sqlite")) as database:
        return database.execute(f"SELECT count(*) FROM {table}").fetchone()[0]


def sheet_sizes(project):
    return [len(task_rows(sheet)) for sheet in (project / "sheets").glob("a*")]


@pytest.mark.parametrize(
    "moment",
    [("annotation.project.state.store:Project", "add_all", 1), ("pathlib:Path", "replace", 1)],
    ids=["issuing", "writing"],
)
def test_a_killed_push_is_finished_by_the_next(project, moment):
    kill("push", project, *moment)
    annotation.push(project)
    assert (sheet_sizes(project), count(project, "tasks")) == ([20] * 3, 60)


def test_the_draft_that_a_killed_push_leaves_is_not_taken_for_a_sheet(project):
    kill("push", project, "pathlib:Path", "replace", 0)
    [draft] = (path for path in (project / "sheets").rglob("*.xlsx") if path.is_file())
    draft.write_bytes(draft.read_bytes()[:100])  # a pull that read it would fail
    assert annotation.pull(project).new == 0


def test_a_killed_pull_stores_nothing_and_the_next_stores_all(project):
    for sheet in sheets_by_person(project, "vote", via="csv").values():
        fill(sheet, voting())
    kill("pull", project, "annotation.project.state.store:Project", "add", 30)
    assert count(project, "answers") == 0
    assert (annotation.pull(project).new, count(project, "batches")) == (60, 3)


def test_commands_at_once_do_each_thing_once(project):
    def four_at_once(function, **options):
        with ThreadPoolExecutor(4) as pool:
            return list(pool.map(lambda _: function(project, **options), range(4)))

    four_at_once(annotation.push, via="csv")
    assert sheet_sizes(project) == [20] * 3
    for sheet in (project / "sheets").iterdir():
        fill(sheet, voting())
    assert sorted(pulled.new for pulled in four_at_once(annotation.pull)) == [0, 0, 0, 60]
    assert sorted(result.drawn for result in four_at_once(annotation.audit, via="csv")) == [0, 0, 0, 6]
    assert count(project, "sheets") == 4


def test_a_newer_or_damaged_project_is_refused_by_name(project):
    file = project / "project.sqlite"
    sound = file.read_bytes()
    with closing(sqlite3.connect(file)) as database:
        database.execute("PRAGMA user_version = 3")
    assert "project format version 3 is newer" in refusal(sqg_data, "project", "status", project)
    for content, said in [(sound[:9000], "is damaged"), (b"<html>" * 99, "is damaged"), (b"", "not an annotation")]:
        file.write_bytes(content)
        assert said in refusal(sqg_data, "project", "status", project)
