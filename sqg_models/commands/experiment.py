"""`sqg experiment`."""

import re
from pathlib import Path

import click

import sqg_models
from sqg_data.commands.options import PATH, json_option
from sqg_data.records import SPLITS, Split
from sqg_models.commands.compare import print_comparison, require_one_format
from sqg_models.commands.options import meteor_option, plugin_option, set_option, table_option


def _seed_list(context: click.Context, parameter: click.Parameter, given: str | None) -> list[int] | None:
    if given is None:
        return None
    if not re.fullmatch(r"\s*[0-9]{1,10}(\s*,\s*[0-9]{1,10})*\s*", given):
        raise click.BadParameter("list whole numbers, as in 1,2,3.")
    return [int(seed) for seed in given.split(",")]


@click.command()
@click.argument("file", type=PATH)
@click.option("-o", "--output", type=PATH, help="The experiment's folder.  [default: runs/ and the file's name]")
@click.option("--dataset", type=PATH, help="In place of the file's dataset.")
@click.option("--split", type=click.Choice(SPLITS), help="In place of the file's split.")
@click.option("--seeds", metavar="LIST", callback=_seed_list, help="Train each run with these seeds, as in 1,2,3.")
@set_option
@plugin_option
@meteor_option
@table_option
@json_option
def experiment(
    file: Path,
    output: Path | None,
    dataset: Path | None,
    split: Split | None,
    seeds: list[int] | None,
    assignments: tuple[str, ...],
    meteor: bool,
    table: str | None,
    as_json: bool,
) -> None:
    """Train, generate and score the runs that FILE lists. Run it again to resume."""
    from sqg_models.hardware import is_main_process
    from sqg_models.settings.base import parse_assignments

    require_one_format(table, as_json)
    settings = parse_assignments(assignments)
    comparison = sqg_models.run_experiment(
        file, output=output, dataset=dataset, split=split, settings=settings, meteor=meteor, seeds=seeds
    )
    if is_main_process():
        print_comparison(comparison, table, as_json)
