"""Where models run: a CPU, a GPU, or several processes under `accelerate launch`."""

from contextlib import AbstractContextManager

import torch
from accelerate import Accelerator, DistributedDataParallelKwargs

from sqg_models.models.base import AnyGenerator


def make_accelerator() -> Accelerator:
    # Settings such as ablations leave some parameters out of the loss.
    distributed = DistributedDataParallelKwargs(find_unused_parameters=True)
    return Accelerator(cpu=not torch.cuda.is_available(), kwargs_handlers=[distributed])


def is_main_process() -> bool:
    """Whether this is the process that prints results."""
    return bool(make_accelerator().is_main_process)


def mixed_precision(model: AnyGenerator) -> AbstractContextManager[object]:
    """Autocast as the model's settings ask. Accelerate's own would fix one precision for the whole process."""
    precision = model.settings.precision
    enabled = precision == "bf16" or (precision == "auto" and _gains_from_bf16(model))
    return torch.autocast(model.device.type, torch.bfloat16, enabled=enabled)


def _gains_from_bf16(model: AnyGenerator) -> bool:
    # The other models are recurrent. On a GPU, autocast runs cuDNN's layers in fp16, without loss scaling.
    if not model.large_matrices:
        return False
    if model.device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return any(torch.cpu.get_capabilities().get(name) for name in ("avx512_bf16", "amx_bf16"))
