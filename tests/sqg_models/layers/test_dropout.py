import torch
from torch import nn

from sqg_models.layers.dropout import VariationalDropout, without_dropout


def test_without_dropout_covers_recurrent_layers_and_restores_the_rates():
    model = nn.Sequential(VariationalDropout(0.5), nn.LSTM(16, 16, num_layers=2, dropout=0.5))
    words = torch.ones(2, 3, 16)
    with without_dropout(model):
        assert torch.equal(model(words)[0], model(words)[0])
        assert model.training
    assert (model[0].p, model[1].dropout) == (0.5, 0.5)
