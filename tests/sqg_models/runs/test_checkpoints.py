"""Reading a run's checkpoint while its training replaces it."""

import subprocess
import sys

import pytest
import torch
from torch import nn

from sqg_models.runs.checkpoints import load_state, load_weights, save_checkpoint
from sqg_models.runs.state import TrainingState

# The two states differ in length, so the weights begin at another byte in each file.
STEPS = (1, 10**16)
READS = 500
KEEP_REPLACING = """
import itertools, os, sys
for version in itertools.cycle(sys.argv[1:]):
    os.link(version, "draft")
    os.replace("draft", "last.safetensors")
"""


class Model(nn.Linear):
    def stored_parameters(self):
        return dict(self.named_parameters())


def model_at(step):
    torch.manual_seed(step)
    return Model(8, 8)


@pytest.fixture
def changing_checkpoint(tmp_path):
    path = tmp_path / "last.safetensors"
    save_checkpoint(path, model_at(STEPS[0]), None, TrainingState(step=STEPS[0]))
    for step in STEPS:
        save_checkpoint(tmp_path / str(step), model_at(step), None, TrainingState(step=step))
    with subprocess.Popen([sys.executable, "-c", KEEP_REPLACING, *map(str, STEPS)], cwd=tmp_path) as writer:
        try:
            while load_state(path).step == STEPS[0]:
                assert writer.poll() is None
            yield path
        finally:
            writer.kill()


@pytest.mark.skipif(sys.platform == "win32", reason="Windows does not replace a file that is open")
def test_a_checkpoint_replaced_while_it_is_read_gives_the_old_weights_or_the_new(changing_checkpoint):
    saved, model = [model_at(step) for step in STEPS], model_at(0)
    for _ in range(READS):
        load_weights(changing_checkpoint, model)
        assert any(all(map(torch.equal, model.parameters(), version.parameters())) for version in saved)
