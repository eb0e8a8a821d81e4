"""`sqg-data validate`."""

from pathlib import Path

import click

import sqg_data
from sqg_data.commands.options import dataset_argument, json_option, print_json
from sqg_data.errors import SqgError

_FAULTS_SHOWN = 20


@click.command()
@dataset_argument
@json_option
def validate(dataset: Path, as_json: bool) -> None:
    """Check a dataset's spans, ids, splits and decisions."""
    faults = sqg_data.validate(dataset)
    if as_json:
        print_json({"valid": not faults, "faults": faults})
    else:
        click.echo("\n".join(faults[:_FAULTS_SHOWN]) or f"{click.format_filename(dataset)} is valid.")
    if faults:
        raise SqgError(f"{dataset} is not valid (faults: {len(faults):,}; --json lists all). Build the dataset again.")
