"""`sqg compare`."""

from dataclasses import asdict
from pathlib import Path

import click

import sqg_models
from sqg_data.commands.options import DEFAULT_DATASET, PATH, json_option, print_json, split_option
from sqg_data.records import Split
from sqg_models.commands.options import meteor_option


@click.command()
@click.argument("predictions", type=PATH, nargs=-1, required=True)
@click.option("--dataset", type=PATH, default=DEFAULT_DATASET, show_default=True)
@split_option
@meteor_option
@click.option("--plot", type=PATH, help="Draw ROUGE-L against turn position, into a PNG, SVG or PDF file.")
@json_option
def compare(
    predictions: tuple[Path, ...], dataset: Path, split: Split, meteor: bool, plot: Path | None, as_json: bool
) -> None:
    """Score prediction files side by side, and test the first one's lead over each other.

    A folder after the files is taken as the dataset, as in `sqg evaluate`.
    """
    from sqg_data.io.outputs import check_output_file
    from sqg_models.evaluation.comparison_report import format_comparison, plot_by_position

    files = list(predictions)
    if files[-1].is_dir():
        dataset = files.pop()
    if len(set(files)) < len(files):
        raise click.UsageError("A prediction file is named twice.")
    if plot:
        check_output_file(plot, inputs=files)
    stems_differ = len({file.stem for file in files}) == len(files)
    systems = {file.stem if stems_differ else str(file): file for file in files}
    comparison = sqg_models.compare(systems, dataset, split, meteor=meteor)
    if as_json:
        print_json(asdict(comparison))
    else:
        click.echo(format_comparison(comparison))
    if plot:
        plot_by_position(comparison, plot)
