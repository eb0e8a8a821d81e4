"""`sqg-data build-from-coqa`."""

from pathlib import Path
from typing import Any

import click

import sqg_data
from sqg_data.commands.options import DEFAULT_DATASET, PATH, json_option, print_json
from sqg_data.terminal import aligned

_SHARE = click.FloatRange(0, 1, max_open=True)


@click.command()
@click.argument("files", nargs=-1, type=PATH, metavar="[FILE]...")
@click.option("--test", multiple=True, type=PATH, metavar="FILE", help="A file for the test split. Can be repeated.")
@click.option("-o", "--output", type=PATH, default=DEFAULT_DATASET, show_default=True, help="The dataset's folder.")
@click.option("--demo", is_flag=True, help="Use the small sample that ships with the package.")
@click.option("--validation-share", type=_SHARE, default=0.1, show_default=True, help="Share of FILEs for validation.")
@click.option("--test-share", type=_SHARE, help="Share of FILEs for test, if there is no --test.  [default: 0.1]")
@click.option("--seed", type=int, default=0, show_default=True, help="Changes which passages land in which split.")
@click.option("--workers", type=click.IntRange(1), help="Processes to use.  [default: every core, for a large input]")
@json_option
def build_from_coqa(files: tuple[Path, ...], as_json: bool, **options: Any) -> None:
    """Build a dataset from CoQA, with every answer a span of its passage.

    A FILE is CoQA's JSON, the Hugging Face layout (Parquet or JSON Lines), or a table with a row per turn (CSV, TSV or
    XLSX). With no FILE and no --test, official CoQA is downloaded.
    """
    _print_report(sqg_data.build_from_coqa(files, **options), as_json)


def _print_report(report: "sqg_data.BuildReport", as_json: bool) -> None:
    if as_json:
        remarks = {"also_in_test": report.also_in_test, "warnings": report.warnings}
        print_json({"dataset": str(report.dataset.path), **report.statistics.figures(), **remarks})
    else:
        click.echo(f"{aligned(report.statistics.table())}\n\nWrote {click.format_filename(report.dataset.path)}")
