import json

import pytest
import torch
from peft import LoraConfig, get_peft_model

from recipes.repair.fitting import fit
from recipes.repair.labelled import Corpus, LabelledGap
from sqg_data import SqgError, build_from_coqa
from sqg_data.io.json_files import read_json
from sqg_models.backbones.loading import load_backbone
from sqg_models.repairing import model
from sqg_models.repairing.calibration import Calibration
from sqg_models.repairing.deciding import Reviser
from sqg_models.repairing.model import SHIPPED, RepairModel
from sqg_models.repairing.rewriting import gaps
from tests.sqg_models.repairing.scripted import GATE, GOATS, MOOD, TEXT, dialogue
from tests.sqg_models.tiny import tiny_backbone


@pytest.fixture
def without_ctranslate2(monkeypatch):
    monkeypatch.setattr(model, "has_ctranslate2", lambda: False)


def test_the_shipped_model_rewrites_restores_and_leaves_alone(without_ctranslate2):
    passage, turns = dialogue(
        GOATS,
        ("Did Biscuit eat something?", "Yes", "he ate the tulips"),
        ("On which day?", "Tuesday", "One Tuesday"),
        GATE,
        ("Where did Nina keep the goats?", "on the hill", "on the hill"),
        MOOD,
    )
    reviser = Reviser("repair", RepairModel().respond, read_json(SHIPPED / "calibration.json", Calibration))
    reviser.look_again([(passage, turns)])
    reviser.rewrite([(passage, turns)])
    assert turns[2].question.startswith("On which day did Biscuit eat")
    assert (turns[4].question, turns[4].decided_by) == ("Where did Nina keep the goats?", "rules")
    assert "furious" in TEXT[turns[5].start : turns[5].end]
    assert turns[5].keep


def test_the_shipped_adapter_is_small_and_pinned():
    assert (SHIPPED / "adapter_model.safetensors").stat().st_size < 3_500_000
    assert len(json.loads((SHIPPED / "adapter_config.json").read_text())["revision"]) == 40


def best_replies_of_both_engines(adapter, prompts, monkeypatch):
    pytest.importorskip("ctranslate2")
    fast = RepairModel(adapter).respond(prompts)
    monkeypatch.setattr(model, "has_ctranslate2", lambda: False)
    plain = RepairModel(adapter).respond(prompts)
    return ({beam[0].text: beam[0].probability for beam in beams} for beams in (fast, plain))


def test_int8_hardly_changes_the_shipped_models_replies(monkeypatch):
    prompts = [
        "Deleted: Did he leave? (Yes) Question: When? Rewrite:",
        "Kept: Where is it? (Rome) Deleted: Is it old? (Yes) Question: How old? Rewrite:",
        "Deleted: Was he sad? (No) Question: Who called him? Rewrite:",
    ]
    fast, plain = best_replies_of_both_engines(SHIPPED, prompts, monkeypatch)
    assert list(fast) == list(plain) == ["When did he leave?", "How old is it?", "none"]
    assert fast == pytest.approx(plain, abs=0.02)


def test_both_engines_give_the_same_replies(tmp_path, monkeypatch):
    """On a tiny model that learned two replies by heart. It has too few features for int8, so both use float32."""
    monkeypatch.setattr(model, "_SAMPLES", ())
    backbone, tokenizer = load_backbone(tiny_backbone())
    prompts = ["Question: Why? Rewrite:", "Deleted: Did he leave? (Yes) Question: When? Rewrite:"]
    batch = tokenizer(prompts, text_target=["none", "When did he leave?"], padding=True, return_tensors="pt")
    optimizer = torch.optim.Adam(backbone.parameters(), 0.02)
    for _ in range(60):
        backbone(**batch).loss.backward()
        optimizer.step()
        optimizer.zero_grad()
    for part in (backbone, tokenizer):
        part.save_pretrained(tmp_path / "backbone")
    backbone = load_backbone(str(tmp_path / "backbone")).model
    get_peft_model(backbone, LoraConfig(r=2, target_modules=["q"])).save_pretrained(tmp_path / "adapter")
    fast, plain = best_replies_of_both_engines(tmp_path / "adapter", prompts, monkeypatch)
    assert list(fast) == list(plain) == ["none", "When did he leave?"]
    assert fast == pytest.approx(plain, abs=0.001)


def test_a_backbone_that_cannot_be_had_gives_the_remedy(tmp_path):
    LoraConfig(base_model_name_or_path=str(tmp_path)).save_pretrained(tmp_path / "adapter")
    (tmp_path / "adapter/adapter_model.safetensors").touch()
    with pytest.raises(SqgError, match="Connect to the network for the first use"):
        RepairModel(tmp_path / "adapter").respond(["Why?"])


def test_the_recipe_trains_the_adapter_alone():
    backbone, tokenizer = load_backbone(tiny_backbone())
    [gap] = gaps(dialogue(GOATS, GATE, ("How?", "his nose", "his nose"))[1])
    labelled = [LabelledGap(gap, "How could he open it?", True, is_held_out) for is_held_out in (False, True)]
    embeddings = backbone.shared.weight.clone()
    trained = fit(backbone, tokenizer, labelled, [], epochs=3)
    assert all(weight.any() for name, weight in trained.named_parameters() if ".v.lora_B" in name)
    assert torch.equal(backbone.shared.weight, embeddings)


def test_the_labels_fit_the_reference_corpus(shared, tmp_path):
    files = [shared / "data/coqa" / name for name in ("train.json", "train-fragments.json", "train-no-evidence.csv")]
    build_from_coqa(files, test=shared / "data/coqa/test.json", output=tmp_path / "reference")
    corpus = Corpus(tmp_path / "reference")
    labelled = list(corpus.gaps())
    assert len(labelled) > 1400
    assert all(each.rewrite != each.gap.turn.original_question for each in labelled)
    assert all(each.span.end <= len(each.doubt.words.text) for each in corpus.doubts() if each.span)
