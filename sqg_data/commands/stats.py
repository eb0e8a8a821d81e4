"""`sqg-data stats`."""

from pathlib import Path

import click

import sqg_data
from sqg_data.commands.options import PATH, dataset_argument, json_option, print_json
from sqg_data.terminal import aligned


@click.command()
@dataset_argument
@click.option("--html", type=PATH, metavar="FILE", help="Also write a self-contained page with plots.")
@json_option
def stats(dataset: Path, html: Path | None, as_json: bool) -> None:
    """Count a dataset's passages, kept and deleted turns, and words."""
    statistics = sqg_data.measure(dataset)
    if html:
        sqg_data.write_statistics_page(dataset, html)
        click.echo(f"Wrote {click.format_filename(html)}", err=True)
    if as_json:
        print_json(statistics.figures())
    else:
        click.echo(aligned(statistics.table()))
