"""One update of the weights: this process's share of a batch, in micro-batches whose gradients accumulate."""

import random
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import reduce
from typing import Any

import torch
from accelerate import Accelerator
from torch import Tensor, nn
from torch.nn.parallel import DistributedDataParallel

from sqg_data.notices import warn
from sqg_models.hardware import is_asynchronous, to_device
from sqg_models.inputs.batches import Example, micro_batches
from sqg_models.layers.recomputation import enable_gradient_checkpointing
from sqg_models.models.bases.generator import AnyGenerator, Settings
from sqg_models.precision import mixed_precision, tensor_float_32
from sqg_models.training.optimization import make_optimizer

Batch = Sequence[Example]


class Updater:
    """Updates a model without synchronising with its device.

    `Accelerator.prepare` is not used, since it lets a launcher's saved precision and accumulation override the run's.
    """

    def __init__(self, model: AnyGenerator, accelerator: Accelerator) -> None:
        self.model = model
        self.settings: Settings = model.settings
        self.optimizer = make_optimizer(model, self.settings)
        if self.settings.gradient_checkpointing and not enable_gradient_checkpointing(model):
            warn("This model has no layer for gradient_checkpointing to recompute, so it saves no memory.")
        self._rank, self._processes = accelerator.process_index, accelerator.num_processes
        # Settings such as ablations leave some parameters out of the loss.
        self._replicas = DistributedDataParallel(model, find_unused_parameters=True) if self._processes > 1 else None
        self._loader = ThreadPoolExecutor(1, "loader")
        self._loaded: tuple[Batch, list[Any]] | None = None

    def update(
        self, batch: Batch, *, step: int, progress: float, rate: float, upcoming: Batch | None = None
    ) -> dict[str, Tensor]:
        """Learn from `batch`, and meanwhile load the `upcoming` one. Gives the losses per token, on the device."""
        torch.manual_seed(random.Random(f"{self.settings.seed}:{step}:{self._rank}").getrandbits(63))
        # The processes' gradients are averaged, and one that is left without examples must still join in.
        scale = self._processes / sum(example.target_tokens for example in batch) if self.share(batch) else 0.0
        totals: dict[str, Tensor] = {}
        with self._loading(batch, upcoming) as parts, tensor_float_32(enabled=self.settings.tf32):
            for number, part in enumerate(parts, 1):
                with self._averaging_gradients(enabled=number == len(parts)):
                    for name, loss in self._backward(part, progress, scale).items():
                        totals[name] = totals[name] + loss if name in totals else loss
            nn.utils.clip_grad_norm_(self.model.parameters(), self.settings.max_gradient_norm)
            for group in self.optimizer.param_groups:
                group["lr"] = rate
            self.optimizer.step()
            self.optimizer.zero_grad()
        return totals

    def share(self, batch: Batch) -> Batch:
        """This process's examples."""
        return batch[self._rank :: self._processes]

    def _backward(self, part: object, progress: float, scale: float) -> dict[str, Tensor]:
        with mixed_precision(self.model):
            summed = (self._replicas or self.model)(to_device(part, self.model.device), progress)
        losses = {name: scale * loss for name, loss in summed.items()}
        torch.autograd.backward(reduce(torch.add, losses.values()))
        return {name: loss.detach() for name, loss in losses.items()}

    def _averaging_gradients(self, *, enabled: bool) -> AbstractContextManager[object]:
        return nullcontext() if enabled or self._replicas is None else self._replicas.no_sync()

    @contextmanager
    def _loading(self, batch: Batch, upcoming: Batch | None) -> Iterator[list[Any]]:
        """The collated micro-batches. The loader works only within the block, so never beside a validation."""
        loaded, self._loaded = self._loaded, None
        parts = loaded[1] if loaded and loaded[0] is batch else self._collate(batch)
        if upcoming is None or not is_asynchronous(self.model.device):  # on a CPU it would take a core from the model
            yield parts
            return
        future = self._loader.submit(self._collate, upcoming)
        yield parts
        self._loaded = upcoming, future.result()

    def _collate(self, batch: Batch) -> list[Any]:
        parts = micro_batches(self.share(batch) or batch[:1], self.settings.micro_batch_size)
        return [self.model.collate(part) for part in parts]
