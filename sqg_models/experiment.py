"""Experiments: a file that lists runs, each trained, generated from and scored. Finished work is never redone."""

import hashlib
import json
import math
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from sqg_data.dataset.store import Dataset
from sqg_data.errors import SqgError
from sqg_data.io.atomic import write_text
from sqg_data.io.outputs import check_output_folder
from sqg_data.io.validation import validate
from sqg_data.progress import note
from sqg_data.records import Split
from sqg_models.evaluation.comparison import Comparison, compare
from sqg_models.evaluation.comparison_report import format_comparison, plot_by_position
from sqg_models.generation import generate
from sqg_models.hardware import is_main_process
from sqg_models.models import model_class
from sqg_models.runs.run import Checkpoint, Run, is_run
from sqg_models.settings.base import read_yaml_mapping
from sqg_models.settings.training import BUDGET_SETTINGS
from sqg_models.training.launch import new_settings, train


class PlannedRun(BaseModel):
    model_config = ConfigDict(extra="forbid")

    name: str = Field(pattern=r"^\w[\w+.-]{0,63}$")
    """Its row in the table, and its folder."""
    model: str
    preset: str | None = None
    settings: dict[str, Any] = {}
    init: str | None = None
    """An earlier run's name, or the folder of any run."""
    dataset: Path | None = None
    """What to train on, if not the experiment's dataset."""
    checkpoint: Checkpoint = "best"
    """last suits a model whose final stage, such as reinforcement learning, must be in the scored weights."""
    score: bool = True
    """false for a run that only serves as another's `init`."""


class Experiment(BaseModel):
    """An experiment file. The first scored run is tested against the others."""

    model_config = ConfigDict(extra="forbid")

    dataset: Path = Path("sqg-dataset")
    split: Split = "test"
    settings: dict[str, Any] = {}
    """For every run; a run's own override them."""
    runs: list[PlannedRun] = Field(min_length=1, max_length=1000)

    @model_validator(mode="after")
    def _runs_are_distinct_and_one_is_scored(self) -> Self:
        if len({run.name.casefold() for run in self.runs}) < len(self.runs):
            raise ValueError("two runs have the same name")
        if not any(run.score for run in self.runs):
            raise ValueError("no run is scored")
        return self


def run_experiment(
    file: str | Path,
    *,
    output: str | Path | None = None,
    dataset: str | Path | None = None,
    split: Split | None = None,
    settings: Mapping[str, object] | None = None,
    meteor: bool = True,
) -> Comparison:
    """Train, generate and score the runs that an experiment file lists. Calling it again resumes the experiment.

    Args:
        file: The experiment's YAML file.
        output: The experiment's folder. By default, `runs/` and the file's name.
        dataset: A dataset in place of the file's.
        split: A split in place of the file's.
        settings: Settings for every run, which override the file's.
        meteor: Whether to compute METEOR, which needs Java and takes several seconds.

    Returns:
        The comparison of the scored runs, which is also written to the folder.

    Example:
        >>> import pathlib, sqg_models
        >>> _ = pathlib.Path("quick.yaml").write_text("runs: [{name: baseline, model: copynet}]")
        >>> list(sqg_models.run_experiment("quick.yaml", settings={"max_steps": 2}, meteor=False).systems)
        ['baseline']
    """
    file = Path(file)
    experiment = read_experiment(file, settings or {})
    output = Path(output or Path("runs") / file.stem)
    check_output_folder(output)
    data, split = Dataset(dataset or experiment.dataset), split or experiment.split
    trained_on = [Dataset(run.dataset) if run.dataset else data for run in experiment.runs]
    if data.count(split) < 2:
        raise SqgError(
            f"{data.path} has too few passages in its {split} split to compare runs on. Use another --split."
        )

    folders: dict[str, Path] = {}
    predictions: dict[str, Path] = {}
    for number, (run, training_data) in enumerate(zip(experiment.runs, trained_on, strict=True), 1):
        note(f"Run {number} of {len(experiment.runs)}: {run.name}")
        init = folders.get(run.init, run.init) if run.init else None
        folder = folders[run.name] = output / "runs" / run.name
        # With every setting spelled out, a stored run that no longer matches the file is refused rather than scored.
        in_full = new_settings(run.model, Run(init) if init else None, run.settings).model_dump()
        _require_no_smaller_budget(folder, in_full)
        train(training_data.path, model=run.model, output=folder, settings=in_full, init=init, resume=True)
        if run.score:
            predictions[run.name] = output / split / f"{run.name}.jsonl"
            _generate_once(Run(folder), run.checkpoint, data, split, predictions[run.name])

    comparison = compare(predictions, data, split, meteor=meteor)
    if is_main_process():
        write_text(output / split / "table.md", format_comparison(comparison) + "\n")
        write_text(output / split / "scores.json", json.dumps(asdict(comparison), indent=2) + "\n")
        plot_by_position(comparison, output / split / "by-position.png")
    return comparison


def read_experiment(file: Path, overrides: Mapping[str, object]) -> Experiment:
    """The experiment, with each run's settings merged and checked, so that no typo waits hours to be found."""
    experiment = validate(read_yaml_mapping(file), Experiment, str(file), "an experiment, with a list of runs")
    earlier: set[str] = set()
    for run in experiment.runs:
        try:
            preset = model_class(run.model).preset(run.preset) if run.preset else {}
            run.settings = {**preset, **experiment.settings, **run.settings, **overrides}
            new_settings(run.model, Run(run.init) if run.init and run.init not in earlier else None, run.settings)
        except SqgError as error:
            raise SqgError(f"{file}, run '{run.name}': {error}") from error
        earlier.add(run.name)
    return experiment


def _require_no_smaller_budget(folder: Path, planned: Mapping[str, Any]) -> None:
    """A stored run can be trained for longer, but not for less than it already was."""
    stored = Run(folder).settings.model_dump() if is_run(folder) else planned
    for key in BUDGET_SETTINGS:
        if (planned[key] or math.inf) < (stored[key] or math.inf):
            raise SqgError(f"{folder} has a larger budget than {key}={planned[key]}. Delete it, or use another -o.")


def _generate_once(run: Run, checkpoint: Checkpoint, data: Dataset, split: Split, file: Path) -> None:
    """Generate, unless the file is there and came from these settings, weights and passages."""
    digest = hashlib.sha256(f"{run.record.model_dump_json()} {run.weights_sha256(checkpoint)}".encode())
    for passage in data.passages(split):
        digest.update(ascii(passage).encode())
    stamp = file.with_suffix(".sha256")
    if not (file.exists() and stamp.exists() and stamp.read_text(encoding="utf-8") == digest.hexdigest()):
        generate(run.path, data.path, split=split, output=file, checkpoint=checkpoint)
        write_text(stamp, digest.hexdigest())
