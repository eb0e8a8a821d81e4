"""Where models run: a CPU, a GPU, or several processes under `accelerate launch`."""

import torch
from accelerate import Accelerator, DistributedDataParallelKwargs


def make_accelerator() -> Accelerator:
    # Settings such as ablations leave some parameters out of the loss.
    distributed = DistributedDataParallelKwargs(find_unused_parameters=True)
    return Accelerator(cpu=not torch.cuda.is_available(), kwargs_handlers=[distributed])


def is_main_process() -> bool:
    """Whether this is the process that prints results."""
    return bool(make_accelerator().is_main_process)
