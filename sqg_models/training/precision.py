"""Mixed precision, for the models and hardware that gain from it."""

from contextlib import AbstractContextManager

import torch

from sqg_models.models.bases.generator import AnyGenerator


def mixed_precision(model: AnyGenerator) -> AbstractContextManager[object]:
    """Autocast as the model's settings ask. Accelerate's own would fix one precision for the whole process."""
    precision = model.settings.precision
    enabled = precision == "bf16" or (precision == "auto" and _gains_from_bf16(model))
    return torch.autocast(model.device.type, torch.bfloat16, enabled=enabled)


def _gains_from_bf16(model: AnyGenerator) -> bool:
    # Recurrent models stay in fp32: on a GPU, autocast would run cuDNN's layers in fp16, without loss scaling.
    if not model.large_matrices:
        return False
    if model.device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return any(torch.cpu.get_capabilities().get(name) for name in ("avx512_bf16", "amx_bf16"))
