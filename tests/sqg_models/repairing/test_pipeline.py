import json

import pyarrow.parquet as pq
import pytest

import cli
import sqg_data
import sqg_models
from sqg_data import Dataset, SqgError
from sqg_data.dataset.manifest import Manifest
from sqg_data.dataset.writer import write_dataset
from sqg_models.repairing import pipeline
from tests.helpers import refusal, run
from tests.sqg_models.repairing.scripted import GATE, GOATS, MOOD, NOSE, TEXT, TRUSTING, dialogue, scripted

SCRIPT = {"With what?": "With what did Biscuit open the gate?", MOOD[0]: "furious"}
PASSAGES = 70


@pytest.fixture
def asked(monkeypatch, tmp_path):
    """The prompts that a scripted model is given. Ctrl-C comes at a call if `asked.calls_left` runs out."""

    class Asked(list):
        calls_left = float("inf")
        fingerprint = "scripted"

        def respond(self, prompts):
            self.calls_left -= 1
            if self.calls_left < 0:
                raise KeyboardInterrupt
            self.extend(prompts)
            return scripted(SCRIPT).respond(prompts)

    model = Asked()
    monkeypatch.setattr(pipeline, "RepairModel", lambda: model)
    monkeypatch.setattr(pipeline, "read_json", lambda *_: TRUSTING)
    monkeypatch.setenv("SQG_CACHE", str(tmp_path / "cache"))
    monkeypatch.chdir(tmp_path)
    return model


def write(path, settings=None):
    """Splits are interleaved, and every tenth passage has no turns."""
    with write_dataset(path, Manifest(settings=settings or {})) as writer:
        for number in range(PASSAGES):
            split = "test" if number % 3 == 0 else "train"
            turns = [] if number % 10 == 9 else [(f"Who kept goat {number}?", *GOATS[1:]), GATE, NOSE, MOOD]
            passage, decisions = dialogue(*turns, passage_id=f"p{number}", split=split, text=f"{TEXT} End {number}.")
            writer.add(passage, split, decisions)
        writer.card_sections["Agreement"] = "Kappa is 0.8."
    return path


@pytest.fixture
def dataset(tmp_path):
    return write(tmp_path / "sqg-dataset")


def test_the_command_writes_a_dataset_like_any_other(dataset, asked):
    report = json.loads(run(cli.sqg, "repair", "--json").stdout)
    assert (report["turns"], report["restored"], report["questions_changed"]) == (252, 63, 63)
    assert sqg_data.validate(report["output"]) == []
    repaired = Dataset("sqg-repaired")
    assert repaired.count("train") + repaired.count("test") == PASSAGES
    assert [turn.passage_id for turn in repaired.decisions()] == [
        turn.passage_id for turn in Dataset(dataset).decisions()
    ]
    card = (repaired.path / "README.md").read_text(encoding="utf-8")
    assert "A model decided 126 source turns, and automatic rules 126." in card
    assert "## Agreement, before repair\n\nKappa is 0.8." in card
    assert "Wrote sqg-dataset." in run(cli.sqg, "repair", "-o", "sqg-dataset").stdout
    assert list(Dataset(dataset).decisions()) == list(repaired.decisions())


def test_other_splits_are_copied(dataset, asked):
    sqg_models.repair(dataset, "out", splits=["test"])
    assert list(Dataset("out").passages("train")) == list(Dataset(dataset).passages("train"))
    assert {turn.split for turn in Dataset("out").decisions() if turn.decided_by == "model:repair"} == {"test"}
    assert Dataset("out").manifest.settings["repair"] == {"model": "repair", "splits": ["test"]}


def test_an_interrupted_repair_leaves_no_dataset_and_asks_nothing_twice(dataset, asked, tmp_path):
    asked.calls_left = 2
    with pytest.raises(KeyboardInterrupt):
        sqg_models.repair(dataset, "out")
    assert not (tmp_path / "out").exists()
    early, asked.calls_left = len(asked), float("inf")
    assert sqg_models.repair(dataset, "out").decided_by_model == 126
    assert 0 < early < len(asked) == len(set(asked))


def test_questions_that_stand_alone_are_not_rewritten(asked, tmp_path):
    assert sqg_models.repair(write(tmp_path / "squad", {"source": "squad"}), "out").questions_changed == 0


def test_bad_input_is_refused_before_the_model_is_asked(dataset, asked, tmp_path):
    assert "missing does not exist" in refusal(cli.sqg, "repair", "missing")
    (tmp_path / "notes").mkdir()
    (tmp_path / "notes/todo.txt").write_text("mine")
    assert "is not a dataset, so it is left alone" in refusal(cli.sqg, "repair", "-o", "notes")
    with pytest.raises(SqgError, match="list of one or more from train"):
        sqg_models.repair(dataset, splits=["dev"])
    table = pq.read_table(dataset / "train.parquet")
    pq.write_table(table.take(list(reversed(range(len(table))))), dataset / "train.parquet")
    assert "in the same order" in refusal(cli.sqg, "repair")
    assert asked == []
