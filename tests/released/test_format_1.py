"""What users stored in format version 1 opens, whole. Never regenerate these files."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import annotation
import sqg_data
import sqg_models
from sqg_models.models import MODELS
from tests.annotation.simulation import exported
from tests.released import runs

STORED = Path(__file__).with_name("format-1")
DATASET = STORED / "dataset"
RUNS = runs.read(STORED / "runs.json.gz")


def restored(dump, database):
    database.parent.mkdir()
    with closing(sqlite3.connect(database)) as connection:
        connection.executescript((STORED / dump).read_text(encoding="utf-8"))
    return database.parent


def test_a_dataset_opens():
    dataset = sqg_data.Dataset(DATASET)
    assert sqg_data.validate(dataset) == []
    (passage,) = dataset.passages("test")
    assert [(turn.turn_id, turn.question, turn.answer) for turn in passage.turns] == [
        (1, "Which city was hit?", "Oslo"),
        (3, "How many boats sank?", "Nine"),
    ]
    assert [decision.reason for decision in dataset.decisions() if not decision.keep] == ["yes_no"]


def test_a_project_opens(tmp_path):
    project = restored("project.sql", tmp_path / "project/project.sqlite")
    assert annotation.project_status(project).batches == {"valid": 3, "rejected": 1}
    assert exported(project)["p0.1"].decided_by.startswith("vote:a1+a2 span:a")
    assert [handout.person for handout in annotation.push(project)] == ["a3"]


def test_a_study_opens(tmp_path):
    report = annotation.report_ratings(restored("study.sql", tmp_path / "study/study.sqlite"))
    assert {system: aspects["fluency"].mean for system, aspects in report.means.items()} == {"a": 2, "references": 3}


@pytest.mark.parametrize("name", sorted({*RUNS, *MODELS}))
def test_a_run_computes_what_it_did_and_carries_on(name, tmp_path, monkeypatch):
    monkeypatch.setenv("SQG_CACHE", str(tmp_path / "cache"))
    run = runs.rebuild(RUNS[name], tmp_path / "run")
    assert runs.loss(run, DATASET) == pytest.approx(RUNS[name]["loss"], rel=1e-4)
    assert sqg_models.train(DATASET, output=run, resume=True, settings={"max_steps": 2}).steps == 2
    assert sqg_models.generate(run, DATASET, output=tmp_path / "predictions.jsonl") == 2
    shutil.rmtree(run)
