"""The training loop. Batches and dropout depend only on the seed and the step, so resuming changes no result."""

import random
import time
from collections.abc import Iterator, Sequence

import torch
from accelerate import Accelerator
from accelerate.utils import gather_object
from torch import Tensor

from sqg_data.progress import note
from sqg_models.inputs.batches import Example, shuffled_batches
from sqg_models.models.bases.generator import AnyGenerator, Settings
from sqg_models.runs.checkpoints import load_optimizer, save_checkpoint, save_weights
from sqg_models.runs.run import BEST_FILE, LAST_FILE, TENSORBOARD_FOLDER, Run
from sqg_models.runs.state import TrainingState, Validation, stall_counts
from sqg_models.training.interruption import stop_requests
from sqg_models.training.optimization import learning_rate, make_optimizer
from sqg_models.training.precision import mixed_precision
from sqg_models.training.reporting import Reporter, require_finite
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

        optimizer = make_optimizer(model, self.settings)
        load_optimizer(run.path / LAST_FILE, optimizer)
        self.replicas, self.optimizer = accelerator.prepare(model, optimizer)

        self._clock_origin = started - self.state.seconds
        if self.state.step == 0:
            (self.state.preparation_seconds,) = self._max_over_processes(self._seconds())
            if self.settings.minutes and self.state.preparation_seconds > 60 * self.settings.minutes / 2:
                note(f"Warning: preparing took {self.state.preparation_seconds / 60:.1f} of the run's minutes.")
        self._saved_at = self._seconds()
        self._epoch_batches = self._batches_of_epoch()

    def train(self) -> TrainingState:
        """Train until a budget or the patience runs out. On Ctrl-C, save and raise KeyboardInterrupt."""
        self.model.train()
        curves, is_main = self.run.path / TENSORBOARD_FOLDER, self.accelerator.is_main_process
        with stop_requests() as requested, Reporter(curves, self.state.step, is_main=is_main) as reporter:
            for batch in self._batches():
                # Each process has its own clock and signals, but all must take the same branches.
                self.state.seconds, interrupted = self._max_over_processes(self._seconds(), requested.is_set())
                if self._validation_is_due():
                    self._validate(reporter)
                if self._is_finished():
                    break
                if interrupted or self.state.seconds - self._saved_at >= 60 * self.settings.checkpoint_minutes:
                    self._save(reporter)
                if interrupted:
                    note(f"Stopped at step {self.state.step:,}. To carry on, run the same command with --resume.")
                    raise KeyboardInterrupt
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
        for group in self.optimizer.param_groups:
            group["lr"] = rate

        losses = self._losses(batch, progress)
        self.accelerator.backward(sum(losses.values()))
        self.accelerator.clip_grad_norm_(self.replicas.parameters(), self.settings.max_gradient_norm)
        self.optimizer.step()
        self.optimizer.zero_grad()

        self.state.step += 1
        self.state.batches_done += 1
        reporter.step(self.state.step, progress, rate, {name: loss.detach() for name, loss in losses.items()})

    def _losses(self, batch: list[Example], progress: float) -> dict[str, Tensor]:
        """This process's losses, scaled so that their mean over the processes is the batch's loss per token."""
        rank, processes = self.accelerator.process_index, self.accelerator.num_processes
        share = batch[rank::processes]
        scale = processes / sum(example.target_tokens for example in batch) if share else 0.0
        torch.manual_seed(random.Random(f"{self.settings.seed}:{self.state.step}:{rank}").getrandbits(63))
        with mixed_precision(self.model):
            # A process left without examples must still join in the averaging of gradients.
            losses = self.replicas(self.model.batch(share or batch[:1]), progress)
        return {name: scale * loss for name, loss in losses.items()}

    def _validate(self, reporter: Reporter) -> None:
        state, began = self.state, self._seconds()
        scores = self.validator.scores()
        require_finite(scores.get("loss", 0.0), state.step)
        state.seconds, state.validation_seconds = self._max_over_processes(self._seconds(), self._seconds() - began)
        state.validations.append(
            Validation(step=state.step, epoch=self._epochs(), minutes=state.seconds / 60, scores=scores)
        )
        is_best = stall_counts(state, self.settings)[-1] == 0
        reporter.flush(state.step)
        reporter.validation(state.validations[-1], is_best)
        if self.accelerator.is_main_process:
            # Written before the checkpoint: a run killed in between repeats these steps, and writes them again.
            if is_best:
                save_weights(self.run.path / BEST_FILE, self.model)
            self.run.store_scores(state)
        self._save(reporter)

    def _save(self, reporter: Reporter) -> None:
        reporter.flush(self.state.step)
        if self.accelerator.is_main_process:
            save_checkpoint(self.run.path / LAST_FILE, self.model, self.optimizer, self.state)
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

    @staticmethod
    def _max_over_processes(*values: float) -> list[float]:
        return [max(column) for column in zip(*gather_object([values]), strict=True)]
