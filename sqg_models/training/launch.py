"""`train`: from a user's choices to a new or resumed run."""

import hashlib
import os
import time
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path

import torch

from sqg_data.dataset.store import Dataset
from sqg_data.errors import SqgError
from sqg_data.io.atomic import sole_writer
from sqg_data.io.outputs import check_output_folder
from sqg_data.notices import warn
from sqg_data.progress import note
from sqg_data.records import Passage
from sqg_models.hardware import choose_device, is_main_process, make_accelerator
from sqg_models.models import DEFAULT_MODEL, model_class
from sqg_models.models.bases.generator import AnyGenerator, Settings
from sqg_models.runs.run import Run, is_run
from sqg_models.runs.state import selection_score
from sqg_models.settings.base import resolve
from sqg_models.settings.training import BUDGET_SETTINGS, MEMORY_AND_LOG_SETTINGS, NEW_RUN_DEFAULTS
from sqg_models.training.loop import Trainer
from sqg_models.training.subsets import random_questions
from sqg_models.training.trackers import tracker_names
from sqg_models.training.validation import Validator


@dataclass(frozen=True, slots=True, kw_only=True)
class TrainingResult:
    """What `train` returns.

    Attributes:
        run: The run's folder.
        model: The model's name.
        steps: Updates made, over the whole run.
        epochs: Passes over the training split.
        minutes: Time taken, with preparation and validation.
        best_step: The step of the best checkpoint.
        validation: That checkpoint's validation scores, by name. Empty without validation turns.
    """

    run: Path
    model: str
    steps: int
    epochs: float
    minutes: float
    best_step: int
    validation: dict[str, float]


def train(
    dataset: str | Path = "sqg-dataset",
    *,
    model: str | None = None,
    output: str | Path = "sqg-run",
    preset: str | None = None,
    settings: Mapping[str, object] | None = None,
    init: str | Path | None = None,
    resume: bool = False,
    overwrite: bool = False,
) -> TrainingResult:
    """Train a question generator. A run already in `output` is refused, unless `resume` or `overwrite` is set.

    Args:
        dataset: The dataset's folder.
        model: A name from `sqg models`. By default, that of the resumed or `init` run, or else "pretrained".
        output: The run's folder.
        preset: A named group of settings, such as "paper", which overrides the model's defaults.
        settings: Single settings, which override the preset. `sqg models NAME` lists them.
        init: A run whose best weights to start from.
        resume: Continue the run in `output`, if there is one.
        overwrite: Replace the run in `output`.

    Returns:
        How long the run trained, and its best checkpoint's validation scores.

    Example:
        >>> import sqg_models
        >>> sqg_models.train("sqg-dataset", model="copynet", output="copynet-run", settings={"max_steps": 2}).steps
        2
    """
    started, output = time.monotonic(), Path(output)
    check_output_folder(output)
    with sole_writer(output, "training") if is_main_process() else nullcontext():
        return _train(
            dataset, output, model, preset, settings, init, resume=resume, overwrite=overwrite, started=started
        )


def _train(
    dataset: str | Path,
    output: Path,
    model: str | None,
    preset: str | None,
    settings: Mapping[str, object] | None,
    init: str | Path | None,
    *,
    resume: bool,
    overwrite: bool,
    started: float,
) -> TrainingResult:
    resumed = Run(output) if resume and is_run(output) else None
    if resumed is None:
        _require_free_folder(output, overwrite)
    parent = Run(init) if init else None
    name = _model_name(model, resumed or parent)
    chosen = {**(model_class(name).preset(preset) if preset else {}), **(settings or {})}
    resolved = _resumed_settings(resumed, chosen) if resumed else new_settings(name, parent, chosen)
    device, trackers = choose_device(resolved.device), tracker_names(resolved.trackers)

    data = Dataset(dataset)
    training = [passage for passage in data.passages("train") if passage.turns]
    validation = [passage for passage in data.passages("validation") if passage.turns]
    if not training:
        raise SqgError(f"{data.path} has no turns in its train split. Build it from at least one training file.")
    if resolved.training_questions:
        training = random_questions(training, resolved.training_questions)
    digest = _digest(training + validation)
    if resumed and resumed.record.data_sha256 != digest:
        raise SqgError(f"{output} was trained on other data than {data.path}. Name that dataset, or another folder.")
    if resumed and parent and resumed.record.init_sha256 != parent.weights_sha256():
        raise SqgError(f"{output} did not start from the weights that {parent.path} has now. Use another folder.")

    accelerator = make_accelerator()
    accelerator.wait_for_everyone()  # all have seen the folder as it was
    if accelerator.is_main_process and not resumed:
        Run.create(output, name, _new_model(name, resolved, training, parent), digest, parent)
    accelerator.wait_for_everyone()

    run = Run(output)
    first_step = run.state.step
    generator = run.load_model("last", resolved if resumed else None).to(device)
    if accelerator.is_main_process:
        if resumed:
            run.store_settings(resolved)  # only now that the weights are known to fit them
        _announce(name, generator, training, validation, first_step)
    validator = Validator(generator, validation, accelerator)
    state = Trainer(run, generator, generator.examples(training), validator, accelerator, started).train(trackers)
    if state.step == first_step and accelerator.is_main_process:
        note("Its training had already ended, so nothing more was trained.")
    best, last = max(state.validations, key=lambda entry: selection_score(entry, resolved)), state.validations[-1]
    return TrainingResult(
        run=output,
        model=name,
        steps=last.step,
        epochs=last.epoch,
        minutes=last.minutes,
        best_step=best.step,
        validation=best.scores,
    )


