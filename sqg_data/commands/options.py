"""Arguments and options that several commands share. Every `--help` imports this, so it stays light."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from sqg_data.records import SPLITS
from sqg_data.terminal import printable

Function = TypeVar("Function", bound=Callable[..., Any])

DEFAULT_DATASET = Path("sqg-dataset")
PATH = click.Path(path_type=Path)

dataset_argument = click.argument("dataset", type=PATH, default=DEFAULT_DATASET)
json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
split_option = click.option("--split", type=click.Choice(SPLITS), default="test", show_default=True)


def print_json(result: object) -> None:
    click.echo(json.dumps(result, indent=2, ensure_ascii=False, allow_nan=False))


def print_beside(output: Path, text: str) -> None:
    """Print `text`, but to standard error if the command's `output` takes standard output."""
    from sqg_data.io.outputs import is_standard_output

    click.echo(printable(text), err=is_standard_output(output))


def column_option(roles: str) -> Callable[[Function], Function]:
    """`--column ROLE=TITLE`, which the command gets as a mapping, `columns`."""
    return click.option(
        "--column",
        "columns",
        multiple=True,
        metavar="ROLE=TITLE",
        callback=_titles_by_role,
        help=f"Read ROLE from the column with this title. Can be repeated. Roles: {roles}.",
    )


def _titles_by_role(context: click.Context, parameter: click.Parameter, given: tuple[str, ...]) -> dict[str, str]:
    titles: dict[str, str] = {}
    for assignment in given:
        role, sign, title = assignment.partition("=")
        if not sign:
            raise click.BadParameter(f"{assignment!r} is not ROLE=TITLE.")
        if titles.setdefault(role, title) != title:
            raise click.BadParameter(f"{role!r} is given two titles. Keep one.")
    return titles
