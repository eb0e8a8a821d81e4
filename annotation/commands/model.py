"""`sqg-data project model`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import annotation
from annotation.commands.options import pass_mark_option, print_lines, project_argument, turns_option
from annotation.core.default_folders import argument_for
from sqg_data.commands.options import json_option, print_json
from sqg_data.terminal import counted

if TYPE_CHECKING:
    from annotation.workflows.model import ModelWork


@click.command()
@project_argument
@click.option("--model", required=True, metavar="NAME", help="The model's name on the server.")
@click.option("--url", required=True, help="An OpenAI-compatible server. Any key is read from SQG_API_KEY.")
@click.option("--estimate", "estimate_only", is_flag=True, help="Only estimate the tokens. Nothing is sent.")
@click.option("--limit", type=click.IntRange(1), help="Do about this many turns a stage.  [default: all]")
@turns_option
@pass_mark_option
@click.option("--again", is_flag=True, help="Give it a new test.")
@click.option("--timeout", type=click.IntRange(1), default=120, show_default=True, help="Seconds to wait for a reply.")
@click.option("--concurrency", type=click.IntRange(1), default=4, show_default=True, help="Requests at once.")
@click.option(
    "--max-reply-tokens",
    type=click.IntRange(1),
    default=1000,
    show_default=True,
    help="Where a reply is cut off. A model that reasons first may need more.",
)
@json_option
def model(project: Path, as_json: bool, **options: Any) -> None:
    """Have a model on a chat server vote and mark spans, as one more annotator.

    The first run only gives it the test that people take. If it passes, each later run does the work that waits for it.
    """
    result = annotation.annotate_with_model(project, **options)
    if as_json:
        print_json(result.figures())
        return
    print_lines([_standing(result)])
    if result.votes or result.spans:
        print_lines([f"Stored {counted(result.votes, 'vote')} and {counted(result.spans, 'span')}."])
    print_lines(f"No answer to {counted(count, 'task')}, because {why}." for why, count in result.unusable.items())
    print_lines([*([f"Used {result.used}."] if result.used.requests else []), _next_step(result, project, options)])


def _standing(result: "ModelWork") -> str:
    scores = "; ".join(
        f"{score.right} of {score.marked} {stage}s right, {score.caught} of {score.traps} traps caught"
        for stage, score in result.scores.items()
    )
    if result.standing in ("passed", "failed"):
        return f"{result.annotator} {result.standing} its test: {scores}."
    return f"{result.annotator} has {'left the project' if result.standing == 'left' else 'its test to take'}."


def _next_step(result: "ModelWork", project: Path, options: dict[str, Any]) -> str:
    where = argument_for(project)
    if result.estimate.requests:
        change = " without --estimate" if options["estimate_only"] else " without --again" if options["again"] else ""
        return f"What waits for it takes about {result.estimate}. To do it, run this command again{change}."
    if result.standing == "passed":
        return f"Nothing waits for it now. See: sqg-data project status{where}"
    if result.standing == "left" and result.scores:
        return f"To bring it back: sqg-data project join{where} --annotators {result.annotator}"
    return "It gets no work, and its answers to the test are in no dataset. For a new test, add --again."
