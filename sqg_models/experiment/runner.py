"""`run_experiment`: training, generating and scoring, for each run and seed."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import NamedTuple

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
from sqg_models.experiment.stored import defaults_of_their_release, generate_once, require_resumable
from sqg_models.hardware import is_main_process
from sqg_models.runs.run import Run, is_run
from sqg_models.training import launch


class _Training(NamedTuple):
    """One seed of one run."""

    run: PlannedRun
    chosen: Mapping[str, object]
    init: str | Path | None
    data: Dataset
    folder: Path

    def all_settings(self) -> dict[str, object]:
        """With every setting spelled out, a stored run that no longer matches the file is refused, not scored."""
        return dict(launch.new_settings(self.run.model, Run(self.init) if self.init else None, self.chosen))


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

    trainings = list(_trainings(experiment.runs, trained_on, output / "runs"))
    for training in trainings:  # now, rather than after hours of training the earlier ones
        if not isinstance(training.init, Path) or is_run(training.init):  # an earlier run may be yet to come
            require_resumable(training.folder, training.run.model, training.all_settings())

    predictions: dict[str, list[Path]] = {}
    for training in trainings:
        run, folder, chosen = training.run, training.folder, training.all_settings()
        place = f"Run {experiment.runs.index(run) + 1} of {len(experiment.runs)}"
        note(f"{place}: {run.name}" + f", seed {chosen['seed']}" * bool(run.seeds))
        require_resumable(folder, run.model, chosen)
        launch.train(
            training.data.path, model=run.model, output=folder, settings=chosen, init=training.init, resume=True
        )
        if run.score:
            file = output / split / f"{folder.name}.jsonl"
            generate_once(Run(folder), run.checkpoint, data, split, file, run.settings.get("device", "auto"))
            predictions.setdefault(run.name, []).append(file)

    page = output / split / "questions.html" if is_main_process() else None
    comparison = compare(predictions, data, split, meteor=meteor, html=page)
    if is_main_process():
        for suffix, render in TABLES.values():
            write_text(output / split / f"table{suffix}", render(comparison) + "\n")
        write_text(output / split / "scores.json", json.dumps(asdict(comparison), indent=2) + "\n")
        plot_by_position(comparison, output / split / "by-position.png")
        note(f"The tables, the plot and the questions are in {output / split}")
    return comparison


def _trainings(runs: Sequence[PlannedRun], datasets: Sequence[Dataset], parent: Path) -> Iterator[_Training]:
    folders: dict[str, dict[int, Path]] = {}  # by name and seed
    for run, data in zip(runs, datasets, strict=True):
        own = {seed: parent / name for seed, name in run.names_by_seed().items()}
        earlier_defaults = defaults_of_their_release([parent / run.name, *own.values()])
        for seed, folder in own.items():
            yield _Training(run, run.settings_with(earlier_defaults, seed), _init(run, seed, folders), data, folder)
        folders[run.name] = own


def _init(run: PlannedRun, seed: int, earlier: Mapping[str, Mapping[int, Path]]) -> str | Path | None:
    """An earlier run passes on its weights of the same seed or, lacking that, of its first."""
    if run.init is None or run.init not in earlier:
        return run.init or None
    return earlier[run.init].get(seed) or next(iter(earlier[run.init].values()))
