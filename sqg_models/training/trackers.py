"""Accelerate's experiment trackers, such as MLflow and Weights & Biases, beside the run's own TensorBoard logs."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import torch
from accelerate import Accelerator
from accelerate.tracking import LOGGER_TYPE_TO_CLASS, filter_trackers

from sqg_data.errors import SqgError, nearest
from sqg_data.notices import quoted
from sqg_models.runs.run import TENSORBOARD_FOLDER, Run

PROJECT = "sqg"

Log = Callable[[Mapping[str, float], int], None]
"""Records figures by name, at a step."""


def tracker_names(setting: str | None) -> list[str]:
    """The names in the `trackers` setting. One that is not installed is refused, where Accelerate would skip it."""
    names = (setting or "").lower().replace(",", " ").split()
    for name in names:
        if name not in LOGGER_TYPE_TO_CLASS:
            raise SqgError(
                f"Unknown tracker {quoted(name)}. Did you mean '{nearest(name, LOGGER_TYPE_TO_CLASS)}'? "
                f"Choose from {', '.join(sorted(LOGGER_TYPE_TO_CLASS))}."
            )
        if not filter_trackers([name], Path()):
            raise SqgError(f"The tracker {name} is not installed. Run: pip install {name}")
    return names


@contextmanager
def tracking(names: list[str], run: Run) -> Iterator[Log]:
    """Start the trackers with the run's settings. Their accounts and addresses come from their own configuration."""
    accelerator = Accelerator(
        cpu=not torch.cuda.is_available(), log_with=names, project_dir=run.path / TENSORBOARD_FOLDER
    )
    with _naming_the_setting():
        accelerator.init_trackers(PROJECT, {"run": run.path.name, "model": run.record.model, **run.record.settings})
    try:
        yield lambda values, step: accelerator.log(dict(values), step)
    finally:
        for tracker in accelerator.trackers:  # `end_training` would also leave the process group
            tracker.finish()


@contextmanager
def _naming_the_setting() -> Iterator[None]:
    try:
        yield
    except Exception as error:  # each library has its own, for a missing login or a server that is down
        cause = (str(error).strip() or type(error).__name__).splitlines()[0].rstrip(".")
        raise SqgError(
            f"A tracker could not start ({cause}). Set it up or leave out the trackers setting, and add --resume."
        ) from error
