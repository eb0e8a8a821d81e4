"""`sqg-data agreement`."""

from pathlib import Path

import click

import annotation
from annotation.commands.options import print_lines
from annotation.core.default_folders import DEFAULT_PROJECT
from sqg_data.commands.options import PATH, json_option, print_json
from sqg_data.terminal import aligned


@click.command()
@click.argument("source", type=PATH, default=DEFAULT_PROJECT, metavar="[PROJECT | VOTES.csv]")
@click.option("--dawid-skene", is_flag=True, help="Give each disputed item's label by the Dawid-Skene model, too.")
@click.option("--top", type=click.IntRange(0), default=10, show_default=True, help="Pairs and disputes to list.")
@click.option("--seed", type=click.IntRange(0), default=0, show_default=True, help="For the bootstrap.")
@json_option
def agreement(source: Path, dawid_skene: bool, top: int, seed: int, as_json: bool) -> None:
    """Measure how far annotators agree: Fleiss' and Cohen's kappa, and Krippendorff's alpha.

    A table of votes (CSV, TSV or XLSX) has the columns item, annotator and label.
    """
    result = annotation.measure_agreement(source, dawid_skene=dawid_skene, seed=seed)
    if as_json:
        print_json(result.figures())
        return
    labels = ", ".join(f"{label} ({count:,})" for label, count in result.labels.items())  # a misspelt one shows here
    print_lines([aligned(result.table()), "", f"Labels: {labels or 'none'}", *result.caveats()])
    if result.pairs and top:
        print_lines(["", aligned(result.pair_table(top))])
    if result.disputed and top:
        print_lines(["", "Disputed:", *(f"  {dispute}" for dispute in result.disputed[:top])])
    if max(len(result.pairs), len(result.disputed)) > top > 0:
        print_lines(["", "For the rest, raise --top or use --json."])
