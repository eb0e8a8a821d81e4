"""A command is killed, or its disk fills: what it writes is then as it was, or as it was meant to be.

Each command meets a few seeded accidents. With SQG_ACCIDENTS=100, it meets one of each kind at every step.
"""

import os
import random
import shutil
import signal
import sqlite3
from contextlib import closing

import pytest
from openpyxl import load_workbook

import annotation
import sqg_data
from sqg_data.io import atomic
from tests.faults.capped import Accident, attempt, succeed

ACCIDENTS = int(os.environ.get("SQG_ACCIDENTS", "1"))
BUILD = "sqg-data build-from-coqa coqa.json"

# Each command, and the file or folder that it writes. The same input gives the same bytes.
REPLACING = {
    BUILD: "sqg-dataset",
    "sqg-data project export -o sqg-dataset": "sqg-dataset",
    "sqg-data export --format coqa -o coqa.json": "coqa.json",
    "sqg-data stats --html passage.txt": "passage.txt",
    "sqg generate sqg-run --split train": "predictions.jsonl",
    "sqg export t5-run": "t5-run/export",
}
if ACCIDENTS > 1:  # these write through the same function as build-from-coqa
    sources = ("squad squad.json", "quac quac.json", "marco marco.jsonl")
    REPLACING |= {f"sqg-data build-from-{source}": "sqg-dataset" for source in sources}


def after_accidents(home, command):
    """Yield a copy of `home` where the command ran undisturbed, and then one for each accident that stopped it."""

    def copy():
        shutil.rmtree(home.with_name("copy"), ignore_errors=True)
        return shutil.copytree(home, home.with_name("copy"))

    steps = succeed(folder := copy(), command).steps
    yield folder
    chance, stopped = random.Random(command), set()
    # Once the last file is written, a full disk stops nothing; so the first step is always tried.
    accidents = [Accident("fill", 0, chance.randrange(8, 64))] + [
        Accident(kind, step, round(2 ** chance.uniform(5, 14)))
        for kind in ["kill", *chance.sample(["tear", "fill"], min(ACCIDENTS, 2))]
        for step in chance.sample(range(len(steps)), min(ACCIDENTS, len(steps)))
    ]
    for accident in accidents:
        print(accident, "at", steps[accident.step])  # shown if the test fails
        outcome = attempt(folder := copy(), command, accident)
        if outcome.status and accident.kind == "fill":
            line = outcome.refusal()
            assert "space" in line
            assert ".draft" not in line
        else:
            assert outcome.status in (0, -signal.SIGKILL, -signal.SIGXFSZ), outcome.lines
        if outcome.status:
            stopped.add(accident.kind)
            yield folder
    assert stopped >= {"kill", "fill"}


def content(path):
    if path.is_dir():
        return {entry.name: content(entry) for entry in path.iterdir()}
    return path.read_bytes() if path.exists() else None


def rows_in(file, *tables):
    with closing(sqlite3.connect(file)) as database:
        assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        return [database.execute(f"SELECT count(*) FROM {table}").fetchone()[0] for table in tables]


@pytest.mark.parametrize("command", REPLACING)
def test_an_output_is_the_old_one_or_the_new_one(home, command):
    old = content(home / REPLACING[command])
    new, *found = (content(folder / REPLACING[command]) for folder in after_accidents(home, command))
    assert old != new
    assert all(each in (old, new) for each in found)


def test_each_plot_of_an_analysis_is_whole_or_absent(home):
    succeed(home, "sqg train --model nqg++ -o nqg --config settings.yaml")
    whole, *found = (
        {plot.name: plot.read_bytes() for plot in folder.glob("sqg-analysis/*.png")}
        for folder in after_accidents(home, "sqg analyze nqg")
    )
    assert len(whole) == 2
    assert all(each.items() <= whole.items() for each in found)


