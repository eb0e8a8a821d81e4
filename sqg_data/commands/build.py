"""`sqg-data build-from-coqa`, and its siblings for the other sources."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

import sqg_data
from sqg_data.commands.options import DEFAULT_DATASET, PATH, column_option, json_option, print_json
from sqg_data.terminal import aligned

_SHARE = click.FloatRange(0, 1, max_open=True)
_SHARED_PARAMETERS = [
    click.argument("files", nargs=-1, type=PATH, metavar="[FILE]..."),
    click.option(
        "--test", multiple=True, type=PATH, metavar="FILE", help="A file for the test split. Can be repeated."
    ),
    click.option("-o", "--output", type=PATH, default=DEFAULT_DATASET, show_default=True, help="The dataset's folder."),
    click.option(
        "--validation-share", type=_SHARE, default=0.1, show_default=True, help="Share of FILEs for validation."
    ),
    click.option("--test-share", type=_SHARE, help="Share of FILEs for test, if there is no --test.  [default: 0.1]"),
    click.option("--seed", type=int, default=0, show_default=True, help="Changes which passages land in which split."),
    click.option(
        "--exclude",
        multiple=True,
        type=PATH,
        metavar="DATASET",
        help="Leave out the FILEs' passages that overlap this dataset, or DATASET/test.parquet alone. Can be repeated.",
    ),
    click.option(
        "--workers", type=click.IntRange(1), help="Processes to use.  [default: every core, for a large input]"
    ),
    json_option,
]

_rewrite_option = click.option(
    "--rewrite/--no-rewrite", default=True, show_default=True, help="Rewrite questions that depended on a deleted turn."
)


def _build_command(function: Callable[..., None]) -> click.Command:
    for add_parameter in reversed(_SHARED_PARAMETERS):
        function = add_parameter(function)
    return click.command()(function)


@_build_command
@click.option("--demo", is_flag=True, help="Use the small sample that ships with the package.")
@_rewrite_option
def build_from_coqa(files: tuple[Path, ...], as_json: bool, **options: Any) -> None:
    """Build a dataset from CoQA, with every answer a span of its passage.

    A FILE is CoQA's JSON, the Hugging Face layout (Parquet or JSON Lines), or a table with a row per turn (CSV, TSV or
    XLSX). With no FILE and no --test, official CoQA is downloaded.
    """
    _print_report(sqg_data.build_from_coqa(files, **options), as_json)


@_build_command
@column_option("passage, question, answer, id, turn, split, source, evidence, start, end")
@click.option("--keep-spans", is_flag=True, help="Keep every answer that the passage quotes, as it stands.")
@_rewrite_option
@click.option(
    "--quoting/--no-quoting", default=True, show_default=True, help="Whether quotes in CSV or TSV can enclose a cell."
)
def build_from_table(files: tuple[Path, ...], as_json: bool, **options: Any) -> None:
    """Build a dataset from your own table, with a row per turn.

    A FILE is CSV, TSV, XLSX, JSON, JSON Lines or Parquet, with the columns passage, question and answer. A split column
    is obeyed. The usual titles are recognised, and --column names any other.
    """
    _print_report(sqg_data.build_from_table(files, **options), as_json)


@_build_command
@click.option(
    "--level",
    type=click.Choice(["paragraph", "sentence"]),
    default="paragraph",
    show_default=True,
    help="A paragraph with all its questions, or each question with the sentence that holds its answer.",
)
@click.option(
    "--restore-capitals", is_flag=True, help="Give Zhou et al.'s sentences the capitals of their .case files."
)
@click.option("--restore-from", type=PATH, metavar="FILE", help="Restore their original text from this SQuAD file.")
def build_from_squad(files: tuple[Path, ...], as_json: bool, **options: Any) -> None:
    """Build a dataset from SQuAD, holding out whole articles.

    A FILE is SQuAD's JSON (v1.1 or v2), the Hugging Face layout (Parquet or JSON Lines), or one of Zhou et al.'s
    NAME.source.txt files, with NAME.target.txt and NAME.bio beside it.
    """
    _print_report(sqg_data.build_from_squad(files, **options), as_json)


@_build_command
@_rewrite_option
def build_from_quac(files: tuple[Path, ...], as_json: bool, **options: Any) -> None:
    """Build a dataset from QuAC, without its unanswerable and yes-or-no turns.

    A FILE is QuAC's JSON.
    """
    _print_report(sqg_data.build_from_quac(files, **options), as_json)


@_build_command
def build_from_marco(files: tuple[Path, ...], as_json: bool, **options: Any) -> None:
    """Build a dataset from MS MARCO: each query with the sentence that holds its answer.

    A FILE is the question answering set's JSON (v1.1 or v2.1), or the Hugging Face layout (Parquet or JSON Lines).
    """
    _print_report(sqg_data.build_from_marco(files, **options), as_json)


def _print_report(report: "sqg_data.BuildReport", as_json: bool) -> None:
    if as_json:
        remarks = {"also_in_test": report.also_in_test, "excluded": report.excluded, "warnings": report.warnings}
        print_json({"dataset": str(report.dataset.path), **report.statistics.figures(), **remarks})
    else:
        click.echo(f"{aligned(report.statistics.table())}\n\nWrote {click.format_filename(report.dataset.path)}")
