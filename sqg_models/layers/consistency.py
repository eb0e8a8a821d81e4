"""R-Drop (Liang et al. 2021): run a batch twice, under different dropout, and draw the two predictions together."""

from collections.abc import Sequence

import torch
from torch import Tensor

from sqg_models.inputs.vocabulary import PAD
from sqg_models.layers.copying import Pointer, likelihood_loss, next_word_probs

_TINY = 1e-12

Prediction = tuple[Tensor, Pointer | None]
"""Logits (..., V), and the pointer if there is one."""


def consistent_losses(
    passes: Sequence[Prediction], targets: Tensor, smoothing: float, weight: float
) -> dict[str, Tensor]:
    """The mean likelihood loss of one or two passes and, for two, their weighted symmetric KL divergence."""
    likelihoods = [likelihood_loss(logits, targets, pointer, smoothing) for logits, pointer in passes]
    losses = {"likelihood": torch.stack(likelihoods).mean()}
    if len(passes) > 1:
        first, second = (next_word_probs(*each) + _TINY for each in passes)
        divergences = ((first - second) * (first / second).log()).sum(-1) / 2  # (KL(p, q) + KL(q, p)) / 2
        losses["consistency"] = weight * (divergences * (targets != PAD)).sum()
    return losses
