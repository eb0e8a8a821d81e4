"""Where a model runs, and with what arithmetic. Like the decoding settings, these can change after training."""

from typing import Literal

from pydantic import Field

from sqg_models.settings.base import BaseSettings

Precision = Literal["auto", "fp32", "bf16"]


class HardwareSettings(BaseSettings):
    device: str = Field(default="auto", exclude=True)  # a run must open on any other machine
    """cpu, cuda, cuda:N or mps. auto is SQG_DEVICE if that is set, or else CUDA if there is one. It is not stored."""
    tf32: bool = False
    """Let a CUDA GPU multiply fp32 matrices in TF32, which is faster and keeps about three digits."""
    generation_precision: Precision = "fp32"
    """Precision in generating. auto uses bf16 where a GPU has it and the model gains from it."""