def _require_free_folder(output: Path, overwrite: bool) -> None:
    if is_run(output):
        try:
            Run(output)  # other programs write a run.json too
        except SqgError as error:
            raise SqgError(f"{output} is not a run that can be replaced, so it is left alone. {error}") from error
        if not overwrite:
            raise SqgError(f"{output} already holds a run. Add --resume or --overwrite, or name another with -o.")
    elif output.is_dir() and any(output.iterdir()):
        raise SqgError(f"{output} exists and is not a run. Name a new or empty folder with -o.")


def _model_name(asked: str | None, earlier: Run | None) -> str:
    if earlier is None:
        return asked or DEFAULT_MODEL
    if asked not in (None, earlier.record.model):
        raise SqgError(f"{earlier.path} is a run of {earlier.record.model}, not of {asked}. Leave out --model.")
    return earlier.record.model


def new_settings(name: str, parent: Run | None, chosen: Mapping[str, object]) -> Settings:
    """A new run's settings. It inherits a `parent`'s architecture, but not its training or decoding settings."""
    kind = model_class(name)
    inherited = {}
    if parent:  # one from an earlier release stores no setting for the layers added since, and has none of them
        inherited = parent.settings.model_dump(exclude={*parent.settings.changeable_after_training()})
        inherited |= parent.record.settings
    architecture = {key: value for key, value in inherited.items() if key not in Settings.model_fields}
    return resolve(kind.settings_type, {**NEW_RUN_DEFAULTS, **kind.preset("default"), **architecture, **chosen})


def _resumed_settings(run: Run, chosen: Mapping[str, object]) -> Settings:
    if key := unresumable_change(run, chosen):
        raise SqgError(
            f"{run.path} has {key}={getattr(run.settings, key)}, and a resumed run can change only its decoding, its "
            f"hardware and {', '.join(BUDGET_SETTINGS + MEMORY_AND_LOG_SETTINGS)}. Use another folder."
        )
    return _with_changes(run, chosen)


def unresumable_change(run: Run, chosen: Mapping[str, object]) -> str | None:
    """The first setting that `chosen` would change, though the run cannot be resumed with another value of it."""
    stored, resolved = run.settings, _with_changes(run, chosen)
    free = {*BUDGET_SETTINGS, *MEMORY_AND_LOG_SETTINGS, *stored.changeable_after_training(), *stored.derived}
    return next((key for key in sorted(chosen.keys() - free) if getattr(resolved, key) != getattr(stored, key)), None)


def _with_changes(run: Run, chosen: Mapping[str, object]) -> Settings:
    stored = run.settings
    changes = {key: value for key, value in chosen.items() if key not in stored.derived}
    return resolve(type(stored), {**run.record.settings, **changes})


def _new_model(name: str, settings: Settings, passages: Sequence[Passage], parent: Run | None) -> AnyGenerator:
    trained = parent.load_model() if parent else None
    torch.manual_seed(settings.seed)
    return model_class(name).create(settings, passages, trained)


def _digest(passages: Sequence[Passage]) -> str:
    digest = hashlib.sha256()
    for passage in passages:
        turns = [(turn.question, turn.start, turn.end) for turn in passage.turns]
        digest.update(ascii((passage.passage, turns)).encode())
    return digest.hexdigest()


def _announce(
    name: str, model: AnyGenerator, training: Sequence[Passage], validation: Sequence[Passage], step: int
) -> None:
    parameters = sum(parameter.numel() for parameter in model.parameters() if parameter.requires_grad)
    questions = sum(len(passage.turns) for passage in training)
    action = f"Resuming at step {step:,} of" if step else "Training"
    note(f"{action} {name} ({parameters / 1e6:.1f}M parameters) on {questions:,} questions, on {model.device}.")
    if (saved := os.environ.get("ACCELERATE_MIXED_PRECISION", "no")).lower() != "no":
        warn(f"Accelerate's mixed precision, {saved}, is not used. The run has precision={model.settings.precision}.")
    if int(os.environ.get("ACCELERATE_GRADIENT_ACCUMULATION_STEPS", 1)) != 1:
        warn("Accelerate's gradient accumulation is not used. To accumulate, set micro_batch_size.")
    if not validation:
        note("The validation split has no turns, so the last weights count as the best.")
