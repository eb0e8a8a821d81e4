import shutil

import pytest
import torch
from safetensors.torch import load_file
from transformers import AutoModelForSeq2SeqLM, MarianConfig, MarianMTModel

import sqg_models
from sqg_data import SqgError
from sqg_models.exporting.converted import ConvertedGenerator
from sqg_models.generation import ask_blind, load_for_asking
from sqg_models.runs.run import Run
from tests.sqg_models.tiny import PASSAGES, loss_of, tiny_backbone, tiny_model, tiny_settings


def settings(**changes):
    return tiny_settings("pretrained", adapter_rank=4, select_by="loss", precision="fp32", batch_size=4, **changes)


def loss(run):
    return loss_of(Run(run).load_model(), PASSAGES).item()


@pytest.fixture(scope="module")
def adapter(tiny_dataset, tmp_path_factory):
    return sqg_models.train(tiny_dataset, output=tmp_path_factory.mktemp("run"), settings=settings(epochs=4)).run


def test_an_adapter_learns_and_its_run_holds_nothing_of_the_backbone(adapter):
    assert loss(adapter) < 0.95 * loss_of(tiny_model("pretrained"), PASSAGES).item()
    assert all("lora_" in name for name in load_file(adapter / "best.safetensors"))
    assert [file.name for file in (adapter / "assets").iterdir()] == ["backbone.json"]


def test_a_resumed_adapter_equals_an_unbroken_one(tiny_dataset, tmp_path):
    steady = {"schedule": "constant", "warmup": 0}
    sqg_models.train(tiny_dataset, output=tmp_path / "whole", settings=settings(epochs=2, **steady))
    sqg_models.train(tiny_dataset, output=tmp_path / "broken", settings=settings(epochs=1, **steady))
    sqg_models.train(tiny_dataset, output=tmp_path / "broken", resume=True, settings={"epochs": 2})
    assert Run(tmp_path / "broken").weights_sha256() == Run(tmp_path / "whole").weights_sha256()


@pytest.mark.parametrize("rank", [4, None])
def test_an_adapter_or_a_whole_model_starts_from_what_an_adapter_learned(rank, adapter, tiny_dataset, tmp_path):
    barely = {"adapter_rank": rank, "max_steps": 1, "learning_rate": 1e-9}
    sqg_models.train(tiny_dataset, output=tmp_path, init=adapter, settings=barely)
    assert loss(tmp_path) == pytest.approx(loss(adapter), rel=1e-4)
    assert any("lora_" in name for name in load_file(tmp_path / "best.safetensors")) == bool(rank)


def test_an_adapter_of_another_rank_is_refused(adapter, tiny_dataset, tmp_path):
    with pytest.raises(SqgError, match="adapter_rank is 4"):
        sqg_models.train(tiny_dataset, output=tmp_path, init=adapter, settings={"adapter_rank": 8})


def test_an_export_has_the_adapter_merged_in(adapter, tmp_path):
    model = Run(adapter).load_model()
    expected = loss_of(model, PASSAGES)
    model.backbone = AutoModelForSeq2SeqLM.from_pretrained(sqg_models.export(adapter, output=tmp_path / "export"))
    torch.testing.assert_close(loss_of(model, PASSAGES), expected, rtol=1e-4, atol=0)
    with pytest.raises(SqgError, match="not empty"):
        sqg_models.export(adapter, output=tmp_path)


def test_a_backbone_that_has_moved_can_be_named(tiny_dataset, tmp_path):
    backbone = shutil.copytree(tiny_backbone(), tmp_path / "t5")
    sqg_models.train(tiny_dataset, output=tmp_path / "run", settings=settings(max_steps=1, backbone=str(backbone)))
    moved = backbone.rename(tmp_path / "moved")
    with pytest.raises(SqgError, match="--set backbone_copy=FOLDER"):
        load_for_asking(tmp_path / "run")
    assert ask_blind(load_for_asking(tmp_path / "run", settings={"backbone_copy": str(moved)}), PASSAGES[:1])[0]


def test_another_model_of_the_backbones_shape_is_refused(adapter, tmp_path):
    other = AutoModelForSeq2SeqLM.from_pretrained(tiny_backbone())
    other.encoder.block[0].layer[0].SelfAttention.q.weight.data[0, 0] += 1
    other.save_pretrained(shutil.copytree(tiny_backbone(), tmp_path / "other"))
    with pytest.raises(SqgError, match="its weights differ"):
        load_for_asking(adapter, settings={"backbone_copy": str(tmp_path / "other"), "use_export": False})


@pytest.mark.parametrize(
    ("search", "converted"),
    [({}, True), ({"early_stopping": False}, False), ({"early_stopping": False, "beam_size": 1}, True)],
)
def test_a_search_that_ctranslate2_lacks_stays_with_transformers(adapter, search, converted):
    assert isinstance(load_for_asking(adapter, settings=search), ConvertedGenerator) == converted


def test_another_architecture_keeps_its_fixed_positions_and_stays_with_transformers(tiny_dataset, tmp_path):
    sizes = {"layers": 1, "attention_heads": 2, "ffn_dim": 16}
    sizes = {f"{side}_{key}": size for side in ("encoder", "decoder") for key, size in sizes.items()}
    config = MarianConfig(vocab_size=32128, d_model=8, pad_token_id=0, decoder_start_token_id=0, **sizes)
    MarianMTModel(config).save_pretrained(shutil.copytree(tiny_backbone(), tmp_path / "marian"))
    whole = settings(max_steps=1, backbone=str(tmp_path / "marian")) | {"adapter_rank": None}
    sqg_models.train(tiny_dataset, output=tmp_path / "run", settings=whole)
    model = load_for_asking(tmp_path / "run")
    assert not model.backbone.model.encoder.embed_positions.weight.requires_grad
