"""Where models run: a CPU, a GPU, or several processes under `accelerate launch`."""

import atexit
import os

import joblib
import torch
from accelerate import Accelerator, DistributedDataParallelKwargs


def cpu_threads() -> int:
    """As many as torch would use, but within a container's CPU limit, which it overlooks. OMP_NUM_THREADS decides."""
    threads = torch.get_num_threads()
    return threads if "OMP_NUM_THREADS" in os.environ else min(threads, joblib.cpu_count())


def make_accelerator() -> Accelerator:
    if (threads := cpu_threads()) < torch.get_num_threads():
        torch.set_num_threads(threads)
    # Settings such as ablations leave some parameters out of the loss.
    distributed = DistributedDataParallelKwargs(find_unused_parameters=True)
    return Accelerator(cpu=not torch.cuda.is_available(), kwargs_handlers=[distributed])


@atexit.register
def _leave_process_group() -> None:
    """Otherwise its threads may outlive the interpreter, and abort a process whose work is done."""
    if torch.distributed.is_available() and torch.distributed.is_initialized():
        torch.distributed.destroy_process_group()


def is_main_process() -> bool:
    """Whether this is the process that prints results."""
    return bool(make_accelerator().is_main_process)
