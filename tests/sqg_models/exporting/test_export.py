"""Flan-T5-small itself: trained for a moment, reloaded and exported."""

import re
import shutil

import pytest
import torch
from transformers import AutoModelForSeq2SeqLM

import cli
import sqg_models
from sqg_models.exporting.converted import ConvertedGenerator
from sqg_models.generation import ask_blind, load_for_asking
from sqg_models.runs.run import Run
from tests.helpers import make_dataset, make_passage, refusal, run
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
    assert fast.model.is_int8
    assert not isinstance(plain, ConvertedGenerator)
    assert ask_blind(fast, PASSAGES[:1]) == ask_blind(plain, PASSAGES[:1]) == questions_of(PASSAGES[:1])


def test_both_engines_are_as_confident_in_a_candidate(exported):
    turns = [(PASSAGES[1], 0), (PASSAGES[1], 1)]
    engines = (load_for_asking(exported, "last", {"use_export": each}) for each in (True, False))
    fast, plain = ([next(iter(each.items())) for each in engine.propose(turns, 2)] for engine in engines)
    assert dict(fast) == pytest.approx(dict(plain), abs=0.005)
    assert all(0 < confidence < 1 for _, confidence in fast)


@pytest.mark.parametrize("beam_size", [1, 4])
def test_without_an_export_ctranslate2_writes_what_transformers_does_on_unseen_passages(exported, beam_size):
    fast, plain = (
        load_for_asking(exported, "last", {"beam_size": beam_size, "use_export": wanted}) for wanted in (True, False)
    )
    assert not fast.model.is_int8
    assert ask_blind(fast, PASSAGES[1:]) == ask_blind(plain, PASSAGES[1:])


@pytest.mark.parametrize("use_export", [True, False])
def test_an_opening_question_is_asked_again_without_its_pronoun(exported, use_export):
    opening = make_passage(PASSAGES[0].passage, [("", "on Fridays")])
    for grounding, has_pronoun in ((None, True), ("opening", False)):
        model = load_for_asking(exported, settings={"use_export": use_export, "ground_pronouns": grounding})
        ((question,),) = ask_blind(model, [opening])
        assert (" she " in question) == has_pronoun


def test_transformers_generates_where_the_cache_cannot_be_written(exported, tmp_path, monkeypatch, capsys):
    (tmp_path / "file").touch()
    monkeypatch.setenv("SQG_CACHE", str(tmp_path / "file"))
    assert not isinstance(load_for_asking(exported, "last"), ConvertedGenerator)
    assert "Set SQG_CACHE" in capsys.readouterr().err


def test_the_cards_example_runs(exported, capsys):
    (example,) = re.findall(r"```python\n(.*?)```", (exported / "export/README.md").read_text(), re.DOTALL)
    exec(example, {"FOLDER": exported / "export"})
    assert capsys.readouterr().out.strip().endswith("?")


def test_an_export_is_not_used_once_the_run_has_trained_further(tiny_dataset, tmp_path):
    sqg_models.train(tiny_dataset, output=tmp_path / "run", settings=tiny_settings("pretrained", epochs=1))
    sqg_models.export(tmp_path / "run")
    assert load_for_asking(tmp_path / "run").model.is_int8
    sqg_models.train(tiny_dataset, output=tmp_path / "run", resume=True, settings={"epochs": 2})
    assert not load_for_asking(tmp_path / "run").model.is_int8


def test_other_models_are_refused(tiny_dataset, tmp_path):
    sqg_models.train(
        tiny_dataset, model="seq2seq", output=tmp_path / "run", settings=tiny_settings("seq2seq", epochs=1)
    )
    assert "pretrained" in refusal(cli.sqg, "export", tmp_path / "run")
