"""The next word's distribution: a softmax over the question words, mixed with a pointer into the source.

Output ids below V are question words. A source word that is not one has the id V + its first position.
"""

from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor

from sqg_models.inputs.vocabulary import PAD, UNKNOWN

_TINY = 1e-12


class Source(NamedTuple):
    """An encoded text that a decoder attends to and copies from."""

    states: Tensor  # (B, S, D)
    mask: Tensor  # (B, S)
    source_as_output: Tensor  # (B, S)


class Pointer(NamedTuple):
    """The copying half of a pointer-generator (See et al. 2017). `...` is (B,), (B, T) or any other rows."""

    generate: Tensor  # (...) the probability of generating rather than copying
    attention: Tensor  # (..., S)
    source: Tensor  # (..., S) the source words' output ids; may broadcast

    def at(self, step: int) -> "Pointer":
        """(B, T, ...) -> (B, ...)."""
        return Pointer(*(part[:, step] for part in self))

    def attention_on(self, words: Tensor) -> Tensor:
        """The attention (...) on all the source positions that hold `words` (...)."""
        return (self.attention * (self.source == words[..., None])).sum(-1)


def next_word_log_probs(logits: Tensor, pointer: Pointer | None = None) -> Tensor:
    """logits: (B, V). Gives (B, V), or with a pointer (B, V + S)."""
    return logits.float().log_softmax(-1) if pointer is None else next_word_probs(logits, pointer).log()


def next_word_probs(logits: Tensor, pointer: Pointer | None = None) -> Tensor:
    """logits: (..., V). Gives (..., V), or with a pointer (..., V + S)."""
    if pointer is None:
        return logits.float().softmax(-1)
    generate = pointer.generate.float()[..., None]
    probs = F.pad(generate * logits.float().softmax(-1), (0, pointer.source.size(-1)))
    return probs.scatter_add(-1, pointer.source.expand_as(pointer.attention), (1 - generate) * pointer.attention)


def likelihood_loss(logits: Tensor, targets: Tensor, pointer: Pointer | None = None, smoothing: float = 0.0) -> Tensor:
    """The negative log-likelihood of `targets` (...) under `logits` (..., V), summed over all but padding."""
    return -(log_likelihoods(logits, targets, pointer, smoothing) * (targets != PAD)).sum()


def log_likelihoods(logits: Tensor, targets: Tensor, pointer: Pointer | None = None, smoothing: float = 0.0) -> Tensor:
    """The log-likelihood of each of `targets` (...) under `logits` (..., V)."""
    log_probs = logits.float().log_softmax(-1)
    can_generate = targets < logits.size(-1)
    likelihood = log_probs.gather(-1, torch.where(can_generate, targets, UNKNOWN)[..., None])[..., 0]
    if pointer is not None:
        generate = pointer.generate.float()
        copied = pointer.attention_on(targets)
        likelihood = (generate * likelihood.exp() * can_generate + (1 - generate) * copied + _TINY).log()
    if smoothing:
        likelihood = (1 - smoothing) * likelihood + smoothing * log_probs.mean(-1)
    return likelihood


def switch_loss(logits: Tensor, targets: Tensor, pointer: Pointer, copied: Tensor, smoothing: float = 0.0) -> Tensor:
    """Like `likelihood_loss`, but with a supervised switch: copy where `copied` (...) is True, else generate."""
    generate = pointer.generate.float()
    by_copying = ((1 - generate) * pointer.attention_on(targets) + _TINY).log()
    by_generating = (generate + _TINY).log() + log_likelihoods(logits, targets, smoothing=smoothing)
    return -(torch.where(copied, by_copying, by_generating) * (targets != PAD)).sum()