@pytest.mark.parametrize("command", ["sqg-data project create new --annotators a,b,c", "sqg-data audit sqg-dataset"])
def test_a_new_project_is_whole_or_absent(home, command):
    def turns_of_new_projects(folder):
        projects = folder.glob("[!.]*/project.sqlite")
        return [rows_in(file, "turns") for file in projects if file.parent.name != "sqg-project"]

    whole, *found = map(turns_of_new_projects, after_accidents(home, command))
    assert whole == [[10]]
    assert all(each in ([], whole) for each in found)


@pytest.mark.parametrize("command", ["sqg-data project pull", "sqg-data audit --sample 0.5 --via xlsx"])
def test_a_project_keeps_its_work(home, command):
    def answers(folder):
        assert annotation.project_status(folder / "sqg-project").annotators
        for sheet in folder.glob("sqg-project/sheets/*.xlsx"):
            assert load_workbook(sheet).active.max_row > 1
        return rows_in(folder / "sqg-project/project.sqlite", "answers")

    new, *found = map(answers, after_accidents(home, command))
    assert all(each in (answers(home), new) for each in found)


def test_a_new_study_is_whole_or_absent(home):
    shutil.rmtree(home / "sqg-ratings")
    whole, *found = (
        [rows_in(file, "tasks") for file in folder.glob("sqg-ratings/study.sqlite")]
        for folder in after_accidents(home, "sqg-data ratings create")
    )
    assert whole == [[24]]
    assert all(each in ([], whole) for each in found)


@pytest.mark.parametrize("command", ["sqg-data ratings pull", "sqg-data ratings push --add-raters r3"])
def test_a_study_keeps_its_scores(home, command):
    def work(folder):
        assert annotation.report_ratings(folder / "sqg-ratings").means
        return rows_in(folder / "sqg-ratings/study.sqlite", "ratings", "tasks")

    new, *found = map(work, after_accidents(home, command))
    assert new != work(home)
    assert all(each in (work(home), new) for each in found)


@pytest.mark.parametrize("options", ["--resume --set epochs=2", "--overwrite --model seq2seq --config settings.yaml"])
def test_a_run_still_resumes(home, options):
    for folder in after_accidents(home, f"sqg train {options}"):
        succeed(folder, _load_best_and_resume)


def _load_best_and_resume():
    import sqg_models
    from sqg_models.runs.run import Run

    Run("sqg-run").load_model("best")
    assert sqg_models.train(resume=True, settings={"epochs": 2}).steps == 2


def test_no_moment_of_a_swap_leaves_no_dataset_or_loses_the_users_files(home):
    (home / "sqg-dataset/notes.txt").write_text("mine")
    steps = succeed(home, BUILD).steps
    for step in [step for step, name in enumerate(steps) if name == "os.rename"]:
        folder = shutil.copytree(home, home.with_name(str(step)))
        assert attempt(folder, BUILD, Accident("kill", step)).status == -signal.SIGKILL
        assert sqg_data.validate(folder / "sqg-dataset") == []
        sqg_data.build_from_coqa(folder / "coqa.json", output=folder / "sqg-dataset")
        assert [file.read_text() for file in folder.rglob("notes.txt")] == ["mine"]


def test_a_folder_is_replaced_where_names_cannot_be_exchanged(tmp_path, monkeypatch):
    monkeypatch.setattr(atomic, "_exchange", lambda *_: False)
    for name in ("ours", "notes"):
        atomic.write_text(tmp_path / "out" / name, "old")
    with atomic.atomic_folder(tmp_path / "out", owned={"ours"}) as draft:
        (draft / "ours").write_text("new")
    assert content(tmp_path) == {"out": {"ours": b"new", "notes": b"old"}}


def test_the_next_write_clears_a_killed_writers_draft_but_not_a_living_ones(home):
    assert attempt(home, "sqg-data export -o out", Accident("tear", 0, 100)).status == -signal.SIGXFSZ
    (abandoned,) = home.glob(".draft*")
    with atomic.atomic_file(home / "out") as living:
        assert not abandoned.exists()
        living.write_text("last")
        succeed(home, "sqg-data export -o out")
    assert (home / "out").read_text() == "last"
    assert not list(home.glob(".draft*"))
