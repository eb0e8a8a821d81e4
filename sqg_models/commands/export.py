"""`sqg export`."""

from pathlib import Path

import click

import sqg_models
from sqg_data.commands.options import PATH
from sqg_models.commands.options import run_argument


@click.command()
@run_argument
@click.option("-o", "--output", type=PATH, help="A new folder to write.  [default: RUN/export]")
def export(run: Path, output: Path | None) -> None:
    """Write a pretrained RUN as a Hugging Face folder, with an int8 model that `ask` and `generate` then use."""
    click.echo(f"Wrote {sqg_models.export(run, output=output)}")
