"""What users stored in format version 1 opens, whole. Never regenerate these files."""

import shutil

import pytest

import annotation
import sqg_data
import sqg_models
from sqg_models.models import MODELS
from tests.annotation.simulation import exported
from tests.released import runs, snapshots
from tests.released.stored import DATASET, SEARCHES, STORED, TRAINED, figures, questions_and_scores, restored

RUNS = runs.read(STORED / "runs.json.gz")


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


def test_a_dataset_a_project_and_a_study_give_the_released_figures(tmp_path):
    assert snapshots.changed_results(snapshots.read(STORED / "figures.json"), figures(tmp_path)) == []


@pytest.mark.parametrize("search", SEARCHES)
def test_a_trained_run_writes_the_released_questions_with_the_same_scores(search, tmp_path):
    """The runs learned the demo sample for a few seconds, and are stored without their optimiser's state."""
    released = snapshots.read(TRAINED / "questions.json")[search]
    assert snapshots.changed_results(released, questions_and_scores(search, tmp_path)) == []


@pytest.mark.parametrize("name", sorted({*RUNS, *MODELS}))
def test_a_run_computes_what_it_did_and_carries_on(name, tmp_path, monkeypatch):
    monkeypatch.setenv("SQG_CACHE", str(tmp_path / "cache"))
    assert name in RUNS, "Record a run of it: python -m tests.released.runs tests/released/format-1/runs.json.gz"
    run = runs.rebuild(RUNS[name], tmp_path / "run")
    assert runs.loss(run, DATASET) == pytest.approx(RUNS[name]["loss"], rel=1e-4)
    assert sqg_models.train(DATASET, output=run, resume=True, settings={"max_steps": 2}).steps == 2
    assert sqg_models.generate(run, DATASET, output=tmp_path / "predictions.jsonl") == 2
    shutil.rmtree(run)
