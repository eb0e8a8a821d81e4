"""`sqg compare`."""

import re
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import click

import sqg_models
from sqg_data.commands.options import DEFAULT_DATASET, PATH, json_option, print_json, split_option
from sqg_data.records import Split
from sqg_models.commands.options import meteor_option, table_option

if TYPE_CHECKING:
    from sqg_models.evaluation.comparison import Comparison


@click.command()
@click.argument("predictions", type=PATH, nargs=-1, required=True)
@click.option("--dataset", type=PATH, default=DEFAULT_DATASET, show_default=True)
@split_option
@meteor_option
@click.option("--plot", type=PATH, help="Draw ROUGE-L against turn position, into a PNG, SVG or PDF file.")
@click.option("--html", type=PATH, help="Write a page of the questions side by side, from where they differ most.")
@click.option("--seeds", is_flag=True, help="Take the files NAME and NAME@SEED as one system, trained several times.")
@table_option
@json_option
def compare(
    predictions: tuple[Path, ...],
    dataset: Path,
    split: Split,
    meteor: bool,
    plot: Path | None,
    html: Path | None,
    seeds: bool,
    table: str | None,
    as_json: bool,
) -> None:
    """Score prediction files side by side, and test the first one's lead over each other.

    A folder after the files is taken as the dataset, as in `sqg evaluate`.
    """
    from sqg_data.io.outputs import check_output_file, is_standard_output
    from sqg_models.evaluation.comparison_plot import plot_by_position

    require_one_format(table, as_json)
    files = list(predictions)
    if files[-1].is_dir():
        dataset = files.pop()
    if len(set(files)) < len(files):
        raise click.UsageError("A prediction file is named twice.")
    if plot:
        check_output_file(plot, inputs=files)
    comparison = sqg_models.compare(_systems(files, seeds), dataset, split, meteor=meteor, html=html)
    if not (html and is_standard_output(html)):
        print_comparison(comparison, table, as_json)
    if plot:
        plot_by_position(comparison, plot)


def require_one_format(table: str | None, as_json: bool) -> None:
    if table and as_json:
        raise click.UsageError("Leave out either --json or --format.")


def print_comparison(comparison: "Comparison", table: str | None, as_json: bool) -> None:
    from sqg_models.evaluation.comparison_tables import TABLES

    if as_json:
        print_json(asdict(comparison))
    else:
        click.echo(TABLES[table or "markdown"].render(comparison))


def _systems(files: list[Path], seeds: bool) -> dict[str, list[Path]]:
    """Each system's files, by its name: their stem, unless two folders have the same."""
    stems_differ = len({file.stem for file in files}) == len(files)
    systems: dict[str, list[Path]] = {}
    for file in files:
        stem = re.sub(r"(?<=.)@[0-9]+$", "", file.stem) if seeds else file.stem
        systems.setdefault(stem if stems_differ else str(file.with_stem(stem)), []).append(file)
    return systems
