"""What a training shows as it goes: a progress bar, a line for each validation, and TensorBoard curves."""

import math
from pathlib import Path
from types import TracebackType
from typing import Self

from torch import Tensor
from torch.utils.tensorboard import SummaryWriter

from sqg_data.errors import SqgError
from sqg_data.progress import ProgressBar, note
from sqg_models.runs.state import Validation

# Reading a loss waits for the device, so losses pile up there for this many steps.
STEPS_PER_REPORT = 10


def require_finite(loss: float, step: int) -> None:
    if not math.isfinite(loss):
        raise SqgError(f"The loss is no longer a number at step {step:,}. Train again with a lower learning_rate.")


class Reporter:
    def __init__(self, folder: Path, first_step: int, *, is_main: bool) -> None:
        self._bar = ProgressBar("Training", total=1.0, visible=is_main)
        self._curves = SummaryWriter(folder, purge_step=first_step + 1) if is_main else None
        self._pending: list[dict[str, Tensor]] = []

    def __enter__(self) -> Self:
        self._bar.__enter__()
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, traceback: TracebackType | None
    ) -> None:
        self._bar.__exit__(kind, error, traceback)
        if self._curves:
            self._curves.close()

    def step(self, step: int, progress: float, rate: float, losses: dict[str, Tensor]) -> None:
        self._pending.append(losses)
        if len(self._pending) == STEPS_PER_REPORT:
            means = self.settle(step)
            self._plot("train", step, {"learning_rate": rate})
            self._bar.update(progress, f"step {step:,}, loss {sum(means.values()):.3f}")

    def settle(self, step: int) -> dict[str, float]:
        """Plot and return the mean losses since the last call. Raises if the training has diverged."""
        pending, self._pending = self._pending, []
        names = dict.fromkeys(name for losses in pending for name in losses)
        means = {name: float(sum(losses.get(name, 0.0) for losses in pending)) / len(pending) for name in names}
        require_finite(sum(means.values()), step)
        self._plot("train", step, means)
        return means

    def validation(self, validation: Validation, is_best: bool) -> None:
        self._plot("validation", validation.step, validation.scores)
        if self._curves and validation.scores:
            shown = [name for name in ("loss", "bleu_3", "bleu_4", "rouge_l") if name in validation.scores]
            scores = ", ".join(f"{name} {validation.scores[name]:.2f}" for name in shown)
            note(f"Epoch {validation.epoch:.2f}, {validation.minutes:.1f} min: {scores}{' (best)' * is_best}")

    def _plot(self, group: str, step: int, values: dict[str, float]) -> None:
        if self._curves:
            for name, value in values.items():
                self._curves.add_scalar(f"{group}/{name}", value, step)
