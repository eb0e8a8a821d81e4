import pytest
import torch
from torch import nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from sqg_models.layers.recurrent import BiRNN


@pytest.mark.parametrize("cell", [nn.LSTM, nn.GRU])
def test_equals_torchs_packed_bidirectional_network(cell):
    torch.manual_seed(0)
    ours, theirs = BiRNN(cell, 5, 8, layers=2), cell(5, 4, 2, batch_first=True, bidirectional=True)
    theirs.load_state_dict(
        {
            name.replace("l0", f"l{depth}{suffix}"): weights
            for suffix, direction in (("", ours.forwards), ("_reverse", ours.backwards))
            for depth, layer in enumerate(direction)
            for name, weights in layer.state_dict().items()
        }
    )
    x, lengths = torch.randn(3, 6, 5), torch.tensor([6, 4, 1])
    mask = torch.arange(6) < lengths[:, None]

    states, summary = ours(x, mask)

    packed, last = theirs(pack_padded_sequence(x, lengths, batch_first=True))
    hidden = last[0] if cell is nn.LSTM else last
    torch.testing.assert_close(states[mask], pad_packed_sequence(packed, batch_first=True)[0][mask])
    torch.testing.assert_close(summary, torch.cat([hidden[-2], hidden[-1]], dim=-1))
