"""`sqg repair`."""

import shlex
from dataclasses import asdict
from pathlib import Path

import click

import sqg_models
from sqg_data.commands.options import PATH, dataset_argument, json_option, print_json
from sqg_data.records import SPLITS, Split


@click.command()
@dataset_argument
@click.option(
    "-o", "--output", type=PATH, default="sqg-repaired", show_default=True, help="The dataset to write; may be DATASET."
)
@click.option(
    "--split", "splits", type=click.Choice(SPLITS), multiple=True, help="Repair only this split, and copy the others."
)
@json_option
def repair(dataset: Path, output: Path, splits: tuple[Split, ...], as_json: bool) -> None:
    """Have a model rewrite broken questions and check unsure turns.

    People's decisions are left alone. The first use downloads Flan-T5-base (1 GB). If it is interrupted, run it again
    to resume.
    """
    report = sqg_models.repair(dataset, output, splits=splits or SPLITS)
    if as_json:
        print_json(asdict(report) | {"output": click.format_filename(output)})
    else:
        folder = shlex.quote(click.format_filename(output))
        click.echo(f"{report}\n\nWrote {folder}. Read it with: sqg-data show {folder}")
