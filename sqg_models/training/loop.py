"""The training loop. Batches and dropout depend only on the seed and the step, so resuming changes no result."""

import time
from collections.abc import Iterator, Sequence
from contextlib import nullcontext

import torch
from accelerate import Accelerator
from torch import Tensor, distributed

from sqg_data.errors import TooLargeError
from sqg_data.progress import note
from sqg_models.hardware import is_out_of_memory
from sqg_models.inputs.batches import Example, shuffled_batches
from sqg_models.models.bases.generator import AnyGenerator, Settings
from sqg_models.runs.checkpoints import load_optimizer, save_checkpoint, save_weights
from sqg_models.runs.run import BEST_FILE, LAST_FILE, TENSORBOARD_FOLDER, Run
from sqg_models.runs.state import TrainingState, Validation, stall_counts
from sqg_models.training.interruption import stop_requests
from sqg_models.training.memory import memory_advice
from sqg_models.training.optimization import learning_rate
from sqg_models.training.reporting import Reporter, require_finite
from sqg_models.training.trackers import tracking
from sqg_models.training.updates import Updater
from sqg_models.training.validation import Validator

# Under a time budget, an epoch may never end; validation still comes this often.
VALIDATIONS_PER_BUDGET = 4


class Trainer:
    """Continues a run from its last checkpoint, whose weights `model` holds."""

    def __init__(
        self,
        run: Run,
        model: AnyGenerator,
        examples: Sequence[Example],
        validator: Validator,
        accelerator: Accelerator,
        started: float,
    ) -> None:
        self.run, self.model, self.examples = run, model, examples
        self.validator, self.accelerator = validator, accelerator
        self.settings: Settings = model.settings
        self.state = run.state

        self.updater = Updater(model, accelerator)
        load_optimizer(run.path / LAST_FILE, self.updater.optimizer)
        # The hosts compare their clocks directly. Through the GPUs, each would have to wait for its own.
        self._hosts = distributed.new_group(backend="gloo") if accelerator.num_processes > 1 else None

        self._clock_origin = started - self.state.seconds
        if self.state.step == 0:
            (self.state.preparation_seconds,) = self._max_over_processes(self._seconds())
            if self.settings.minutes and self.state.preparation_seconds > 60 * self.settings.minutes / 2:
                note(f"Warning: preparing took {self.state.preparation_seconds / 60:.1f} of the run's minutes.")
        self._saved_at = self._seconds()
        self._epoch_batches = self._batches_of_epoch()

    def train(self, trackers: Sequence[str] = ()) -> TrainingState:
        """Train until a budget or the patience runs out. On Ctrl-C, save and raise KeyboardInterrupt."""
        self.model.train()
        curves, is_main = self.run.path / TENSORBOARD_FOLDER, self.accelerator.is_main_process
        with (
            tracking(list(trackers), self.run) if trackers and is_main else nullcontext() as also_log,
            stop_requests() as requested,
            Reporter(curves, self.state.step, also_log, is_main=is_main) as reporter,
        ):
            for batch in self._batches():
                # Each process has its own clock and signals, but all must take the same branches.
                self.state.seconds, interrupted = self._max_over_processes(self._seconds(), requested.is_set())
                if interrupted:  # before any validation, since a launcher allows only seconds to stop in
                    self._save(reporter)
                    note(f"Stopped at step {self.state.step:,}. To carry on, run it again (sqg train with --resume).")
                    raise KeyboardInterrupt
                if self._validation_is_due():
                    self._validate(reporter)
                if self._is_finished():
                    break
                if self.state.seconds - self._saved_at >= 60 * self.settings.checkpoint_minutes:
                    self._save(reporter)
                self._update(batch, reporter)
            if self._steps_since_validation():
                self._validate(reporter)
        return self.state

    def _batches(self) -> Iterator[list[Example]]:
        while True:
            if self.state.batches_done == len(self._epoch_batches):
                self.state.epoch, self.state.batches_done = self.state.epoch + 1, 0
                self._epoch_batches = self._batches_of_epoch()
            yield self._epoch_batches[self.state.batches_done]

    def _batches_of_epoch(self) -> list[list[Example]]:
        return shuffled_batches(self.examples, self.settings.batch_size, self.settings.seed, self.state.epoch)

    def _update(self, batch: list[Example], reporter: Reporter) -> None:
        progress = min(self._progress(), 1.0)
        rate = learning_rate(self.settings, progress, self.state)
        losses = self._try_to_update(batch, progress, rate)
        if losses is None:
            advice = memory_advice(self.updater, batch, self.examples, progress)
            raise TooLargeError(f"Out of memory on {self.model.device} at step {self.state.step + 1:,}. {advice}")
        self.state.step += 1
        self.state.batches_done += 1
        reporter.step(self.state.step, progress, rate, losses)

    def _try_to_update(self, batch: list[Example], progress: float, rate: float) -> dict[str, Tensor] | None:
        """The losses, or None if the memory ran out."""
        following = self.state.batches_done + 1
        upcoming = self._epoch_batches[following] if following < len(self._epoch_batches) else None
        try:
            return self.updater.update(batch, step=self.state.step, progress=progress, rate=rate, upcoming=upcoming)
        except (MemoryError, RuntimeError) as error:
            if not is_out_of_memory(error):
                raise
            return None

    def _validate(self, reporter: Reporter) -> None:
        state, began = self.state, self._seconds()
        scores = self.validator.scores()
        samples = self.validator.samples() if self.accelerator.is_main_process else []
        require_finite(scores.get("loss", 0.0), state.step)
        state.seconds, state.validation_seconds = self._max_over_processes(self._seconds(), self._seconds() - began)
        state.validations.append(
            Validation(step=state.step, epoch=self._epochs(), minutes=state.seconds / 60, scores=scores)
        )
        is_best = stall_counts(state, self.settings)[-1] == 0
        reporter.flush(state.step)
        reporter.validation(state.validations[-1], is_best, samples)
        if self.accelerator.is_main_process:
            # Written before the checkpoint: a run killed in between repeats these steps, and writes them again.
            if is_best:
                save_weights(self.run.path / BEST_FILE, self.model)
            self.run.store_scores(state)
        self._save(reporter)

    def _save(self, reporter: Reporter) -> None:
        reporter.flush(self.state.step)
        if self.accelerator.is_main_process:
            save_checkpoint(self.run.path / LAST_FILE, self.model, self.updater.optimizer, self.state)
        self._saved_at = self.state.seconds

    def _validation_is_due(self) -> bool:
        state, settings = self.state, self.settings
        if not self._steps_since_validation():
            return False
        minutes_since = state.seconds / 60 - (state.validations[-1].minutes if state.validations else 0)
        if settings.minutes and minutes_since >= settings.minutes / VALIDATIONS_PER_BUDGET:
            return True
        return state.step % settings.validate_every == 0 if settings.validate_every else state.batches_done == 0

    def _is_finished(self) -> bool:
        stalled = stall_counts(self.state, self.settings)[-1] if self.state.validations else 0
        out_of_patience = self.settings.patience is not None and stalled >= self.settings.patience
        return out_of_patience or (self.state.step > 0 and self._progress() >= 1)

    def _progress(self) -> float:
        """The spent share of the budget that is nearest to its end."""
        state, settings = self.state, self.settings
        shares = [self._epochs() / settings.epochs]
        if settings.max_steps:
            shares.append(state.step / settings.max_steps)
        if settings.minutes:
            for_updates = 60 * settings.minutes - state.preparation_seconds - state.validation_seconds
            shares.append((state.seconds - state.preparation_seconds) / for_updates if for_updates > 0 else 1.0)
        return max(shares)

    def _epochs(self) -> float:
        return self.state.epoch + self.state.batches_done / len(self._epoch_batches)

    def _steps_since_validation(self) -> int:
        return self.state.step - (self.state.validations[-1].step if self.state.validations else 0)

    def _seconds(self) -> float:
        return time.monotonic() - self._clock_origin

    def _max_over_processes(self, *values: float) -> list[float]:
        largest = torch.tensor(values, dtype=torch.float64)
        if self._hosts is not None:
            distributed.all_reduce(largest, distributed.ReduceOp.MAX, self._hosts)
        return largest.tolist()
