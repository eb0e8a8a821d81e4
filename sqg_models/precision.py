"""Faster arithmetic, bf16 and TF32, for the models and hardware that gain from it."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from typing import Any

import torch
from accelerate.utils import convert_to_fp32
from torch import nn

from sqg_data.errors import SqgError
from sqg_models.hardware import has_bf16
from sqg_models.models.bases.generator import AnyGenerator
from sqg_models.settings.hardware import Precision


def mixed_precision(model: AnyGenerator) -> AbstractContextManager[object]:
    """Autocast for a forward pass of training, as `precision` asks."""
    return _autocast(model, model.settings.precision)


@contextmanager
def generation_precision(model: AnyGenerator) -> Iterator[None]:
    """The arithmetic of generating, as `generation_precision` and `tf32` ask."""
    precision = model.settings.generation_precision
    if precision == "auto" and model.device.type == "cpu":
        precision = "fp32"  # so that a run asks the same questions on every CPU
    with tensor_float_32(enabled=model.settings.tf32), _autocast(model, precision):
        yield


@contextmanager
def tensor_float_32(*, enabled: bool) -> Iterator[None]:
    """Allow or forbid TF32 in CUDA's matrix products and recurrent layers. The earlier choice then returns."""
    backends: Any = torch.backends
    libraries = [backends.cuda.matmul, backends.cudnn.conv, backends.cudnn.rnn]
    usual = [library.fp32_precision for library in libraries]
    for library in libraries:
        library.fp32_precision = "tf32" if enabled else "ieee"
    try:
        yield
    finally:
        for library, precision in zip(libraries, usual, strict=True):
            library.fp32_precision = precision


def _autocast(model: AnyGenerator, precision: Precision) -> AbstractContextManager[object]:
    device = model.device
    enabled = precision == "bf16" or (precision == "auto" and model.large_matrices and has_bf16(device))
    if enabled:
        if device.type == "cuda" and not torch.cuda.is_bf16_supported():
            raise SqgError("This GPU has no bf16. Leave precision and generation_precision at auto.")
        _keep_recurrence_in_fp32(model)
    return torch.autocast(device.type, torch.bfloat16, enabled=enabled)


def _keep_recurrence_in_fp32(model: nn.Module) -> None:
    """Whatever type autocast is given, it runs cuDNN's recurrent layers in fp16, where small gradients vanish.

    The change lasts, since gradient checkpointing runs a layer again after the forward pass has ended.
    """
    for layer in model.modules():
        if isinstance(layer, nn.RNNBase | nn.RNNCellBase) and "forward" not in vars(layer):
            vars(layer)["forward"] = partial(_in_fp32, layer.forward)


def _in_fp32(forward: Callable[..., object], inputs: Any, *state: object, **named: object) -> object:
    with torch.autocast(inputs.data.device.type, enabled=False):  # `data` is that of a packed sequence too
        return forward(inputs.float(), *convert_to_fp32(state), **convert_to_fp32(named))
