"""`run_experiment`: training, generating and scoring, for each run and seed."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path

from sqg_data.dataset.store import Dataset
from sqg_data.errors import SqgError
from sqg_data.io.atomic import write_text
from sqg_data.io.outputs import check_output_folder
from sqg_data.progress import note
from sqg_data.records import Split
from sqg_models.evaluation.comparison import Comparison, compare
from sqg_models.evaluation.comparison_plot import plot_by_position
from sqg_models.evaluation.comparison_tables import TABLES
from sqg_models.experiment.plan import PlannedRun, read_experiment
from sqg_models.experiment.stored import generate_once, require_no_smaller_budget, settings_added_since
from sqg_models.hardware import is_main_process
from sqg_models.runs.run import Run
from sqg_models.training import launch


def run_experiment(
    file: str | Path,
    *,
    output: str | Path | None = None,
    dataset: str | Path | None = None,
    split: Split | None = None,
    settings: Mapping[str, object] | None = None,
    meteor: bool = True,
    seeds: Sequence[int] | None = None,
) -> Comparison:
    """Train, generate and score the runs that an experiment file lists. Calling it again resumes the experiment.

    Args:
        file: The experiment's YAML file.
        output: The experiment's folder. By default, `runs/` and the file's name.
        dataset: A dataset in place of the file's.
        split: A split in place of the file's.
        settings: Settings for every run, which override the file's.
        meteor: Whether to compute METEOR, which needs Java and takes several seconds.
        seeds: Seeds in place of the file's. A run that lists its own keeps them.

    Returns:
        The comparison of the scored runs, which is also written to the folder.

    Example:
        >>> import pathlib, sqg_models
        >>> _ = pathlib.Path("quick.yaml").write_text("runs: [{name: baseline, model: copynet}]")
        >>> list(sqg_models.run_experiment("quick.yaml", settings={"max_steps": 2}, meteor=False).systems)
        ['baseline']
    """
    file = Path(file)
    experiment = read_experiment(file, settings or {}, seeds)
    output = Path(output or Path("runs") / file.stem)
    check_output_folder(output)
    data, split = Dataset(dataset or experiment.dataset), split or experiment.split
    trained_on = [Dataset(run.dataset) if run.dataset else data for run in experiment.runs]
    if data.count(split) < 2:
        raise SqgError(
            f"{data.path} has too few passages in its {split} split to compare runs on. Use another --split."
        )

    folders: dict[str, dict[int, Path]] = {}  # by name and seed
    predictions: dict[str, list[Path]] = {}
    for number, (run, training_data) in enumerate(zip(experiment.runs, trained_on, strict=True), 1):
        own = {seed: output / "runs" / name for seed, name in run.names_by_seed().items()}
        earlier_defaults = settings_added_since([output / "runs" / run.name, *own.values()])
        for seed, folder in own.items():
            note(f"Run {number} of {len(experiment.runs)}: {run.name}" + f", seed {seed}" * bool(run.seeds))
            _train(run, run.settings_with(earlier_defaults, seed), _init(run, seed, folders), training_data, folder)
            if run.score:
                file = output / split / f"{folder.name}.jsonl"
                generate_once(Run(folder), run.checkpoint, data, split, file, run.settings.get("device", "auto"))
                predictions.setdefault(run.name, []).append(file)
        folders[run.name] = own

    page = output / split / "questions.html" if is_main_process() else None
    comparison = compare(predictions, data, split, meteor=meteor, html=page)
    if is_main_process():
        for suffix, render in TABLES.values():
            write_text(output / split / f"table{suffix}", render(comparison) + "\n")
        write_text(output / split / "scores.json", json.dumps(asdict(comparison), indent=2) + "\n")
        plot_by_position(comparison, output / split / "by-position.png")
        note(f"The tables, the plot and the questions are in {output / split}")
    return comparison


def _init(run: PlannedRun, seed: int, earlier: Mapping[str, Mapping[int, Path]]) -> str | Path | None:
    """An earlier run passes on its weights of the same seed or, lacking that, of its first."""
    if run.init is None or run.init not in earlier:
        return run.init or None
    return earlier[run.init].get(seed) or next(iter(earlier[run.init].values()))


def _train(run: PlannedRun, chosen: Mapping[str, object], init: str | Path | None, data: Dataset, folder: Path) -> None:
    # With every setting spelled out, a stored run that no longer matches the file is refused rather than scored.
    in_full = dict(launch.new_settings(run.model, Run(init) if init else None, chosen))
    require_no_smaller_budget(folder, in_full)
    launch.train(data.path, model=run.model, output=folder, settings=in_full, init=init, resume=True)
