"""Where models run: a CPU, a GPU, or several processes under `accelerate launch`.

A GPU works through a queue while the host runs ahead. The host synchronises, which is to wait until that queue is
empty, whenever it reads a value or a size that only the GPU knows, or copies a tensor over in the ordinary way. So
whatever depends on a batch's contents alone is worked out in `collate`, and tensors travel by `to_device`.
"""

import atexit
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TypeVar

import joblib
import torch
from accelerate import Accelerator
from accelerate.utils import recursively_apply, send_to_device

from sqg_data.errors import SqgError, TooLargeError
from sqg_data.notices import quoted

DEVICE_VARIABLE = "SQG_DEVICE"
HOST = torch.device("cpu")

_DEVICE_NAME = re.compile(r"(cpu|cuda|mps)(:(0|[1-9][0-9]?))?")
_OUT_OF_MEMORY = re.compile("can't allocate memory|out of memory|STATUS_ALLOC_FAILED")

T = TypeVar("T")


def cpu_threads() -> int:
    """As many as torch would use, but within a container's CPU limit, which it overlooks. OMP_NUM_THREADS decides."""
    threads = torch.get_num_threads()
    return threads if "OMP_NUM_THREADS" in os.environ else min(threads, joblib.cpu_count())


def make_accelerator() -> Accelerator:
    """The processes that share the work. For where a model runs, see `choose_device`."""
    if (threads := cpu_threads()) < torch.get_num_threads():
        torch.set_num_threads(threads)
    return Accelerator(cpu=not torch.cuda.is_available())


@atexit.register
def _leave_process_group() -> None:
    """Otherwise its threads may outlive the interpreter, and abort a process whose work is done."""
    if torch.distributed.is_available() and torch.distributed.is_initialized():
        torch.distributed.destroy_process_group()


def is_main_process() -> bool:
    """Whether this is the process that prints results."""
    return bool(make_accelerator().is_main_process)


def choose_device(name: str = "auto") -> torch.device:
    """The device that the `device` setting names."""
    accelerator, source = make_accelerator(), "device"
    usual: torch.device = accelerator.device
    if name == "auto":
        name, source = os.environ.get(DEVICE_VARIABLE) or "auto", DEVICE_VARIABLE
    name = name.strip().lower()
    if name in ("auto", usual.type):
        return usual
    if not _DEVICE_NAME.fullmatch(name):
        raise SqgError(f"Unknown {source} {quoted(name)}. Choose from auto, cpu, cuda, cuda:N and mps.")
    if accelerator.num_processes > 1:
        raise SqgError(
            f"{source}={name}: each of several processes has its own device. Choose GPUs with CUDA_VISIBLE_DEVICES."
        )
    device = torch.device(name)
    if device.type != "cpu":
        count = torch.get_device_module(device).device_count()
        if (device.index or 0) >= count:
            raise SqgError(
                f"{source}={name}: torch {torch.__version__} finds {count or 'no'} {device.type.upper()} "
                f"device{'s' * (count > 1)} here. Choose another, or see what is missing: sqg doctor"
            )
    if device.type == "cuda" and device.index is not None:
        torch.cuda.set_device(device)
    return device


def has_bf16(device: torch.device) -> bool:
    """Whether the device computes in bf16 natively. Emulating it is slower than fp32."""
    if device.type == "cuda":
        with torch.cuda.device(device):
            return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return device.type == "cpu" and any(torch.cpu.get_capabilities().get(name) for name in ("avx512_bf16", "amx_bf16"))


def is_asynchronous(device: torch.device) -> bool:
    """Whether the device works while the host does, so that some wasted work costs less than synchronising."""
    return device != HOST


def to_device(nested: T, device: torch.device) -> T:
    """Copy the tensors in `nested` from the host, without synchronising."""
    if device.type == "cuda":  # only page-locked memory is copied in the background
        nested = recursively_apply(lambda tensor: tensor.contiguous().pin_memory() if tensor.is_cpu else tensor, nested)
    moved: T = send_to_device(nested, device, non_blocking=True)
    return moved


def is_out_of_memory(error: BaseException) -> bool:
    """torch has no single exception for all devices and libraries."""
    return isinstance(error, MemoryError) or (
        isinstance(error, RuntimeError) and bool(_OUT_OF_MEMORY.search(str(error)))
    )


@contextmanager
def advising_on_memory(generation_batch_size: int) -> Iterator[None]:
    """Running out of memory without gradients, as in generating or validating, names the setting to lower."""
    try:
        yield
    except (MemoryError, RuntimeError) as error:
        if not is_out_of_memory(error):
            raise
        smaller = f"generation_batch_size={max(generation_batch_size // 4, 1)}"
        raise TooLargeError(
            f"Out of memory with generation_batch_size={generation_batch_size}. "
            f"Add --set {smaller if generation_batch_size > 1 else 'beam_size=1, or use a smaller model'}."
        ) from error
