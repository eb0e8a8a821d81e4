import json
import shutil
from types import SimpleNamespace

import pytest
import torch
from safetensors.torch import load_file, save_file

import cli
import sqg_models
from sqg_data.errors import SqgError
from sqg_models.generation import ask_blind
from sqg_models.runs.run import Run
from sqg_models.training.loop import Trainer
from tests.helpers import make_dataset, refusal, run
from tests.sqg_models.tiny import PASSAGES, questions_of, tiny_settings


@pytest.fixture(scope="module")
def original(tiny_dataset, tmp_path_factory):
    output = tmp_path_factory.mktemp("original") / "run"
    return sqg_models.train(
        tiny_dataset, model="seq2seq", output=output, settings=tiny_settings("seq2seq", epochs=1)
    ).run


@pytest.fixture
def folder(original, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return shutil.copytree(original, tmp_path / "moved")


def test_a_run_holds_no_pickle_and_works_after_a_move(folder, tiny_dataset):
    stored = {file.suffix for file in folder.rglob("*.*") if file.parent.name != "tensorboard"}
    assert stored == {".json", ".jsonl", ".safetensors"}
    assert "7 questions" in run(cli.sqg, "generate", folder, tiny_dataset, "--checkpoint", "last").stdout


def test_a_newer_format_is_refused_by_name(folder, tiny_dataset):
    (folder / "run.json").write_text(json.dumps({"format_version": 99}))
    assert "run format version 99" in refusal(cli.sqg, "generate", folder, tiny_dataset)


@pytest.mark.parametrize("name", ["run.json", "best.safetensors", "assets/vocabulary.json"])
def test_a_truncated_file_is_named(folder, tiny_dataset, name):
    (folder / name).write_bytes((folder / name).read_bytes()[:100])
    assert name in refusal(cli.sqg, "generate", folder, tiny_dataset)


@pytest.mark.parametrize("name", ["best.safetensors", "last.safetensors"])
def test_weights_that_were_partly_zeroed_are_refused(folder, name):
    content = (folder / name).read_bytes()
    weights = max(load_file(folder / "best.safetensors").values(), key=torch.numel).numpy().tobytes()
    (folder / name).write_bytes(content.replace(weights[-64:], bytes(64)))
    with pytest.raises(SqgError, match=rf"{name} is damaged \('.*' has changed"):
        Run(folder).load_model(name.removesuffix(".safetensors"))


@pytest.mark.parametrize(("value", "fault"), [(0, "only zeros"), (torch.nan, "NaN"), (torch.inf, "infinity")])
def test_senseless_weights_are_refused_even_without_checksums(folder, tiny_dataset, value, fault):
    weights = {name: tensor.clone() for name, tensor in load_file(folder / "best.safetensors").items()}
    max(weights.values(), key=torch.numel).fill_(value)
    save_file(weights, folder / "best.safetensors")
    assert fault in refusal(cli.sqg, "generate", folder, tiny_dataset)


def test_the_last_weights_do_not_stand_in_for_the_best_once_there_were_any(folder, tiny_dataset):
    (folder / "best.safetensors").unlink()
    assert "best.safetensors is missing" in refusal(cli.sqg, "generate", folder, tiny_dataset)
    run(cli.sqg, "generate", folder, tiny_dataset, "--checkpoint", "last")


def test_weights_from_before_the_first_validation_are_used_with_a_warning(folder, tiny_dataset):
    Run.create(folder, "seq2seq", Run(folder).load_model(), "")
    result = run(cli.sqg, "generate", folder, tiny_dataset, "-o", "-")
    assert result.stderr.count("has had no validation") == 1
    assert len([json.loads(line) for line in result.stdout.splitlines()]) == 7


def test_another_programs_run_is_never_overwritten(tiny_dataset, tmp_path):
    (tmp_path / "run.json").write_text('{"format_version": 1, "job": 7}')
    (tmp_path / "assets").write_text("mine")
    assert "is left alone" in refusal(cli.sqg, "train", tiny_dataset, "-o", tmp_path, "--overwrite")
    assert (tmp_path / "assets").read_text() == "mine"


def test_a_second_training_of_a_run_is_refused(folder, tiny_dataset, monkeypatch):
    refusals, train = [], Trainer.train

    def train_after_rivals(*arguments):
        monkeypatch.setattr(Trainer, "train", train)
        refusals.extend(
            refusal(cli.sqg, "train", tiny_dataset, "-o", folder, way) for way in ("--resume", "--overwrite")
        )
        return train(*arguments)

    monkeypatch.setattr(Trainer, "train", train_after_rivals)
    settings = tiny_settings("seq2seq", epochs=1)
    sqg_models.train(tiny_dataset, model="seq2seq", output=folder, settings=settings, overwrite=True)
    assert ["Another training is writing" in line for line in refusals] == [True, True]


def test_only_the_search_can_change_after_training(folder, tiny_dataset):
    assert "beam_size" in refusal(cli.sqg, "generate", folder, tiny_dataset, "--set", "hidden_size=8")


def test_an_empty_split_is_refused(folder, tmp_path):
    assert "--split" in refusal(cli.sqg, "generate", folder, make_dataset(tmp_path / "dataset", PASSAGES))


def test_models_lists_models_and_their_settings():
    assert "copynet" in run(cli.sqg, "models").stdout
    assert "[paper: adagrad]" in " ".join(run(cli.sqg, "models", "copynet").stdout.split())
    assert json.loads(run(cli.sqg, "models", "seq2seq", "--json").stdout)["hidden_size"]["presets"] == {"paper": 600}


def test_predictions_never_replace_a_part_of_the_dataset_or_of_the_run(folder, tiny_dataset):
    for own in (tiny_dataset / "test.parquet", folder / "best.safetensors"):
        before = own.read_bytes()
        assert own.name in refusal(cli.sqg, "generate", folder, tiny_dataset, "-o", own)
        assert own.read_bytes() == before


def test_a_model_is_shown_no_reference_question():
    echo = SimpleNamespace(ask=questions_of, settings=SimpleNamespace(generation_batch_size=1))
    assert ask_blind(echo, PASSAGES) == [[""] * len(passage.turns) for passage in PASSAGES]
