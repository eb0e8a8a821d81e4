"""`sqg train`."""

from dataclasses import asdict
from pathlib import Path

import click

import sqg_models
from sqg_data.commands.options import PATH, dataset_argument, json_option, print_json
from sqg_models.commands.options import plugin_option, set_option
from sqg_models.models import DEFAULT_MODEL


@click.command()
@dataset_argument
@click.option("--model", metavar="NAME", help=f"One of `sqg models`.  [default: {DEFAULT_MODEL}]")
@click.option("-o", "--output", type=PATH, default="sqg-run", show_default=True, help="The run's folder.")
@click.option("--preset", metavar="NAME", help="Named settings, such as `paper`.")
@click.option("--config", type=PATH, help="A YAML file of settings, which override the preset.")
@set_option
@plugin_option
@click.option("--minutes", type=float, help="A time budget, which the learning-rate schedule is fitted to.")
@click.option("--init", type=PATH, metavar="RUN", help="Start from this run's best weights.")
@click.option("--resume", is_flag=True, help="Continue the run in the folder, if there is one.")
@click.option("--overwrite", is_flag=True, help="Replace the run in the folder.")
@json_option
def train(
    dataset: Path,
    model: str | None,
    output: Path,
    preset: str | None,
    config: Path | None,
    assignments: tuple[str, ...],
    minutes: float | None,
    init: Path | None,
    resume: bool,
    overwrite: bool,
    as_json: bool,
) -> None:
    """Train a question generator on DATASET."""
    from sqg_models.hardware import is_main_process
    from sqg_models.settings.base import parse_assignments, read_yaml_mapping

    settings = (read_yaml_mapping(config) if config else {}) | parse_assignments(assignments)
    if minutes is not None:
        settings["minutes"] = minutes
    result = sqg_models.train(
        dataset,
        model=model,
        output=output,
        preset=preset,
        settings=settings,
        init=init,
        resume=resume,
        overwrite=overwrite,
    )
    if not is_main_process():
        return
    if as_json:
        print_json(asdict(result) | {"run": str(result.run)})
        return
    click.echo(f"Trained {result.model} for {result.epochs:.2f} epochs in {result.minutes:.1f} minutes: {result.run}")
    if result.validation:
        scores = ", ".join(f"{name} {value:.2f}" for name, value in result.validation.items())
        click.echo(f"Best on validation, at step {result.best_step:,} of {result.steps:,}: {scores}")
