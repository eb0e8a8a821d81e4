"""Flan-T5-small itself: trained for a moment, reloaded and exported."""

import re
import shutil

import pytest
import torch
from transformers import AutoModelForSeq2SeqLM

import cli
import sqg_models
from sqg_models.exporting.int8 import Int8Generator
from sqg_models.generation import ask_blind, load_for_asking
from sqg_models.runs.run import Run
from tests.helpers import make_dataset, refusal, run
from tests.sqg_models.tiny import PASSAGES, loss_of, questions_of, tiny_settings

pytestmark = pytest.mark.skipif(torch.cuda.is_available(), reason="the int8 model is used on CPUs alone")


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    folder = tmp_path_factory.mktemp("export")
    dataset = make_dataset(folder / "dataset", PASSAGES[:1])
    settings = ["--preset", "small", "--set", "epochs=14", "--set", "validate_every=99", "--set", "learning_rate=1e-3"]
    run(cli.sqg, "train", dataset, "-o", folder / "run", *settings, "--set", "precision=fp32")
    run(cli.sqg, "export", folder / "run")
    yield folder / "run"
    shutil.rmtree(folder)


def test_a_run_holds_the_backbone_as_published_with_its_separate_output_layer(exported):
    model, published = Run(exported).load_model(), AutoModelForSeq2SeqLM.from_pretrained("google/flan-t5-small")
    assert torch.equal(model.backbone.lm_head.weight, published.lm_head.weight)
    assert torch.equal(model.backbone.decoder.embed_tokens.weight, published.shared.weight)

    ours = loss_of(model, PASSAGES)
    model.backbone = AutoModelForSeq2SeqLM.from_pretrained(exported / "export")
    torch.testing.assert_close(loss_of(model, PASSAGES), ours, rtol=1e-4, atol=0)


def test_the_int8_model_is_used_and_asks_the_same(exported):
    fast, plain = load_for_asking(exported), load_for_asking(exported, settings={"use_export": False})
    assert isinstance(fast, Int8Generator)
    assert not isinstance(plain, Int8Generator)
    assert ask_blind(fast, PASSAGES[:1]) == ask_blind(plain, PASSAGES[:1]) == questions_of(PASSAGES[:1])


def test_the_cards_example_runs(exported, capsys):
    (example,) = re.findall(r"```python\n(.*?)```", (exported / "export/README.md").read_text(), re.DOTALL)
    exec(example, {"FOLDER": exported / "export"})
    assert capsys.readouterr().out.strip().endswith("?")


def test_an_export_is_not_used_once_the_run_has_trained_further(tiny_dataset, tmp_path):
    sqg_models.train(tiny_dataset, output=tmp_path / "run", settings=tiny_settings("pretrained", epochs=1))
    sqg_models.export(tmp_path / "run")
    assert isinstance(load_for_asking(tmp_path / "run"), Int8Generator)
    sqg_models.train(tiny_dataset, output=tmp_path / "run", resume=True, settings={"epochs": 2})
    assert not isinstance(load_for_asking(tmp_path / "run"), Int8Generator)


def test_other_models_are_refused(tiny_dataset, tmp_path):
    sqg_models.train(
        tiny_dataset, model="seq2seq", output=tmp_path / "run", settings=tiny_settings("seq2seq", epochs=1)
    )
    assert "pretrained" in refusal(cli.sqg, "export", tmp_path / "run")
