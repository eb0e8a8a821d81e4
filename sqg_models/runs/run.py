"""A run's folder: resolved settings, the model's assets, weights, resumable state and a log of scores."""

from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import BaseModel

from sqg_data.errors import SqgError, require_readable_version
from sqg_data.io.atomic import atomic_folder, write_text
from sqg_data.io.json_files import read_json
from sqg_data.io.outputs import RUN
from sqg_data.notices import warn
from sqg_models.models import model_class
from sqg_models.models.bases.generator import AnyGenerator, Settings
from sqg_models.runs.builtins import BUILTINS, builtin_folder
from sqg_models.runs.checkpoints import checkpoint_sha256, load_state, load_weights, save_checkpoint
from sqg_models.runs.state import TrainingState
from sqg_models.settings.base import resolve

FORMAT_VERSION = 1

RECORD_FILE = "run.json"
BEST_FILE = "best.safetensors"
LAST_FILE = "last.safetensors"
SCORES_FILE = "scores.jsonl"
ASSETS_FOLDER = "assets"
TENSORBOARD_FOLDER = "tensorboard"
EXPORT_FOLDER = "export"

Checkpoint = Literal["best", "last"]


class _Versioned(BaseModel):
    format_version: int


class RunRecord(_Versioned):
    """A run's run.json."""

    model: str
    settings: dict[str, Any]
    """Every setting, so that a later change of defaults changes no stored run."""
    data_sha256: str
    """Of the training and validation passages. A run resumes only on the same ones."""
    init_sha256: str | None = None
    """Of the weights that the run started from, if they were another run's."""


class Run:
    """An existing run, by its folder or as a builtin's name."""

    def __init__(self, path: str | Path) -> None:
        shipped = builtin_folder(Path(path))
        self.name, self.path, self.is_builtin = str(path), shipped or Path(path), shipped is not None
        file = self.path / RECORD_FILE
        if not is_run(self.path):
            problem = f"is not a folder with a {RECORD_FILE}" if self.path.exists() else "does not exist"
            choices = " or ".join(["a run's folder", *BUILTINS])
            raise SqgError(f"{self.path} {problem}. Name {choices}, or make a run: sqg train")
        require_readable_version(file, "run", read_json(file, _Versioned).format_version, FORMAT_VERSION)
        self.record = read_json(file, RunRecord)

    @classmethod
    def create(cls, path: Path, name: str, model: AnyGenerator, data_sha256: str, parent: "Run | None" = None) -> Self:
        """Write a run at step 0, in place of any that is at `path`."""
        record = RunRecord(
            format_version=FORMAT_VERSION,
            model=name,
            settings=model.settings.model_dump(),
            data_sha256=data_sha256,
            init_sha256=parent.weights_sha256() if parent else None,
        )
        with atomic_folder(path, RUN.entries) as draft:
            write_text(draft / RECORD_FILE, record.model_dump_json(indent=2) + "\n")
            (draft / ASSETS_FOLDER).mkdir()
            model.save_assets(draft / ASSETS_FOLDER)
            save_checkpoint(draft / LAST_FILE, model, None, TrainingState())
        return cls(path)

    @property
    def settings(self) -> Settings:
        try:
            return resolve(model_class(self.record.model).settings_type, self.record.settings)
        except SqgError as error:
            raise SqgError(f"{self.path / RECORD_FILE}: {error}") from error

    @property
    def state(self) -> TrainingState:
        return load_state(self._weights_file("last"))

    def store_settings(self, settings: Settings) -> None:
        """A setting that came after the run's release stays unlisted until it changes, which tells the run's age."""
        fields = type(settings).model_fields
        listed = {
            key: value
            for key, value in settings.model_dump().items()
            if key in self.record.settings or value != fields[key].default
        }
        self.record = self.record.model_copy(update={"settings": self.record.settings | listed})
        write_text(self.path / RECORD_FILE, self.record.model_dump_json(indent=2) + "\n")

    def store_scores(self, state: TrainingState) -> None:
        write_text(self.path / SCORES_FILE, "".join(entry.model_dump_json() + "\n" for entry in state.validations))

    def decoding_settings(self, changes: Mapping[str, object]) -> Settings:
        """The run's settings with `changes`, which may only be to settings that affect generation."""
        settings = resolve(type(self.settings), {**self.record.settings, **changes})
        changeable = settings.changeable_after_training()
        if fixed := [key for key in changes if key not in changeable]:
            raise SqgError(f"'{fixed[0]}' is fixed once a run is trained. These can change: {', '.join(changeable)}.")
        return settings

    def load_model(self, checkpoint: Checkpoint = "best", settings: Settings | None = None) -> AnyGenerator:
        """The model, on the CPU and in evaluation mode."""
        settings, assets = settings or self.settings, self.path / ASSETS_FOLDER
        try:
            model = model_class(self.record.model).restore(settings, assets)
        except (ArithmeticError, LookupError, RuntimeError, TypeError, ValueError) as error:
            raise SqgError(
                f"{assets} and the run's settings do not make a valid model ({type(error).__name__}: {error}). "
                "Copy the run again, or check its sizes."
            ) from error
        load_weights(self._weights_file(checkpoint), model)
        return model.eval()

    def weights_sha256(self, checkpoint: Checkpoint = "best") -> str:
        return checkpoint_sha256(self._weights_file(checkpoint))

    def _weights_file(self, checkpoint: Checkpoint) -> Path:
        """A builtin has only its best weights."""
        if self.is_builtin:
            return self.path / BEST_FILE
        return self._best_file if checkpoint == "best" else self.path / LAST_FILE

    @cached_property
    def _best_file(self) -> Path:
        best, last = self.path / BEST_FILE, self.path / LAST_FILE
        if best.exists() or not last.exists():
            return best
        if not (state := self.state).validations:
            warn(f"{self.path} has had no validation, so its weights at step {state.step:,} are used.")
            return last
        if best.exists():  # a training has just validated for the first time
            return best
        raise SqgError(
            f"{best} is missing. Copy the run's folder whole or, to use the last weights, copy {last} to it."
        )


def is_run(path: Path) -> bool:
    return (path / RECORD_FILE).is_file()
