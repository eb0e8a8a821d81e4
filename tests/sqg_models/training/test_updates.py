"""Settings that save memory change no update, and a launcher's saved configuration changes nothing."""

import signal

import pytest
import torch
from accelerate.state import AcceleratorState
from safetensors.torch import load_file
from torch.nn.utils import parameters_to_vector

import cli
from sqg_models.doctor.trials import TINY_PASSAGES
from sqg_models.hardware import make_accelerator
from sqg_models.models import MODELS
from sqg_models.training.interruption import stop_requests
from sqg_models.training.updates import Updater
from tests.helpers import run
from tests.sqg_models.tiny import set_options, tiny_settings


def update_of(model):
    """The change of the weights, the losses, and the number of forward passes. Clipping would hide a wrong scale."""
    model.settings = model.settings.model_copy(update={"optimizer": "sgd", "max_gradient_norm": 1e9})
    before, passes = parameters_to_vector(model.parameters()), []
    model.register_forward_hook(lambda *_: passes.append(1))
    losses = Updater(model, make_accelerator()).update(model.examples(TINY_PASSAGES), step=0, progress=0.5, rate=1.0)
    return parameters_to_vector(model.parameters()) - before, losses, len(passes)


@pytest.mark.parametrize("name", MODELS)
def test_accumulation_gives_the_update_of_the_whole_batch(untrained, name):
    """In evaluation mode, since micro-batches draw other dropout masks and latent variables."""
    whole, whole_losses, passes = update_of(untrained(name, precision="fp32").eval())
    accumulated, losses, more_passes = update_of(untrained(name, precision="fp32", micro_batch_size=4).eval())
    assert (passes, more_passes) == (1, 3)
    assert whole.norm() > 0.1
    torch.testing.assert_close(accumulated, whole, rtol=1e-4, atol=1e-5)
    torch.testing.assert_close(losses, whole_losses)


@pytest.mark.parametrize("precision", ["fp32", "bf16"])
@pytest.mark.parametrize("name", ["pretrained", "dual-graph", "ignd", "seq2seq"])
def test_checkpointing_gives_the_same_update_even_with_dropout(untrained, name, precision):
    kept, recomputed = (
        update_of(untrained(name, dropout=0.3, precision=precision, gradient_checkpointing=each).train())[0]
        for each in (False, True)
    )
    assert (recomputed - kept).norm() < (1e-5 if precision == "fp32" else 0.02) * kept.norm()


def test_a_launchers_precision_and_accumulation_do_not_override_the_runs(tiny_dataset, tmp_path, monkeypatch, request):
    def train(name):
        AcceleratorState._reset_state(reset_partial_state=True)  # it reads the environment once
        settings = tiny_settings("copynet", max_steps=2, optimizer="sgd", precision="fp32", select_by="loss")
        result = run(
            cli.sqg, "train", tiny_dataset, "--model", "copynet", "-o", tmp_path / name, *set_options(settings)
        )
        return load_file(tmp_path / name / "last.safetensors"), result.stderr

    request.addfinalizer(lambda: AcceleratorState._reset_state(reset_partial_state=True))
    alone, _ = train("alone")
    monkeypatch.setenv("ACCELERATE_MIXED_PRECISION", "bf16")
    monkeypatch.setenv("ACCELERATE_GRADIENT_ACCUMULATION_STEPS", "4")
    launched, notes = train("launched")
    torch.testing.assert_close(launched, alone, rtol=0, atol=0)
    assert "precision=fp32" in notes
    assert "micro_batch_size" in notes


def test_only_a_second_ctrl_c_stops_at_once():
    usual = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with stop_requests() as requested:
            signal.raise_signal(signal.SIGINT)
            assert requested.is_set()
            assert callable(signal.getsignal(signal.SIGTERM))  # still ours, and not the system's, which would kill
            with pytest.raises(KeyboardInterrupt):
                signal.raise_signal(signal.SIGINT)
    finally:
        signal.signal(signal.SIGINT, usual)
