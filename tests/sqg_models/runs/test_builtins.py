"""A tiny adapter, packed as the recipe packs a builtin, stands wherever a run does."""

import json
from functools import partial

import pytest
import torch

import cli
import sqg_models
from recipes.builtin.train import pack
from sqg_data import Dataset
from sqg_models.generation import load_for_asking
from sqg_models.runs import builtins
from sqg_models.runs.run import Run
from tests.helpers import make_dataset, make_passage, run
from tests.sqg_models.tiny import PASSAGES, loss_of, tiny_settings

NAME = "builtin-tiny"
LEARNED, UNSEEN = PASSAGES[2], make_passage("Ida rows.", [("Who rows?", "Ida")], "rowing")


@pytest.fixture(scope="module")
def trained(tiny_dataset, tmp_path_factory):
    folder = tmp_path_factory.mktemp("builtins")
    settings = tiny_settings("pretrained", adapter_rank=2, epochs=2, select_by="loss", int8=True, precision="fp32")
    result = sqg_models.train(tiny_dataset, output=folder / "run", settings=settings)
    pack(Run(result.run), Dataset(tiny_dataset), folder / "shipped" / NAME)
    return result.run


@pytest.fixture(autouse=True)
def _shipped(trained, tmp_path, monkeypatch):
    monkeypatch.setattr(builtins, "SHIPPED", trained.parent / "shipped")
    monkeypatch.setattr(builtins, "BUILTINS", (NAME,))
    monkeypatch.chdir(tmp_path)


def test_its_16_bit_weights_compute_what_the_run_did(trained):
    packed, original = (loss_of(Run(each).load_model("last"), PASSAGES).item() for each in (NAME, trained))
    assert packed == pytest.approx(original, rel=1e-3)


def test_it_asks_trains_further_and_exports_without_being_changed(tiny_dataset, tmp_path):
    files = {file: file.stat().st_mtime_ns for file in builtins.SHIPPED.rglob("*")}
    assert sqg_models.Asker(NAME).ask("Ida rows.", ["Ida"]).turns[0].question.endswith("?")
    run(cli.sqg, "train", tiny_dataset, "--init", NAME, "--set", "max_steps=1")
    assert Run("sqg-run").record.init_sha256 == Run(NAME).weights_sha256()
    assert (sqg_models.export(NAME) / "model.safetensors").resolve().parent == tmp_path / f"{NAME}-export"
    assert files == {file: file.stat().st_mtime_ns for file in builtins.SHIPPED.rglob("*")}


def test_loading_it_takes_no_threads_from_torch_or_from_the_next_model(request, monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "2")
    request.addfinalizer(partial(torch.set_num_threads, torch.get_num_threads()))
    torch.set_num_threads(2)
    assert [load_for_asking(NAME).model.translator.num_translators for _ in range(2)] == [2, 2]
    assert torch.get_num_threads() == 2


def test_a_folder_of_its_name_wins(trained, tmp_path):
    assert Run(NAME).is_builtin
    (tmp_path / NAME).symlink_to(trained)
    assert not Run(NAME).is_builtin


def test_scoring_it_on_what_it_learned_from_warns(tmp_path, capsys):
    dataset = make_dataset(tmp_path / "dataset", PASSAGES[:1], [UNSEEN], [LEARNED, UNSEEN])
    sqg_models.generate(NAME, dataset, split="validation")
    sqg_models.evaluate("predictions.jsonl", dataset, "validation", meteor=False)
    assert "Warning" not in capsys.readouterr().err

    sqg_models.generate(NAME, dataset)
    assert "learned from 1 of these 2 passages" in capsys.readouterr().err
    lines = map(json.loads, (tmp_path / "predictions.jsonl").read_text().splitlines())
    assert [line.get("seen_in_training") for line in lines] == [True, True, None]
    sqg_models.evaluate("predictions.jsonl", dataset, meteor=False)
    assert "2 questions are on passages that the model learned from" in capsys.readouterr().err
