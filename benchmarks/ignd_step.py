"""What a training step of IGND costs in each of its forms, as ratios from one run."""

import time
from collections import Counter
from itertools import islice
from pathlib import Path

import click
import torch

from sqg_data import Dataset
from sqg_data.commands.options import dataset_argument
from sqg_data.progress import track
from sqg_models.commands.options import set_option
from sqg_models.inputs.batches import shuffled_batches
from sqg_models.models.ignd import IGND, IGNDSettings
from sqg_models.settings.base import parse_assignments, resolve
from sqg_models.training.optimization import make_optimizer

FORMS = {
    "literal": {"decoder": "exact", "share_tag_states": False},
    "exact": {"decoder": "exact", "share_tag_states": True},
    "fixed": {"decoder": "exact", "share_tag_states": True, "update_tags": False},
    "light": {"decoder": "light", "share_tag_states": True},
    "plain": {"decoder": "plain"},
}


@click.command()
@dataset_argument
@click.option("--preset", type=click.Choice(list(IGND.presets)), default="default", show_default=True)
@click.option("--steps", type=click.IntRange(1), default=10, show_default=True, help="Timed steps of each form.")
@click.option("--passages", type=click.IntRange(1), default=5000, show_default=True, help="Most passages to read.")
@set_option
def main(dataset: Path, preset: str, steps: int, passages: int, assignments: tuple[str, ...]) -> None:
    chosen = {**IGND.presets["default"], **IGND.preset(preset), **parse_assignments(assignments)}
    training = list(islice(Dataset(dataset).passages("train"), passages))
    torch.manual_seed(0)
    first = IGND.create(resolve(IGNDSettings, chosen), training)
    models = {name: IGND(first.settings.model_copy(update=form), first.vocabulary) for name, form in FORMS.items()}
    optimizers = {name: make_optimizer(model, model.settings) for name, model in models.items()}
    batches = shuffled_batches(first.examples(training), first.settings.batch_size, seed=0, epoch=0)[:steps]

    def step(name: str, index: int) -> float:
        began = time.process_time()
        models[name](models[name].batch(batches[index]), 0.0)["likelihood"].backward()
        optimizers[name].step()
        optimizers[name].zero_grad()
        return time.process_time() - began

    for name in FORMS:  # to warm up
        step(name, 0)
    seconds: Counter[str] = Counter()
    for index in track(range(len(batches)), "Timing", len(batches)):
        # The forms take turns on each batch, so that a change in the machine's load falls on all alike.
        seconds.update({name: step(name, index) for name in FORMS})

    click.echo(f"{len(batches)} steps of {first.settings.batch_size} questions; CPU threads: {torch.get_num_threads()}")
    for name, total in seconds.items():
        click.echo(f"{name:8} {total / len(batches):6.2f} CPU s a step  {total / seconds['plain']:5.2f} times plain")
    click.echo(f"exact is {seconds['literal'] / seconds['exact']:.2f} times as fast as literal.")
    click.echo("fixed runs the decoder's graph once for a whole question, so exact cannot cost less.")
    click.echo("Fei et al. report that their decoder costs 1.1 times the plain one.")


if __name__ == "__main__":
    main()
