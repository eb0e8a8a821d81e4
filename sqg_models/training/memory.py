"""After running out of memory: finding the settings that fit, by trying them."""

import gc
from collections.abc import Iterator, Sequence
from functools import reduce

import torch

from sqg_models.hardware import is_asynchronous, is_out_of_memory
from sqg_models.inputs.batches import Example, micro_batches
from sqg_models.layers.recomputation import enable_gradient_checkpointing
from sqg_models.models.bases.generator import Settings
from sqg_models.precision import mixed_precision
from sqg_models.training.updates import Batch, Updater

_ADAM_MOMENTS = 2
# Smaller micro-batches leave a GPU mostly idle, so recomputing is then the cheaper way to save memory.
_SMALL_MICRO_BATCH = 4


def memory_advice(updater: Updater, failed: Batch, examples: Sequence[Example], progress: float) -> str:
    """What to do, now that the batch `failed` has not fitted. Call it once the exception, with its tensors, is gone."""
    settings, device = updater.settings, updater.model.device
    failed = updater.share(failed) or failed[:1]
    longest = sorted(examples, key=lambda example: example.length, reverse=True)
    updater.optimizer.zero_grad()
    for size, recomputing in _candidates(settings, sum(example.questions for example in failed)):
        options = f"--resume --set micro_batch_size={size}{' --set gradient_checkpointing=true' * recomputing}"
        if not is_asynchronous(device):  # the system may kill a process that tries out the host's limit
            return f"Try {options}, which gives the same updates."
        if all(_fits(updater, micro_batches(each, size)[0], progress, recomputing) for each in (longest, failed)):
            return f"With {options}, the longest examples fit, and the updates are the same."
    smaller = "an adapter (adapter_rank=8), " * ("adapter_rank" in type(settings).model_fields)
    return f"Not even one example fits at a time. Use {smaller}a smaller model, or a device with more memory."


def _candidates(settings: Settings, questions: int) -> Iterator[tuple[int, bool]]:
    """Values of micro_batch_size and gradient_checkpointing, from the fastest to the most frugal."""
    size, recomputing = min(settings.micro_batch_size or questions, questions), settings.gradient_checkpointing
    while size > 1 or not recomputing:
        if size < 2 * _SMALL_MICRO_BATCH and not recomputing:
            recomputing = True
        else:
            size //= 2
        yield size, recomputing


def _fits(updater: Updater, part: Batch, progress: float, recomputing: bool) -> bool:
    model = updater.model
    trained = [parameter for parameter in model.parameters() if parameter.requires_grad]
    if recomputing:
        enable_gradient_checkpointing(model)
    gc.collect()
    try:
        # Room for the accumulated gradients, and for the moments that Adam makes only in its first update.
        copies = 1 + _ADAM_MOMENTS * (updater.settings.optimizer == "adam" and not updater.optimizer.state)
        _reserved = [torch.empty_like(parameter) for parameter in trained * copies]
        with mixed_precision(model):
            loss = reduce(torch.add, model(model.batch(part), progress).values())
        torch.autograd.grad(loss, trained, allow_unused=True)  # `backward` would call on the other processes
    except RuntimeError as error:
        if not is_out_of_memory(error):
            raise
        return False
    return True
