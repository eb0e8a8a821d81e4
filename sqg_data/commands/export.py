"""`sqg-data export`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

import sqg_data
from sqg_data.commands.options import PATH, dataset_argument
from sqg_data.records import SPLITS, Split

if TYPE_CHECKING:
    from sqg_data.exports import Format


@click.command()
@dataset_argument
@click.option("--format", "layout", type=click.Choice(["jsonl", "coqa", "squad"]), default="jsonl", show_default=True)
@click.option(
    "--split", "splits", multiple=True, type=click.Choice(SPLITS), help="Can be repeated.  [default: every split]"
)
@click.option("-o", "--output", type=PATH, help="The file to write.  [default: sqg-export.*]")
def export(dataset: Path, layout: "Format", splits: tuple[Split, ...], output: Path | None) -> None:
    """Write a dataset's kept turns as JSON Lines, CoQA JSON or SQuAD JSON."""
    written = sqg_data.export(dataset, output, format=layout, splits=splits or SPLITS)
    click.echo(f"Wrote {click.format_filename(written)} from {click.format_filename(dataset)}")
