"""A project and a study that the first release left half done, with their sheets, carry on in the current format.

In the project, each annotator's first 10 votes passed an audit, and more came on the same day. a1 sent 30, which passed
on one verdict, and then 5. a2 sent 50, which passed on 25. a3 sent 10, and the whole batch was rejected.
"""

import os
import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

import annotation
from annotation.core import database
from annotation.project.state.records import Verdict
from annotation.project.state.snapshot import State
from annotation.project.state.store import Project
from annotation.ratings.store import Study
from sqg_data import SqgError
from tests.annotation.ratings.raters import make_inputs, make_study, scoring
from tests.annotation.simulation import MONDAY, confirming, fill, voting
from tests.released.stored import STORED


@pytest.fixture
def stored(tmp_path):
    shutil.unpack_archive(STORED / "under-way.zip", tmp_path / "stored")
    return tmp_path / "stored"


def dump(file):
    with closing(sqlite3.connect(file)) as connection:
        return connection.execute("PRAGMA user_version").fetchone(), list(connection.iterdump())


def layout(kind, folder):
    with kind.open(folder) as opened:
        names = opened.rows("SELECT name, type, iif(type = 'table', '', sql) FROM sqlite_master")
        return {each: opened.rows(f"PRAGMA table_info({each[0]})") for each in names}


def test_a_migrated_database_has_the_layout_of_a_new_one(stored, tmp_path):
    files, dataset = make_inputs(tmp_path)
    annotation.create_project(tmp_path / "project", dataset, ["a1"], votes=1)
    assert layout(Project, stored / "project") == layout(Project, tmp_path / "project")
    assert layout(Study, stored / "study") == layout(Study, make_study(tmp_path, (files, dataset))[0])


def test_verdicts_keep_their_meaning_and_work_that_rode_on_them_waits(stored):
    project = stored / "project"
    assert annotation.project_status(project).batches == {"valid": 2, "not sampled": 1, "rejected": 2}
    assert annotation.export_project(project, stored / "exported").unaudited == 34
    batches = annotation.audit(project, via="csv").batches
    assert [(each.annotator, each.size, each.sampled, each.standing) for each in batches] == [
        ("a1", 11, 6, "valid"),
        ("a1", 34, 20, "in audit"),
        ("a2", 60, 30, "valid"),
        ("a3", 11, 6, "rejected"),
        ("a3", 9, 0, "rejected"),
    ]
    assert "vote, late" in annotation.write_report(project).read_text(encoding="utf-8")


def work_of_a3(project):
    """The number of answers by whether they have failed and whether they are valid."""
    with Project.open(project) as opened:
        state = State(opened)
    work = state.work[state.work["person"].map(state.names) == "a3"]
    return work.value_counts(["failed", "valid"]).to_dict()


def test_late_work_fails_with_its_batch_and_does_not_pass_with_it(stored):
    project = stored / "project"
    assert work_of_a3(project) == {(True, False): 20}
    with Project.open(project) as opened:
        verdicts = State(opened).verdicts
        tasks = verdicts["task"][verdicts["verdict"] != Verdict.ACCEPT].tolist()
        with opened.transaction():
            for task in tasks:
                opened.add("answers", task=task, verdict=Verdict.ACCEPT, done_at=database.timestamp(), origin="test")
    assert work_of_a3(project) == {(False, True): 11, (False, False): 9}
    late = annotation.audit(project, via="csv").batches[-1]
    assert (late.annotator, late.size, late.sampled, late.standing) == ("a3", 9, 9, "in audit")


def test_new_work_does_not_join_late_work_that_was_rejected(stored):
    project = stored / "project"
    for sheet in project.glob("sheets/a3-vote*.xlsx"):
        fill(sheet, voting())
    annotation.pull(project, day=MONDAY)  # the day of the rejected work
    assert work_of_a3(project) == {(True, False): 20, (False, False): 70}


@pytest.mark.parametrize("named", [[], ["sheets"], ["sheets/a1-vote-001.csv"]])
def test_a_pull_with_a_day_moves_none_of_the_history(stored, named, capsys):
    project = stored / "project"
    assert annotation.pull(project, [project / each for each in named], day=MONDAY).moved == 0
    assert "keeps its day, since the project has no record" in capsys.readouterr().err


def test_the_sheets_that_were_out_come_in_and_are_not_sent_again(stored):
    project = stored / "project"
    assert not any(handout.new for handout in annotation.push(project))
    for sheet in project.glob("sheets/*.xlsx"):
        fill(sheet, voting() if "vote" in sheet.name else confirming)
    pulled = annotation.pull(project)
    assert (pulled.new, pulled.changed, pulled.set_aside) == (25 + 10 + 70 + 16, 0, {})

    fill(next(stored.glob("study/sheets/*")), scoring(lambda *_: 2))
    assert annotation.pull_ratings(stored / "study").new == 12 * 5
    assert annotation.report_ratings(stored / "study").unrated == 0


@pytest.mark.parametrize("kind", [Project, Study])
def test_a_migration_that_fails_at_any_statement_changes_nothing(stored, kind, monkeypatch):
    folder, connect = stored / kind.format.noun, sqlite3.connect
    before, allowed = dump(file := folder / f"{folder.name}.sqlite"), 0

    class Failing(sqlite3.Connection):
        executed = 0

        def execute(self, *arguments):
            self.executed += self.in_transaction
            if self.executed > allowed and self.in_transaction:
                raise sqlite3.OperationalError("database or disk is full")
            return super().execute(*arguments)

    while True:
        with monkeypatch.context() as patched:
            patched.setattr(sqlite3, "connect", lambda *given, **options: connect(*given, **options, factory=Failing))
            try:
                with kind.open(folder):
                    break
            except SqgError:
                allowed += 1
        assert dump(file) == before
    assert allowed > 8
    assert dump(file)[0] == (kind.format.version,)


def test_commands_at_once_migrate_once(stored):
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(lambda _: annotation.project_status(stored / "project").batches, range(4)))
    assert found == [{"valid": 2, "not sampled": 1, "rejected": 2}] * 4


def test_a_write_protected_project_is_read_as_it_is(stored, monkeypatch):
    before = dump(stored / "project/project.sqlite")
    monkeypatch.setattr(database.os, "access", lambda _, mode: mode != os.W_OK)  # root may write anything
    assert annotation.project_status(stored / "project").batches["not sampled"] == 1
    with pytest.raises(SqgError, match="readonly"):
        annotation.join(stored / "project", ["a4"])
    assert dump(stored / "project/project.sqlite") == before
