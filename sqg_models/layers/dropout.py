"""Variational dropout (Gal and Ghahramani 2016)."""

import torch.nn.functional as F
from torch import Tensor, nn


class VariationalDropout(nn.Dropout):
    """Drops the same features at every position of a row (B, S, D)."""

    def forward(self, input: Tensor) -> Tensor:
        if not self.training:
            return input
        return input * F.dropout(input.new_ones(input.size(0), 1, input.size(2)), self.p)
