"""An experiment that release 0.1.0 was running when it was stopped: one run is scored, and the other half trained."""

import json
import shutil
from pathlib import Path

import pytest

import cli
from sqg_models.experiment.plan import read_experiment
from sqg_models.experiment.stored import defaults_of_their_release
from sqg_models.inputs.vocabulary import Vocabulary
from sqg_models.models.dual_graph.model import DualGraph
from sqg_models.runs.run import Run
from sqg_models.training.launch import new_settings
from tests.helpers import run
from tests.released import runs
from tests.released.snapshots import read
from tests.released.stored import STORED, TRAINED

COMMAND = ["experiment", "trial.yaml", "--dataset", TRAINED / "dataset", "--no-meteor", "--json"]
DEFAULTS = read(Path(__file__).with_name("interface-0.1.0") / "defaults.json")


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


def test_a_dual_graph_run_keeps_the_defaults_of_its_release_but_not_a_setting_that_the_file_drops():
    stored = Run(shutil.copytree(TRAINED / "dual-graph", "runs/trial/runs/old"))
    left_at_defaults = {"select_by", "dropout", "label_smoothing", "beam_size", "length_penalty", "pronoun_model"}
    named = {key: value for key, value in stored.record.settings.items() if key not in left_at_defaults}

    def planned(settings):
        file = Path("trial.yaml")
        file.write_text(json.dumps({"runs": [{"name": "old", "model": "dual-graph", "settings": settings}]}))
        (old,) = read_experiment(file, {}).runs
        return new_settings("dual-graph", None, old.settings_with(defaults_of_their_release([stored.path]), seed=1))

    assert planned(named) == stored.settings
    del named["epochs"]
    assert planned(named).epochs != stored.settings.epochs


@pytest.mark.parametrize("model", DEFAULTS)
def test_a_run_at_the_defaults_of_its_release_keeps_them_all(model):
    folder = runs.rebuild(runs.read(STORED / "runs.json.gz")[model], Path(model))
    record = folder / "run.json"
    record.write_text(json.dumps(read(record) | {"settings": DEFAULTS[model]}))
    assert new_settings(model, None, defaults_of_their_release([folder])) == Run(folder).settings


def test_a_run_that_starts_from_a_released_one_gains_no_untrained_layer():
    parent = Run(TRAINED / "dual-graph")
    child = DualGraph(new_settings("dual-graph", parent, {}), Vocabulary.load(parent.path / "assets"))
    assert child.state_dict().keys() == parent.load_model().state_dict().keys()
