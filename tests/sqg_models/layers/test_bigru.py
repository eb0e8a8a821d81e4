import pytest
import torch

from sqg_models.inputs.ragged import Ragged
from sqg_models.layers.bigru import BiGRU


@pytest.mark.parametrize("lengths", [[3, 1, 5, 2], [1]], ids=str)
def test_stepping_together_gives_torchs_states_and_gradients(lengths):
    torch.manual_seed(0)
    gru, layout, x = BiGRU(5, 4), Ragged.of(lengths), torch.randn(sum(lengths), 5, requires_grad=True)

    def outcome(states, last):
        states = layout.unpad(states)
        return states, last, torch.autograd.grad(states.square().sum() + last.sum(), [x, *gru.parameters()])

    torch.testing.assert_close(outcome(*gru.read(x, layout)), outcome(*gru(layout.pad(x), layout.mask)))
