"""Loading somebody else's run executes no code of theirs. Each trap here would make a folder named `ran`."""

import json
import os
import pickle
import sys
from pathlib import Path

import pytest

from sqg_data import SqgError
from tests.faults.capped import attempt, succeed

TRAP = "import os\nos.mkdir('ran')\n"


class Trap:
    def __reduce__(self):
        return os.mkdir, ("ran",)


@pytest.fixture
def home(home):
    yield home
    assert not (home / "ran").exists()


def change(file, **values):
    file.write_text(json.dumps(json.loads(file.read_text()) | values))


def test_weights_that_are_a_pickle(home):
    (home / "sqg-run/best.safetensors").write_bytes(pickle.dumps(Trap()))
    assert "best.safetensors is damaged" in attempt(home, "sqg generate sqg-run").refusal()


def test_a_backbone_whose_weights_are_a_pickle(home):
    (home / "t5/model.safetensors").unlink()
    (home / "t5/pytorch_model.bin").write_bytes(pickle.dumps(Trap(), protocol=2))
    assert "t5 could not be loaded" in attempt(home, "sqg train -o new --set backbone=t5").refusal()


def test_assets_that_bring_their_own_classes(home):
    assets = home / "t5-run/assets"
    (assets / "own.py").write_text(TRAP)
    classes = {"AutoConfig": "own.Config", "AutoModelForSeq2SeqLM": "own.Model"}
    change(assets / "config.json", auto_map=classes, trust_remote_code=True)
    change(assets / "tokenizer_config.json", auto_map={"AutoTokenizer": ["own.Tokenizer", None]})
    (assets / "custom_generate").mkdir()
    (assets / "custom_generate/generate.py").write_text(TRAP)
    succeed(home, "sqg generate t5-run")  # as the T5 that it says it is
    change(assets / "config.json", model_type="own")
    assert "custom code" in attempt(home, "sqg generate t5-run").refusal()


def test_a_kernel_that_a_config_names_is_not_asked_for(home):
    for folder in ("t5-run/assets", "t5"):
        change(home / folder / "config.json", attn_implementation="nobody/kernel")
    succeed(home, "sqg generate t5-run")
    succeed(home, "sqg train -o new --set backbone=t5 --set epochs=1 --set max_question_length=4")


def test_a_spacy_folder_is_only_data(home):
    succeed(home, _load_a_trapped_folder)


def _load_a_trapped_folder():
    import numpy as np
    import spacy

    from sqg_models.linguistics.spacy_pipelines import load_pipeline

    for name in ("scripted", "pickled"):
        spacy.blank("en").to_disk(name)
    Path("scripted/__init__.py").write_text(TRAP)
    assert load_pipeline("scripted").lang == "en"
    with Path("pickled/vocab/vectors").open("wb") as file:
        np.save(file, np.array([Trap()]), allow_pickle=True)
    with pytest.raises(SqgError, match="allow_pickle"):
        load_pipeline("pickled")


def test_a_spacy_setting_imports_no_other_package(home):
    (home / "site/tool-1.dist-info").mkdir(parents=True)
    (home / "site/tool-1.dist-info/METADATA").write_text("Name: tool\nVersion: 1\n")
    (home / "site/tool.py").write_text(TRAP)
    succeed(home / "site", _load_a_package_that_is_no_pipeline)


def _load_a_package_that_is_no_pipeline():
    from sqg_models.linguistics.spacy_pipelines import load_pipeline

    sys.path.append(str(Path.cwd()))
    with pytest.raises(SqgError, match="not an installed spaCy model"):
        load_pipeline("tool")
    assert not Path("ran").exists()
