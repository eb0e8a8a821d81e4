"""`sqg-data agreement`."""

from pathlib import Path
from typing import Any

import click

import annotation
from annotation.commands.options import print_lines
from annotation.core.default_folders import DEFAULT_PROJECT
from sqg_data.commands.options import PATH, column_option, json_option, print_json
from sqg_data.terminal import aligned


def _comma_separated(context: click.Context, parameter: click.Parameter, text: str | None) -> list[str]:
    return [part.strip() for part in (text or "").split(",") if part.strip()]


@click.command()
@click.argument("sources", nargs=-1, type=PATH, default=[DEFAULT_PROJECT], metavar="[PROJECT | TABLE...]")
@column_option("item, annotator, label")
@click.option("--by", multiple=True, metavar="TITLE", help="Report for each value of this column. Can be repeated.")
@click.option(
    "--annotators", metavar="A,B,C", callback=_comma_separated, help="The columns, if each annotator has one."
)
@click.option("--order", metavar="LOW,...,HIGH", callback=_comma_separated, help="Labels in order, for ordinal alpha.")
@click.option("--no-vote", multiple=True, metavar="LABEL", help="A label that marks a missing vote. Can be repeated.")
@click.option("--dawid-skene", is_flag=True, help="Give each disputed item's label by the Dawid-Skene model, too.")
@click.option("--top", type=click.IntRange(0), default=10, show_default=True, help="Pairs and disputes to list.")
@click.option("--seed", type=click.IntRange(0), default=0, show_default=True, help="For the bootstrap.")
@json_option
def agreement(sources: tuple[Path, ...], top: int, as_json: bool, **options: Any) -> None:
    """Measure how far annotators agree: Fleiss' and Cohen's kappa, Krippendorff's alpha and Gwet's AC1.

    A TABLE (CSV, TSV, XLSX, JSON, JSON Lines or Parquet) has the columns item, annotator and label, as a crowd
    platform's results do. Or each annotator has a column, or a file, of their own.
    """
    result = annotation.measure_agreement(sources, **options)
    if as_json:
        print_json(result.figures())
        return
    for name, group in result.by.items():
        print_lines([name, *_figure_lines(group), ""])
    print_lines([*(["All together"] if result.by else []), *_figure_lines(result)])
    if result.pairs and top:
        print_lines(["", aligned(result.pair_table(top))])
    if result.disputed and top:
        print_lines(["", "Disputed:", *(f"  {dispute}" for dispute in result.disputed[:top])])
    if max(len(result.pairs), len(result.disputed)) > top > 0:
        print_lines(["", "For the rest, raise --top or use --json."])


def _figure_lines(result: "annotation.Agreement") -> list[str]:
    labels = ", ".join(f"{label} ({count:,})" for label, count in result.labels.items())  # a misspelt one shows here
    return [aligned(result.table()), "", f"Labels: {labels or 'none'}", *result.caveats()]
