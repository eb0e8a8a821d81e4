"""`sqg experiment`."""

from dataclasses import asdict
from pathlib import Path

import click

import sqg_models
from sqg_data.commands.options import PATH, json_option, print_json
from sqg_data.records import SPLITS, Split
from sqg_models.commands.options import meteor_option, set_option


@click.command()
@click.argument("file", type=PATH)
@click.option("-o", "--output", type=PATH, help="The experiment's folder.  [default: runs/ and the file's name]")
@click.option("--dataset", type=PATH, help="In place of the file's dataset.")
@click.option("--split", type=click.Choice(SPLITS), help="In place of the file's split.")
@set_option
@meteor_option
@json_option
def experiment(
    file: Path,
    output: Path | None,
    dataset: Path | None,
    split: Split | None,
    assignments: tuple[str, ...],
    meteor: bool,
    as_json: bool,
) -> None:
    """Train, generate and score the runs that FILE lists. Run it again to resume."""
    from sqg_models.evaluation.comparison_report import format_comparison
    from sqg_models.hardware import is_main_process
    from sqg_models.settings.base import parse_assignments

    settings = parse_assignments(assignments)
    comparison = sqg_models.run_experiment(
        file, output=output, dataset=dataset, split=split, settings=settings, meteor=meteor
    )
    if not is_main_process():
        return
    if as_json:
        print_json(asdict(comparison))
    else:
        click.echo(format_comparison(comparison))
