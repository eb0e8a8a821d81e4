"""Arguments and options that several commands share. Every `--help` imports this, so it stays light."""

import json
from pathlib import Path

import click

from sqg_data.records import SPLITS

DEFAULT_DATASET = Path("sqg-dataset")
PATH = click.Path(path_type=Path)

dataset_argument = click.argument("dataset", type=PATH, default=DEFAULT_DATASET)
json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
split_option = click.option("--split", type=click.Choice(SPLITS), default="test", show_default=True)


def print_json(result: object) -> None:
    click.echo(json.dumps(result, indent=2, ensure_ascii=False, allow_nan=False))
