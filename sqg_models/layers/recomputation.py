"""Gradient checkpointing (Chen et al. 2016): a layer keeps only its inputs, and runs again in the backward pass."""

from typing import Any

import torch
from torch import nn
from torch.utils.checkpoint import checkpoint


class Recomputable(nn.Module):
    """A layer whose inner values take much more memory than its inputs."""

    recomputed = False

    def __call__(self, *inputs: Any, **named: Any) -> Any:
        if self.recomputed and torch.is_grad_enabled():
            return checkpoint(super().__call__, *inputs, use_reentrant=False, **named)
        return super().__call__(*inputs, **named)


def enable_gradient_checkpointing(module: nn.Module) -> int:
    """Turn it on for the outermost `Recomputable` layers and Hugging Face models in `module`. Gives their number."""
    if isinstance(module, Recomputable):
        module.recomputed = True
        return 1
    if getattr(module, "supports_gradient_checkpointing", False):
        backbone: Any = module  # transformers has renamed the method within the versions that we support
        enable = getattr(backbone, "activation_checkpointing_enable", None) or backbone.gradient_checkpointing_enable
        enable({"use_reentrant": False})
        return 1
    return sum(map(enable_gradient_checkpointing, module.children()))
