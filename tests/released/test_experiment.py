"""An experiment that release 0.1.0 was running when it was stopped: one run is scored, and the other half trained."""

import json
import shutil
from pathlib import Path

import pytest

import cli
from sqg_models.runs.run import Run
from tests.helpers import run
from tests.released.stored import STORED, TRAINED

COMMAND = ["experiment", "trial.yaml", "--dataset", TRAINED / "dataset", "--no-meteor", "--json"]


@pytest.fixture(autouse=True)
def _stored_folder(tmp_path, monkeypatch):
    shutil.unpack_archive(STORED / "experiment.zip", tmp_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SQG_CACHE", str(tmp_path / "cache"))


def finished_work():
    files = [*Path("runs/trial/runs/first").glob("*.safetensors"), Path("runs/trial/test/first.jsonl")]
    return {file: file.stat().st_mtime_ns for file in files}


def test_it_resumes_to_the_scores_that_the_release_reached_and_then_takes_seeds():
    before, settings = finished_work(), Run("runs/trial/runs/first").settings
    assert 0 < Run("runs/trial/runs/second").state.step < settings.max_steps

    systems = json.loads(run(cli.sqg, *COMMAND).stdout)["systems"]
    for name, released in json.loads(Path("unbroken-scores.json").read_text())["systems"].items():
        assert systems[name]["scores"]["rouge_l"] == pytest.approx(released["scores"]["rouge_l"])

    seeded = json.loads(run(cli.sqg, *COMMAND, "--seeds", "1,2").stdout)["systems"]
    assert seeded["second"]["by_seed"]["rouge_l"][0] == systems["second"]["scores"]["rouge_l"]["value"]
    assert finished_work() == before
    assert Run("runs/trial/runs/first").settings == settings
    assert Run("runs/trial/runs/first@2").settings == settings.model_copy(update={"seed": 2})
