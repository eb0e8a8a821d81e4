"""The commands that read a dataset: `sqg-data stats`, `show`, `validate` and `export`."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

import sqg_data
from sqg_data.commands.options import PATH, dataset_argument, json_option, print_beside, print_json
from sqg_data.errors import SqgError
from sqg_data.records import SPLITS, Split
from sqg_data.terminal import aligned

_FAULTS_SHOWN = 20


@click.command()
@dataset_argument
@click.option("--html", type=PATH, metavar="FILE", help="Also write a self-contained page with charts.")
@json_option
def stats(dataset: Path, html: Path | None, as_json: bool) -> None:
    """Count a dataset's passages, kept and deleted turns, and words."""
    from sqg_data.io.outputs import is_standard_output

    is_page_alone = html is not None and is_standard_output(html)
    if is_page_alone and as_json:
        raise click.UsageError("The page and the JSON cannot both go to standard output. Name a file for --html.")
    statistics = sqg_data.measure(dataset)
    if html:
        sqg_data.write_statistics_page(dataset, html)
        click.echo(f"Wrote {click.format_filename(html)}", err=True)
    if as_json:
        print_json(statistics.figures())
    elif not is_page_alone:
        click.echo(aligned(statistics.table()))


@click.command()
@dataset_argument
@click.option("--id", "passage_id", help="The passage to show.  [default: the first]")
@click.option("--split", type=click.Choice(SPLITS), help="Look in this split alone.")
@json_option
def show(dataset: Path, passage_id: str | None, split: Split | None, as_json: bool) -> None:
    """Show a passage with its spans marked, and its turns before and after."""
    from rich.console import Console

    from sqg_data.reports.passage_view import find_passage, render_passage

    stored = sqg_data.Dataset(dataset)
    passage, split = find_passage(stored, passage_id, [split] if split else SPLITS)
    decisions = [decision for decision in stored.decisions() if decision.passage_id == passage.id]
    if as_json:
        print_json({**asdict(passage), "split": split, "decisions": [asdict(decision) for decision in decisions]})
    else:
        Console(soft_wrap=True).print(render_passage(passage, split, decisions))


@click.command()
@dataset_argument
@json_option
def validate(dataset: Path, as_json: bool) -> None:
    """Check a dataset's spans, ids, splits, decisions and certificate, and warn of what would mislead training.

    Warnings do not change the exit status.
    """
    from sqg_data.notices import warn

    faults = sqg_data.validate(dataset)
    try:
        warnings = sqg_data.diagnose(dataset)
    except SqgError:  # a value that cannot be used, which is among the faults
        warnings = []
    for warning in warnings:
        warn(warning)
    certificate = sqg_data.Dataset(dataset).manifest.certificate
    if as_json:
        holding = certificate.model_dump(mode="json") if certificate and not faults else None
        print_json({"valid": not faults, "faults": faults, "warnings": warnings, "certificate": holding})
    else:
        certified = f" Its certificate holds: {certificate.summary()}" if certificate else ""
        click.echo("\n".join(faults[:_FAULTS_SHOWN]) or f"{click.format_filename(dataset)} is valid.{certified}")
    if faults:
        remedy = "Export its certification again, or certify it anew" if certificate else "Build the dataset again"
        raise SqgError(f"{dataset} is not valid (faults: {len(faults):,}; --json lists all). {remedy}.")


@click.command()
@dataset_argument
@click.option("--format", "layout", type=click.Choice(["jsonl", "coqa", "squad"]), default="jsonl", show_default=True)
@click.option(
    "--split", "splits", multiple=True, type=click.Choice(SPLITS), help="Can be repeated.  [default: every split]"
)
@click.option("-o", "--output", type=PATH, help="The file to write, or - for standard output.  [default: sqg-export.*]")
def export(dataset: Path, layout: Any, splits: tuple[Split, ...], output: Path | None) -> None:
    """Write a dataset's kept turns as JSON Lines, CoQA JSON or SQuAD JSON."""
    written = sqg_data.export(dataset, output, format=layout, splits=splits or SPLITS)
    print_beside(written, f"Wrote {click.format_filename(written)} from {click.format_filename(dataset)}")
