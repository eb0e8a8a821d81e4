import json

import pytest
import torch
from torch import nn

import sqg_models
from sqg_models.doctor.trials import TINY_PASSAGES
from sqg_models.generation import ask_blind, load_for_asking
from sqg_models.hardware import make_accelerator
from sqg_models.training.updates import Updater
from tests.released.stored import TRAINED


def tf32_is_allowed():
    (choice,) = {torch.backends.cuda.matmul.fp32_precision, torch.backends.cudnn.rnn.fp32_precision}
    return choice == "tf32"


def arithmetic_of(model, work):
    """The type of the logits, and whether TF32 was allowed for them."""
    seen = set()
    with model.output.register_forward_hook(lambda _, inputs, logits: seen.add((logits.dtype, tf32_is_allowed()))):
        work(model)
    (only,) = seen
    return only


def ask(model):
    ask_blind(model.eval(), TINY_PASSAGES[:1])


def update(model):
    Updater(model.train(), make_accelerator()).update(model.examples(TINY_PASSAGES), step=0, progress=0, rate=0.1)


def test_a_stored_run_generates_in_fp32_unless_asked():
    assert arithmetic_of(load_for_asking(TRAINED / "copynet"), ask) == (torch.float32, False)
    asked = load_for_asking(TRAINED / "copynet", settings={"tf32": True, "generation_precision": "bf16"})
    assert arithmetic_of(asked, ask) == (torch.bfloat16, True)


def test_training_and_generating_each_follow_their_own_setting_and_leave_the_process_as_it_was(untrained):
    before = torch.backends.cuda.matmul.fp32_precision, torch.backends.cudnn.rnn.fp32_precision
    model = untrained("copynet", precision="bf16")
    assert arithmetic_of(model, update) == (torch.bfloat16, True)
    assert arithmetic_of(model, ask) == (torch.float32, True)
    assert arithmetic_of(untrained("copynet", tf32=False), update) == (torch.float32, False)
    assert (torch.backends.cuda.matmul.fp32_precision, torch.backends.cudnn.rnn.fp32_precision) == before
    assert torch.backends.cudnn.allow_tf32  # torch's older switch, which raises if the two were left at odds


@pytest.mark.parametrize("name", ["seq2seq", "nqg++"])
def test_recurrent_layers_stay_in_fp32_under_bf16(untrained, name):
    model, types = untrained(name, precision="bf16"), set()
    for layer in model.modules():
        if isinstance(layer, nn.RNNBase | nn.RNNCellBase):
            layer.register_forward_hook(lambda _, inputs, outputs: types.add(outputs[0].dtype))
    assert arithmetic_of(model, update)[0] == torch.bfloat16
    assert types == {torch.float32}


def test_a_new_run_stores_its_arithmetic_but_not_its_device(synthetic_dataset, stand_ins, tmp_path):
    settings = stand_ins.settings("copynet", max_steps=1, device="cpu", select_by="loss")
    sqg_models.train(synthetic_dataset, model="copynet", output=tmp_path / "run", settings=settings)
    stored = json.loads((tmp_path / "run/run.json").read_text())["settings"]
    assert (stored["tf32"], stored["generation_precision"], "device" in stored) == (True, "auto", False)
