"""An experiment's file: the runs that it lists, and their seeds."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, PrivateAttr, StrictInt, model_validator

from sqg_data.errors import SqgError
from sqg_data.io.validation import validate
from sqg_data.records import Split
from sqg_models.models import model_class
from sqg_models.runs.run import Checkpoint, Run
from sqg_models.settings.base import read_yaml_mapping
from sqg_models.training import launch

MAX_SEEDS = 100


def _distinct(seeds: list[int]) -> list[int]:
    if len(set(seeds)) < len(seeds):
        raise ValueError("a seed is listed twice")
    return seeds


Seed = Annotated[StrictInt, Field(ge=0, lt=2**32)]
Seeds = Annotated[list[Seed], Field(min_length=1, max_length=MAX_SEEDS), AfterValidator(_distinct)]


class PlannedRun(BaseModel):
    model_config = ConfigDict(extra="forbid")

    name: str = Field(pattern=r"^\w[\w+.-]{0,63}$")
    """Its row in the table, and its folder."""
    model: str
    preset: str | None = None
    settings: dict[str, Any] = {}
    seeds: Seeds | None = None
    """In place of the experiment's."""
    init: str | None = None
    """An earlier run's name, or the folder of any run."""
    dataset: Path | None = None
    """What to train on, if not the experiment's dataset."""
    checkpoint: Checkpoint = "best"
    """last suits a model whose final stage, such as reinforcement learning, must be in the scored weights."""
    score: bool = True
    """false for a run that only serves as another's `init`."""

    _named_settings: frozenset[str] = PrivateAttr(frozenset())
    _usual_seed: int = PrivateAttr(0)

    def resolve(self, experiment: "Experiment", overrides: Mapping[str, object], parent: Run | None) -> None:
        """Merge all its settings into `settings`, and check them."""
        preset = model_class(self.model).preset(self.preset) if self.preset else {}
        named = {**experiment.settings, **self.settings, **overrides}
        self.settings, self._named_settings = {**preset, **named}, frozenset(named)
        self._usual_seed = launch.new_settings(self.model, parent, self.settings).seed
        self.seeds = self.seeds or experiment.seeds

    def names_by_seed(self) -> dict[int, str]:
        """The name of each seed's folder and predictions.

        The seed that it would have without `seeds` keeps the plain name, so adding seeds trains only the new ones.
        """
        seeds = self.seeds or [self._usual_seed]
        return {seed: self.name if seed == self._usual_seed else f"{self.name}@{seed}" for seed in seeds}

    def settings_with(self, defaults: Mapping[str, object], seed: int) -> dict[str, object]:
        """`defaults` take the place of the model's and the preset's, but not of what the user has named."""
        unnamed = {key: value for key, value in defaults.items() if key not in self._named_settings}
        return {**self.settings, **unnamed, "seed": seed}


class Experiment(BaseModel):
    """An experiment file. The first scored run is tested against the others."""

    model_config = ConfigDict(extra="forbid")

    dataset: Path = Path("sqg-dataset")
    split: Split = "test"
    settings: dict[str, Any] = {}
    """For every run; a run's own override them."""
    seeds: Seeds | None = None
    """Every run is trained once with each, in place of the setting `seed`."""
    runs: list[PlannedRun] = Field(min_length=1, max_length=1000)

    @model_validator(mode="after")
    def _runs_are_distinct_and_one_is_scored(self) -> Self:
        if len({run.name.casefold() for run in self.runs}) < len(self.runs):
            raise ValueError("two runs have the same name")
        if not any(run.score for run in self.runs):
            raise ValueError("no run is scored")
        return self


def read_experiment(file: Path, overrides: Mapping[str, object], seeds: Sequence[int] | None = None) -> Experiment:
    """The experiment, with each run's settings merged and checked, so that no typo waits hours to be found."""
    experiment = validate(read_yaml_mapping(file), Experiment, str(file), "an experiment, with a list of runs")
    if seeds is not None:
        experiment.seeds = validate(list(seeds), Seeds, "--seeds", "different whole numbers, as in 1,2,3")
    earlier: set[str] = set()
    for run in experiment.runs:
        try:
            run.resolve(experiment, overrides, Run(run.init) if run.init and run.init not in earlier else None)
            if run.seeds and "seed" in overrides:
                raise SqgError("it has seeds, so --set seed would do nothing. Use --seeds.")
        except SqgError as error:
            raise SqgError(f"{file}, run '{run.name}': {error}") from error
        earlier.add(run.name)
    return experiment
