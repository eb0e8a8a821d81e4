"""Reference questions reach a model only on request, and every score that follows says so."""

import json
from types import SimpleNamespace

import pytest

import sqg_models
from cli import sqg
from sqg_data.predictions import read_predictions
from sqg_models import generation
from sqg_models.hardware import make_accelerator
from sqg_models.training.validation import Validator
from tests.helpers import run
from tests.sqg_models.tiny import PASSAGES, tiny_model


class Parrot:
    """Says what it is shown of the references, and so gives away any that reach it."""

    def __init__(self, reads_references):
        self.settings = SimpleNamespace(reads_references=reads_references, generation_batch_size=8)

    def ask(self, passages):
        return [[turn.question or "Blank?" for turn in passage.turns] for passage in passages]


@pytest.fixture
def files(tiny_dataset, tmp_path, monkeypatch):
    for name in ("own", "gold"):
        monkeypatch.setattr(generation, "load_for_asking", lambda *_, name=name: Parrot(name == "gold"))
        monkeypatch.setattr(generation, "Run", lambda _: SimpleNamespace(path=tmp_path))
        sqg_models.generate(tmp_path / "run", tiny_dataset, output=tmp_path / f"{name}.jsonl")
    return tmp_path / "own.jsonl", tmp_path / "gold.jsonl"


def test_generate_passes_references_only_on_request_and_records_it(files):
    own, gold = files
    assert {prediction.question for prediction in read_predictions(own)} == {"Blank?"}
    assert "gold_history" not in own.read_text()
    assert [(prediction.question, prediction.gold_history) for prediction in read_predictions(gold)] == [
        (turn.question, True) for passage in PASSAGES for turn in passage.turns
    ]


def test_validation_shows_a_gold_history_model_no_reference():
    model = tiny_model("hran", gold_history=True)
    model.ask = Parrot(True).ask
    assert Validator(model, PASSAGES, make_accelerator()).scores()["bleu_2"] < 1


def test_the_signature_discloses_it(files, tiny_dataset):
    own, gold = (json.loads(run(sqg, "evaluate", file, tiny_dataset, "--no-meteor", "--json").stdout) for file in files)
    assert gold["signature"] == own["signature"] + "|history:gold"
    assert (own["gold_history"], gold["gold_history"]) == (False, True)


def test_a_comparison_marks_the_system_everywhere(files, tiny_dataset, tmp_path):
    table = run(sqg, "compare", *files, tiny_dataset, "--no-meteor", "--plot", tmp_path / "plot.svg").stdout
    assert table.count("| gold (gold history) ") == table.count("(gold history)") == 2
    assert table.rstrip().endswith("|history:mixed")
    assert "gold (gold history)" in (tmp_path / "plot.svg").read_text()
