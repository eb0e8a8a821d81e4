import json
import os
import subprocess
import sys
from importlib import metadata
from pathlib import Path

import pytest
import torch

import cli
import sqg_models
from sqg_models import hub
from sqg_models.doctor import installation, timing
from sqg_models.doctor.checks import check_model
from sqg_models.hardware import HOST
from sqg_models.models import MODELS
from sqg_models.models.seq2seq import Seq2Seq
from sqg_models.training import loop
from tests.helpers import refusal, run
from tests.sqg_models.simulated_gpu import GPU, SimulatedGPU


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
def test_every_model_passes_with_nothing_downloaded_or_left_behind(device, tmp_path, monkeypatch):
    if device == "cuda" and not torch.cuda.is_available():
        pytest.skip("needs a CUDA device")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SQG_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(hub, "cached_snapshot", lambda name, _: None if Path(name).is_dir() else pytest.fail(name))
    report = json.loads(run(cli.sqg, "doctor", "--device", device, "--no-timing", "--json").stdout)
    assert [check["model"] for check in report["checks"]] == list(MODELS)
    assert all(check["bf16_difference"] > 0 for check in report["checks"])
    assert list(tmp_path.iterdir()) == []
    assert os.environ["SQG_CACHE"] == str(tmp_path / "cache")


def test_a_failure_is_reported_with_its_place_and_the_other_models_are_still_tried(monkeypatch, capsys):
    monkeypatch.setattr(Seq2Seq, "step", lambda *_: torch.ones(2) @ torch.ones(3))
    with pytest.raises(SystemExit, match="1"):
        cli.sqg(["doctor", "--device", "cpu", "--model", "seq2seq", "--model", "copynet"])
    printed = capsys.readouterr()
    rows = {line.split()[0]: line for line in printed.out.splitlines() if line}
    assert (rows["seq2seq"].split()[-1], rows["copynet"].split()[-1]) == ("FAILED", "ok")
    assert "in generating, RuntimeError at sqg_models" in rows["seq2seq:"]
    assert "beam_search.py" in rows["seq2seq:"]
    assert "1 check failed" in printed.err


def test_a_resume_that_loses_the_optimisers_state_is_found(synthetic_dataset, stand_ins, tmp_path, monkeypatch):
    monkeypatch.setattr(loop, "load_optimizer", lambda *_: None)
    assert check_model("seq2seq", HOST, synthetic_dataset, stand_ins, tmp_path).problem.startswith("in resuming")


def test_a_device_that_computes_otherwise_is_found(synthetic_dataset, stand_ins, tmp_path, monkeypatch):
    embed = Seq2Seq.embed_previous
    monkeypatch.setattr(
        Seq2Seq, "embed_previous", lambda model, ids: embed(model, ids) * (1 + (ids.device == GPU) / 10)
    )
    with SimulatedGPU():
        check = check_model("seq2seq", GPU, synthetic_dataset, stand_ins, tmp_path)
    assert check.problem.startswith("in comparing with the CPU")


@pytest.mark.parametrize("name", ["dual-graph", "ignd"])
def test_a_model_is_timed(name, stand_ins, monkeypatch):
    monkeypatch.setattr(timing, "PASSAGES", 2)
    found = timing.time_model(name, HOST, stand_ins.settings(name, vocabulary_size=50), seconds=0)
    assert (found.problem, found.steps) == (None, 1)
    assert found.questions_per_second > 0


def test_what_is_missing_or_too_old_comes_with_its_command(monkeypatch):
    versions = {"pycocoevalcap": None, "transformers": "5.0.0", "en_core_web_sm": None}
    monkeypatch.setattr(
        installation, "_version", lambda name, real=installation._version: versions.get(name, real(name))
    )
    monkeypatch.setenv("PATH", "")
    found = {finding.part: finding for finding in sqg_models.diagnose().installation}
    assert 'pip install ".[meteor]"' in found["extra meteor"].remedy
    assert "transformers 5.0.0 (needs " in found["extra models"].found
    assert f"torch {metadata.version('torch')}," in found["extra models"].found
    assert "spacy download" in found["spaCy model"].remedy
    assert "Java runtime" in found["Java"].remedy
    assert found["extra fast"].remedy is None


def test_it_reports_without_torch():
    program = "import sys; sys.modules['torch'] = None; import cli; cli.sqg()"
    done = subprocess.run([sys.executable, "-c", program, "doctor"], capture_output=True, text=True, check=True)
    assert "Install the 'models' extra" in done.stdout


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--model", "ignd"], "--device"),
        (["--device", "tpu"], "cuda:N"),
        (["--device", "cpu", "--model", "igdn"], "'ignd'"),
    ],
)
def test_a_wrong_choice_gets_one_line(options, message):
    assert message in refusal(cli.sqg, "doctor", *options)
