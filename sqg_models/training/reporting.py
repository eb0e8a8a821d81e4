"""Training logs: a progress bar, a line for each validation, TensorBoard curves, and any other trackers."""

import math
import textwrap
from collections.abc import Sequence
from pathlib import Path
from types import TracebackType
from typing import Self

import torch
from torch import Tensor
from torch.utils.tensorboard import SummaryWriter

from sqg_data.errors import SqgError
from sqg_data.progress import ProgressBar, note
from sqg_data.terminal import printable
from sqg_models.runs.state import Validation
from sqg_models.training.trackers import Log
from sqg_models.training.validation import Sample

# Reading a loss synchronises with the device, so losses are read only every so many steps.
STEPS_PER_REPORT = 10
SHOWN_CHARACTERS = 100  # of a sample's answer or question


def require_finite(loss: float, step: int) -> None:
    if not math.isfinite(loss):
        raise SqgError(f"The loss is no longer a number at step {step:,}. Train again with a lower learning_rate.")


class Reporter:
    def __init__(self, folder: Path, first_step: int, also_log: Log | None, *, is_main: bool) -> None:
        self._also_log = also_log
        self._bar = ProgressBar("Training", total=1.0, visible=is_main)
        self._tensorboard = SummaryWriter(folder, purge_step=first_step + 1) if is_main else None
        self._pending: list[dict[str, Tensor]] = []
        self._shown_loss = ""

    def __enter__(self) -> Self:
        self._bar.__enter__()
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, traceback: TracebackType | None
    ) -> None:
        self._bar.__exit__(kind, error, traceback)
        if self._tensorboard:
            self._tensorboard.close()

    def step(self, step: int, progress: float, rate: float, losses: dict[str, Tensor]) -> None:
        self._pending.append(losses)
        if step % STEPS_PER_REPORT == 0:
            self._shown_loss = f", loss {sum(self.flush(step).values()):.3f}"
            self._log("train", step, {"learning_rate": rate})
        self._bar.update(progress, f"step {step:,}{self._shown_loss}")

    def flush(self, step: int) -> dict[str, float]:
        """Log and return the mean losses since the last call. Raises if the training has diverged."""
        pending, self._pending = self._pending, []
        names = dict.fromkeys(name for losses in pending for name in losses)
        sums = [torch.stack([losses[name].float() for losses in pending if name in losses]).sum() for name in names]
        means = dict(zip(names, (torch.stack(sums) / len(pending)).tolist(), strict=True)) if sums else {}
        require_finite(sum(means.values()), step)
        self._log("train", step, means)
        return means

    def validation(self, validation: Validation, is_best: bool, samples: Sequence[Sample]) -> None:
        self._log("validation", validation.step, validation.scores)
        if self._tensorboard and validation.scores:
            shown = [name for name in ("loss", "bleu_3", "bleu_4", "rouge_l") if name in validation.scores]
            scores = ", ".join(f"{name} {validation.scores[name]:.2f}" for name in shown)
            note(f"Epoch {validation.epoch:.2f}, {validation.minutes:.1f} min: {scores}{' (best)' * is_best}")
        if self._tensorboard and samples:
            lines = "\n".join(map(_as_line, samples))
            note(textwrap.indent(lines, "  "))
            # Indented, since TensorBoard reads text as Markdown.
            self._tensorboard.add_text("validation/questions", textwrap.indent(lines, "    "), validation.step)

    def _log(self, group: str, step: int, values: dict[str, float]) -> None:
        if self._tensorboard:
            for name, value in values.items():
                self._tensorboard.add_scalar(f"{group}/{name}", value, step)
        if self._also_log and values:
            self._also_log({f"{group}/{name}": value for name, value in values.items()}, step)


def _as_line(sample: Sample) -> str:
    answer, question, reference = (printable(" ".join(text.split())[:SHOWN_CHARACTERS]) for text in sample)
    return f"{question}  (answer: {answer}; reference: {reference})"
