import json
from pathlib import Path

import pytest
import yaml

import cli
from sqg_models import experiment
from sqg_models.models.bases.word_model import WordSettings
from sqg_models.runs.run import Run
from sqg_models.training.launch import new_settings
from tests.helpers import make_dataset, refusal, run
from tests.sqg_models.tiny import PASSAGES, tiny_settings

SHIPPED = sorted((Path(__file__).parents[2] / "benchmarks" / "experiments").glob("*.yaml"))


@pytest.fixture
def plan(tiny_dataset, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    make_dataset(tmp_path / "other", PASSAGES[:1])
    copynet = {"model": "copynet", "settings": tiny_settings("copynet")}
    return {
        "dataset": str(tiny_dataset),
        "settings": {"epochs": 2},
        "runs": [
            {"name": "base", "dataset": "other", "score": False, **copynet},
            {"name": "tuned", "init": "base", **copynet},
            {"name": "plain", "model": "seq2seq", "settings": tiny_settings("seq2seq", epochs=3)},
        ],
    }


def command(plan, *options):
    Path("trial.yaml").write_text(yaml.safe_dump(plan))
    return ["experiment", "trial.yaml", "--no-meteor", *options]


def written(pattern):
    return {file: file.stat().st_mtime_ns for file in Path("runs/trial").rglob(pattern)}


def test_it_resumes_where_it_stopped_and_writes_the_table(plan, monkeypatch):
    train = experiment.train

    def stop_at_the_last_run(dataset, **options):
        if options["model"] == "seq2seq":
            raise experiment.SqgError("stopped")
        return train(dataset, **options)

    with monkeypatch.context() as patch:
        patch.setattr(experiment, "train", stop_at_the_last_run)
        refusal(cli.sqg, *command(plan))
    before = written("*.safetensors") | written("tuned.jsonl")
    assert len(before) == 5

    table = run(cli.sqg, *command(plan)).stdout

    assert before.items() < (written("*.safetensors") | written("*.jsonl")).items()
    assert table == Path("runs/trial/test/table.md").read_text()
    assert list(json.loads(Path("runs/trial/test/scores.json").read_text())["systems"]) == ["tuned", "plain"]
    assert Path("runs/trial/test/by-position.png").read_bytes().startswith(b"\x89PNG")
    assert [Run(f"runs/trial/runs/{name}").settings.epochs for name in ("tuned", "plain")] == [2, 3]


def test_a_change_of_search_generates_again_without_training(plan):
    run(cli.sqg, *command(plan))
    weights, predictions = written("*.safetensors"), written("tuned.jsonl")
    run(cli.sqg, *command(plan, "--set", "beam_size=2"))
    assert written("*.safetensors") == weights
    assert written("tuned.jsonl") != predictions


def test_a_stored_run_that_no_longer_matches_the_file_is_refused(plan):
    run(cli.sqg, *command(plan))
    assert "larger budget than max_steps=1" in refusal(cli.sqg, *command(plan, "--set", "max_steps=1"))
    del plan["runs"][2]["settings"]["hidden_size"]
    assert "has hidden_size=32" in refusal(cli.sqg, *command(plan))
    assert "did not start from the weights" in refusal(cli.sqg, *command(plan, "--set", "epochs=4"))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"settings": {"hiden_size": 3}}, "run 'plain': Unknown setting 'hiden_size'"),
        ({"model": "gpt"}, "Unknown model"),
        ({"name": "../outside"}, "name"),
        ({"name": "TUNED"}, "same name"),
        ({"dataset": "absent"}, "absent does not exist"),
        ({"init": "bass"}, "bass does not exist"),
        ({"epochs": 3}, "epochs"),
    ],
)
def test_a_fault_in_the_last_run_is_found_before_any_training(plan, change, message):
    plan["runs"][-1] |= change
    assert message in refusal(cli.sqg, *command(plan))
    assert not Path("runs").exists()


@pytest.mark.parametrize("file", SHIPPED, ids=lambda file: file.name)
def test_the_shipped_experiments_are_valid(file):
    assert len(experiment.read_experiment(file, {}).runs) > 1


def test_a_run_can_be_scored_with_its_last_weights(plan, monkeypatch):
    asked, generate = [], experiment.generate
    monkeypatch.setattr(experiment, "generate", lambda *args, **kw: asked.append(kw) or generate(*args, **kw))
    plan["runs"][2]["checkpoint"] = "last"
    run(cli.sqg, *command(plan))
    assert [options["checkpoint"] for options in asked] == ["best", "last"]


def test_table_2_gives_its_models_the_same_minutes_and_the_same_word_vectors():
    planned = experiment.read_experiment(SHIPPED[0].with_name("chai-wan-table-2.yaml"), {}).runs
    settings = [new_settings(each.model, None, each.settings) for each in planned if each.score]
    assert {each.minutes for each in settings} == {10}
    starts = [(each.word_vectors, each.freeze_word_vectors) for each in settings if isinstance(each, WordSettings)]
    assert starts == [starts[0]] * 11
