"""`sqg ask`."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click
from click.core import ParameterSource

import sqg_models
from sqg_data.commands.options import DEFAULT_DATASET, PATH, json_option
from sqg_data.errors import SqgError
from sqg_data.terminal import counted, printable
from sqg_models.commands.options import check_option, checkpoint_option, plugin_option, set_option, url_option
from sqg_models.documents.formats import FORMATS

if TYPE_CHECKING:
    from sqg_models.documents.records import AskReport
    from sqg_models.runs.run import Checkpoint

SOME_SKIPPED = 3  # an exit status; 1 is an error, and 2 a wrong option

_OFFSETS = re.compile(r"([0-9]{1,12}):([0-9]{1,12})")
_OPTION_ORDER = "sqg.option_order"


class _CommandThatKeepsOrder(click.Command):
    """Click collects each option's values separately, which would lose the order of --answer among --offsets."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        *_, order = self.make_parser(ctx).parse_args(list(args))
        ctx.meta[_OPTION_ORDER] = [parameter.name for parameter in order]
        return super().parse_args(ctx, args)


@click.command(cls=_CommandThatKeepsOrder)
@click.argument("first", type=PATH, required=False, metavar="[RUN]")
@click.argument("paths", type=PATH, nargs=-1, default=["-"], metavar="[PATH]...")
@click.option("--count", type=click.IntRange(min=1), help="How many questions in all.  [default: by the length]")
@click.option("--pages", metavar="RANGE", help="The pages of each PDF to read, as in 3-7,10.")
@click.option("--standalone", is_flag=True, help="Write questions that need no earlier turn, and no passage.")
@click.option("--format", "format_", type=click.Choice(FORMATS), help="[default: as -o's suffix says, or else text]")
@click.option("-o", "--output", type=PATH, help="A file, or a dataset's folder.  [default: print, or sqg-dataset]")
@click.option("--answer", "words", multiple=True, metavar="TEXT", help="An answer, as words of one document.")
@click.option("--offsets", multiple=True, metavar="START:END", help="An answer, by its offsets in one text file.")
@click.option("--prose/--verbatim", default=None, help="Read one text file for its prose, or take it as it stands.")
@check_option
@checkpoint_option
@url_option
@json_option
@set_option
@plugin_option
def ask(
    first: Path | None,
    paths: tuple[Path, ...],
    count: int | None,
    pages: str | None,
    standalone: bool,
    format_: str | None,
    output: Path | None,
    words: tuple[str, ...],
    offsets: tuple[str, ...],
    prose: bool | None,
    check: bool,
    checkpoint: "Checkpoint",
    url: str | None,
    as_json: bool,
    assignments: tuple[str, ...],
) -> None:
    """Ask questions about documents, or about standard input.

    Each PATH is a text, Markdown, HTML, PDF or DOCX file, or a folder of them. RUN is a run's folder, a builtin's name,
    or api:MODEL with --url, and is builtin if left out. --answer and --offsets can be repeated; with neither, it picks
    the answers itself. If it stops, run it again to resume. The exit status is 3 if a document was skipped.
    """
    from sqg_models.settings.base import parse_assignments

    run, documents = _run_and_documents(first, paths)
    answers = _in_order_given(words, offsets)
    if answers and count:
        raise SqgError("--count says how many answers to pick. Leave it out, or else --answer and --offsets.")
    if as_json and format_ not in (None, "json"):
        raise SqgError(f"--json is short for --format json. Leave out either it or --format {format_}.")
    output = output or (DEFAULT_DATASET if format_ == "dataset" else Path("-"))
    settings = (
        parse_assignments(assignments) | ({"standalone": True} if standalone else {}) | ({"url": url} if url else {})
    )
    report = sqg_models.ask(
        documents,
        run=run,
        output=output,
        format="json" if as_json else format_,
        count=count,
        pages=pages,
        answers=answers,
        prose=prose,
        check=check,
        checkpoint=checkpoint,
        settings=settings,
    )
    _conclude(report, output, count, check)


def _run_and_documents(first: Path | None, paths: tuple[Path, ...]) -> tuple[Path, list[Path]]:
    """A path that does not exist is refused here, before the slow imports."""
    from sqg_data.chat.client import API_PREFIX
    from sqg_data.io.outputs import RUN
    from sqg_models.runs.builtins import BUILTINS, builtin_folder

    run, documents = Path("builtin"), list(paths)
    if first is None:
        if sys.stdin is None or sys.stdin.isatty():
            raise click.UsageError("Name a document or a folder, or pipe a text in.")
        return run, documents
    is_on_a_server = str(first).startswith(API_PREFIX) and not first.exists()
    if is_on_a_server or builtin_folder(first) or (first / RUN.marks[0]).is_file():
        run = first
    elif first.exists() or str(first) == "-":
        has_more = click.get_current_context().get_parameter_source("paths") is not ParameterSource.DEFAULT
        documents = [first, *paths] if has_more else [first]
    else:
        runs = ", ".join(["a run's folder", *BUILTINS, f"or {API_PREFIX}MODEL"])
        raise SqgError(f"{first} does not exist. Name a document, a folder of them, {runs}.")
    for path in documents:
        if not path.exists() and str(path) != "-":
            raise SqgError(f"{path}: no such file or folder. Check the path.")
    return run, documents


def _conclude(report: "AskReport", output: Path, count: int | None, check: bool) -> None:
    from sqg_data.io.outputs import is_standard_output
    from sqg_data.progress import note
    from sqg_models.hardware import is_main_process

    if not is_main_process():
        return
    if check:
        note(f"The check dropped {report.dropped:,} of {report.questions + report.dropped:,} questions.")
    if count and report.questions < count:
        note(f"Found only {report.questions:,} of the {count:,} questions asked for.")
    elif not report.questions:
        note(f"Found no good question in {counted(report.words, 'word')} of prose.")
    if not is_standard_output(output):
        read = f"{counted(report.words, 'word')} in {counted(report.documents, 'document')}"
        click.echo(printable(f"Wrote {counted(report.questions, 'question')} about {read} to {output}"))
    if report.skipped:
        note(f"Skipped {len(report.skipped):,} of {report.documents + len(report.skipped):,} documents, as said above.")
        raise click.exceptions.Exit(SOME_SKIPPED)


def _in_order_given(words: tuple[str, ...], offsets: tuple[str, ...]) -> list[str | tuple[int, int]]:
    values: dict[str, Iterator[str | tuple[int, int]]] = {"words": iter(words), "offsets": map(_parse_offsets, offsets)}
    return [next(values[name]) for name in click.get_current_context().meta[_OPTION_ORDER] if name in values]


def _parse_offsets(value: str) -> tuple[int, int]:
    if not (match := _OFFSETS.fullmatch(value)):
        raise SqgError(f"--offsets {value!r}: write START:END, as in --offsets 10:24.")
    return int(match[1]), int(match[2])
