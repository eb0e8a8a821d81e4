"""`sqg-data stats`."""

from pathlib import Path

import click

import sqg_data
from sqg_data.commands.options import dataset_argument, json_option, print_json
from sqg_data.terminal import aligned


@click.command()
@dataset_argument
@json_option
def stats(dataset: Path, as_json: bool) -> None:
    """Count a dataset's passages, kept and deleted turns, and words."""
    statistics = sqg_data.measure(dataset)
    if as_json:
        print_json(statistics.figures())
    else:
        click.echo(aligned(statistics.table()))
