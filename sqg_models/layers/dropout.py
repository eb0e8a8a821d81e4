"""Variational dropout (Gal and Ghahramani 2016), and a context manager that disables dropout."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch.nn.functional as F
from torch import Tensor, nn


class VariationalDropout(nn.Dropout):
    """Drops the same features at every position of a row (B, S, D)."""

    def forward(self, input: Tensor) -> Tensor:
        if not self.training:
            return input
        return input * F.dropout(input.new_ones(input.size(0), 1, input.size(2)), self.p)


@contextmanager
def without_dropout(model: nn.Module) -> Iterator[None]:
    """Set every dropout rate to zero. Under `eval()`, cuDNN's recurrent layers would give no gradients."""
    places: list[tuple[nn.Module, str]] = [(part, "p") for part in model.modules() if isinstance(part, nn.Dropout)]
    places += [(part, "dropout") for part in model.modules() if isinstance(part, nn.RNNBase)]
    rates = [getattr(*place) for place in places]
    for part, name in places:
        setattr(part, name, 0.0)
    try:
        yield
    finally:
        for (part, name), rate in zip(places, rates, strict=True):
            setattr(part, name, rate)
