import json
from pathlib import Path

import pytest
import yaml

import cli
from sqg_data import SqgError
from sqg_models.experiment import stored
from sqg_models.experiment.plan import read_experiment
from sqg_models.runs.run import Run
from sqg_models.training import launch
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
    train = launch.train

    def stop_at_the_last_run(dataset, **options):
        if options["model"] == "seq2seq":
            raise SqgError("stopped")
        return train(dataset, **options)

    with monkeypatch.context() as patch:
        patch.setattr(launch, "train", stop_at_the_last_run)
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
    notes = run(cli.sqg, *command(plan, "--set", "beam_size=2")).stderr
    assert (notes.count("nothing more was trained"), notes.count("Training ")) == (3, 0)
    assert written("*.safetensors") == weights
    assert written("tuned.jsonl") != predictions


def test_a_stored_run_that_no_longer_matches_the_file_is_refused(plan):
    run(cli.sqg, *command(plan))
    assert "larger budget than max_steps=1" in refusal(cli.sqg, *command(plan, "--set", "max_steps=1"))
    assert "did not start from the weights" in refusal(cli.sqg, *command(plan, "--set", "epochs=4"))


def test_a_stored_run_that_will_be_refused_is_found_before_any_training(plan):
    del plan["runs"][:2]
    run(cli.sqg, *command(plan))
    plain = plan["runs"][0]
    plan["runs"].insert(0, plain | {"name": "new"})
    plain["settings"] = plain["settings"] | {"hidden_size": 8}
    assert "has hidden_size=32, not 8. Give the run another name" in refusal(cli.sqg, *command(plan))
    plain |= {"model": "copynet", "settings": {}}
    assert "not of copynet. Give the run another name" in refusal(cli.sqg, *command(plan))
    assert not Path("runs/trial/runs/new").exists()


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
        ({"seeds": [1, 1]}, "a seed is listed twice"),
        ({"seeds": 3}, "seeds is 3"),
    ],
)
def test_a_fault_in_the_last_run_is_found_before_any_training(plan, change, message):
    plan["runs"][-1] |= change
    assert message in refusal(cli.sqg, *command(plan))
    assert not Path("runs").exists()


@pytest.mark.parametrize("file", SHIPPED, ids=lambda file: file.name)
def test_the_shipped_experiments_are_valid(file):
    assert len(read_experiment(file, {}).runs) > 1


def test_a_run_can_be_scored_with_its_last_weights(plan, monkeypatch):
    asked, generate = [], stored.generate
    monkeypatch.setattr(stored, "generate", lambda *args, **kw: asked.append(kw) or generate(*args, **kw))
    plan["runs"][2]["checkpoint"] = "last"
    run(cli.sqg, *command(plan))
    assert [options["checkpoint"] for options in asked] == ["best", "last"]


def test_table_2_gives_its_models_the_same_word_vectors_and_the_same_search():
    planned = read_experiment(SHIPPED[0].with_name("chai-wan-table-2.yaml"), {}).runs
    settings = [launch.new_settings(each.model, None, each.settings) for each in planned]
    shared = {"word_vectors", "freeze_word_vectors", "embedding_size", "beam_size", "length_penalty", "no_repeat_ngram"}
    defaults = launch.new_settings("dual-graph", None, {}).model_dump(include=shared)
    assert [each.model_dump(include=shared) for each in settings] == [defaults] * 10


def test_table_1_gives_its_word_level_models_the_same_words_and_vectors():
    planned = read_experiment(SHIPPED[0].with_name("fei-table-1.yaml"), {}).runs
    settings = {each.name: launch.new_settings(each.model, None, each.settings) for each in planned}
    shared = {"word_vectors", "embedding_size", "vocabulary_size", "question_vocabulary_size", "max_source_words"}
    of_ignd = settings["ignd"].model_dump(include=shared)
    others = {name for name, each in settings.items() if each.model_dump(include=shared) != of_ignd}
    assert others == {"recurrent-bert", "syntactic-rules"}


def test_added_seeds_train_only_what_is_new_and_start_from_the_same_seed(plan):
    plan["runs"][2]["seeds"] = [7]
    run(cli.sqg, *command(plan))
    before = written("*.safetensors") | written("tuned.jsonl")

    result = json.loads(run(cli.sqg, *command(plan, "--seeds", "1,2", "--json")).stdout)

    assert before.items() < (written("*.safetensors") | written("*.jsonl")).items()
    runs = {folder.name: Run(folder) for folder in Path("runs/trial/runs").glob("[!.]*")}
    seeds = {name: each.settings.seed for name, each in runs.items()}
    assert seeds == {"base": 1, "base@2": 2, "tuned": 1, "tuned@2": 2, "plain@7": 7}
    assert runs["tuned@2"].record.init_sha256 == runs["base@2"].weights_sha256() != runs["base"].weights_sha256()
    assert [system["seeds"] for system in result["systems"].values()] == [2, 1]
    assert result["signature"].endswith("|seeds:var")
    for file in ("table.md", "table.csv", "table.tex"):
        assert "seeds:var" in Path("runs/trial/test", file).read_text()
    assert "tuned (first seed)" in Path("runs/trial/test/questions.html").read_text()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--seeds", "1-3"], "as in 1,2,3"),
        (["--seeds", "2,2"], "twice"),
        (["--seeds=1", "--set=seed=2"], "Use --seeds"),
    ],
)
def test_seeds_that_make_no_sense_are_refused(plan, options, message):
    assert message in refusal(cli.sqg, *command(plan, *options))
