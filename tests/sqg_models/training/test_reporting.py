import json

import pytest
from accelerate import tracking
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import cli
from sqg_data import progress
from tests.helpers import make_dataset, make_passage, refusal, run
from tests.sqg_models.tiny import PASSAGES, set_options, tiny_settings


def training(dataset, output, **changes):
    settings = tiny_settings("copynet", epochs=2, select_by="loss", **changes)
    return ["train", dataset, "--model", "copynet", "-o", output, *set_options(settings)]


def test_each_validation_shows_the_questions_that_generating_gives(tmp_path):
    odd = make_passage("Nine *big*\nboats sank.", [("What <b>sank</b>\x1b[2J?", "*big*\nboats")], "odd")
    dataset = make_dataset(tmp_path / "dataset", PASSAGES, [odd, *PASSAGES])
    notes = run(cli.sqg, *training(dataset, tmp_path / "run")).stderr
    shown = [line.strip() for line in notes.splitlines() if "(answer: " in line]
    assert len(shown) == 2 * 3
    assert shown[3].endswith(r"(answer: *big* boats; reference: What <b>sank</b>\x1b[2J?)")

    options = ["--split", "validation", "--checkpoint", "last", "--set", "beam_size=1", "-o", "-"]
    lines = run(cli.sqg, "generate", tmp_path / "run", dataset, *options).stdout.splitlines()
    assert [line.partition("  (answer")[0] for line in shown[3:]] == [
        json.loads(line)["question"] for line in lines[:3]
    ]
    texts = EventAccumulator(str(tmp_path / "run/tensorboard")).Reload().Tensors("validation/questions/text_summary")
    assert texts[-1].tensor_proto.string_val[0].decode().splitlines() == [f"    {line}" for line in shown[3:]]


def test_a_tracker_gets_the_settings_and_scores_and_is_not_stored(tiny_dataset, tmp_path):
    """TensorBoard is the one of Accelerate's trackers that is always installed."""
    run(cli.sqg, *training(tiny_dataset, tmp_path / "run", trackers="TensorBoard", logged_questions=0))
    own, tracked = (EventAccumulator(str(tmp_path / "run/tensorboard" / name)).Reload() for name in ("", "sqg"))
    for curve in ("train/likelihood", "validation/loss"):
        assert [(each.step, each.value) for each in tracked.Scalars(curve)] == [
            (each.step, each.value) for each in own.Scalars(curve)
        ]
    assert "model: copynet" in next((tmp_path / "run/tensorboard").rglob("hparams.yml")).read_text()
    assert "trackers" not in (tmp_path / "run/run.json").read_text()


@pytest.mark.parametrize(
    ("names", "message"), [("tensorboard,wand", "Did you mean 'wandb'"), ("aim", "pip install aim")]
)
def test_a_tracker_that_cannot_be_used_is_refused_before_any_work(tiny_dataset, tmp_path, monkeypatch, names, message):
    monkeypatch.setattr(tracking, "_available_trackers", [tracking.LoggerType.TENSORBOARD])
    assert message in refusal(cli.sqg, *training(tiny_dataset, tmp_path / "run", trackers=names))
    assert list(tmp_path.iterdir()) == []


def test_progress_is_shown_however_often_checkpoints_come(tiny_dataset, tmp_path, monkeypatch):
    monkeypatch.setattr(progress, "SECONDS_BETWEEN_LOG_LINES", 0)
    notes = run(cli.sqg, *training(tiny_dataset, tmp_path / "run", checkpoint_minutes=0)).stderr
    assert "Training: 0% step 1\n" in notes
