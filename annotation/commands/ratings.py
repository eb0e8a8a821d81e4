"""`sqg-data ratings`."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

import annotation
from annotation.channels.registry import CHANNELS
from annotation.commands.account import account_command
from annotation.commands.options import (
    OrderedGroup,
    environment_option,
    handout_lines,
    latest_option,
    port_option,
    print_lines,
    serve_until_stopped,
    url_option,
)
from annotation.core.default_folders import DEFAULT_STUDY, argument_for
from annotation.core.notices import notice_lines
from sqg_data.commands.options import DEFAULT_DATASET, PATH, json_option, print_json, split_option
from sqg_data.errors import SqgError
from sqg_data.terminal import counted

DEFAULT_PREDICTIONS = Path("predictions.jsonl")

_CHANNEL = click.Choice(list(CHANNELS))

study_argument = click.argument("study", type=PATH, default=DEFAULT_STUDY)


@click.group("ratings", cls=OrderedGroup)
def group() -> None:
    """Have people judge generated questions, blind."""


@group.command()
@click.argument("predictions", type=PATH, nargs=-1)
@click.option("-o", "--output", type=PATH, default=DEFAULT_STUDY, show_default=True, help="The study's folder.")
@click.option("--dataset", type=PATH, default=DEFAULT_DATASET, show_default=True)
@split_option
@click.option("--raters", metavar="NAMES", default="r1,r2,r3", show_default=True, help="Each rates everything.")
@click.option(
    "--rubric",
    type=click.Choice(["chai-wan", "fei"]),
    default="chai-wan",
    show_default=True,
    help="Five aspects from 1 to 3, or three from 0 to 5.",
)
@click.option("--passages", type=click.IntRange(1), help="How many to sample.  [default: 20; with fei, 100]")
@click.option(
    "--references/--no-references",
    default=None,
    help="Rate the dataset's own questions as one more system.  [default: only beside a single file]",
)
@click.option("--verbatim", is_flag=True, help="Keep each system's capitals and spacing, which may give it away.")
@click.option("--seed", type=click.IntRange(0), default=0, show_default=True, help="For the sample of passages.")
@click.option("--via", type=_CHANNEL, help="[default: xlsx]")
@url_option
@json_option
def create(
    predictions: tuple[Path, ...], output: Path, dataset: Path, raters: str, as_json: bool, **options: Any
) -> None:
    """Sample passages, hide and shuffle the systems, and send the questions out.

    Each file of PREDICTIONS is a system; the default is predictions.jsonl. A folder after the files is taken as the
    dataset.
    """
    files = list(predictions)
    if files and files[-1].is_dir():
        dataset = files.pop()
    made = annotation.create_ratings(output, files or DEFAULT_PREDICTIONS, dataset, raters.split(","), **options)
    if as_json:
        print_json({"study": str(output), **asdict(made)})
        return
    size = f"{counted(made.turns, 'turn')} of {counted(made.passages, 'passage')}"
    print_lines([f"Created {output}: {size}, by {', '.join(made.systems)}."])
    print_lines(handout_lines(made.handouts))
    print_lines(["Keep study.sqlite from the raters: it says which system wrote what."])
    print_lines(
        [f"Next: sqg-data ratings {'report' if made.handouts else 'serve'}{argument_for(output, DEFAULT_STUDY)}"]
    )


@group.command()
@study_argument
@click.option("--via", type=_CHANNEL, help="[default: as last time]")
@url_option
@click.option("--add-raters", metavar="NAMES", help="New raters, between commas.")
@json_option
def push(study: Path, add_raters: str | None, as_json: bool, **options: Any) -> None:
    """Send out what is unrated: by another way, to new raters, or in place of a lost sheet."""
    handouts = annotation.push_ratings(study, new_raters=add_raters.split(",") if add_raters else (), **options)
    if as_json:
        print_json({"handouts": list(map(asdict, handouts))})
    else:
        where = argument_for(study, DEFAULT_STUDY)
        print_lines(handout_lines(handouts) or [f"Everything is rated. See: sqg-data ratings report{where}"])


@group.command()
@study_argument
@click.argument("files", nargs=-1, type=PATH, metavar="[FILE]...")
@url_option
@latest_option
@json_option
def pull(study: Path, files: tuple[Path, ...], url: str | None, latest: bool, as_json: bool) -> None:
    """Collect scores.

    A FILE is a filled sheet, a folder of them, or a JSON export from Label Studio. With none, the study's sheets folder
    is read, and the server if one is in use.
    """
    from annotation.ratings.store import Study  # slow to import

    if study.exists() and not Study.exists_at(study) and (study.is_file() or Study.exists_at(DEFAULT_STUDY)):
        study, files = DEFAULT_STUDY, (study, *files)  # STUDY was left out
    pulled = annotation.pull_ratings(study, files, url=url, latest=latest)
    if as_json:
        print_json(asdict(pulled))
        return
    print_lines([f"Stored {counted(pulled.new, 'new score')}, and {counted(pulled.changed, 'changed one')}."])
    print_lines(notice_lines(pulled.notices))


@group.command()
@study_argument
@click.option("--pull/--no-pull", "pulls", default=True, show_default=True, help="Collect new scores first.")
@json_option
def report(study: Path, pulls: bool, as_json: bool) -> None:
    """Give means, intervals, agreement and significance, and say what is still unrated."""
    from annotation.ratings.store import Study  # slow to import
    from annotation.ratings.tables import report_lines

    with Study.open(study):  # --no-pull is no remedy for a study that does not open
        try:
            notices = annotation.pull_ratings(study).notices if pulls else []
        except SqgError as error:
            raise SqgError(f"{error} To report on what is stored, add --no-pull.") from error
    result = annotation.report_ratings(study)
    if as_json:
        print_json(result.figures())
    else:
        print_lines([*notice_lines(notices), ""] if notices else [])
        print_lines(report_lines(result, study))


@group.command()
@study_argument
@port_option
@environment_option
def serve(study: Path, port: int, environment: Path | None) -> None:
    """Run Label Studio on this machine until Ctrl+C, and put what is unrated on it."""
    serve_until_stopped(
        annotation.serve_ratings(study, port=port, environment=environment),
        lambda server: [
            "Each rater signs up there as NAME@example.com, with their own name for NAME, and opens their link.",
            *handout_lines(annotation.push_ratings(study, url=server.url)),
        ],
    )


group.add_command(account_command("study", DEFAULT_STUDY))
