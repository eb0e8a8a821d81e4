"""`sqg-data project plan`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import annotation
from annotation.commands.options import print_lines, splits_option
from annotation.core.default_folders import DEFAULT_PROJECT
from sqg_data.commands.options import PATH, dataset_argument, json_option, print_json
from sqg_data.terminal import aligned, counted

if TYPE_CHECKING:
    from annotation.project.plan.result import Level


@click.command()
@dataset_argument
@click.option("--hours", type=float, required=True, help="The budget: everybody's hours, with the 10% audit.")
@click.option("--rate", type=float, help="The cost of an hour.")
@splits_option
@click.option("--annotators", metavar="NAMES", default="", help="For the command that is printed, such as a1,a2,a3.")
@click.option("--votes", type=int, default=3, show_default=True, help="An odd number of votes on each turn.")
@click.option(
    "--level",
    "levels",
    type=float,
    multiple=True,
    default=(0.99, 0.995),
    show_default=True,
    help="Say how many hours this accuracy takes. Can be repeated.",
)
@click.option("--accuracy", type=float, help="The share of turns that is right now, if you know it.")
@click.option("--project", type=PATH, help="Use this project's pace and errors.  [default: sqg-project, if it exists]")
@click.option("--hours-spent", type=float, help="What its annotators have worked so far. Sheets record no time.")
@click.option("--vote-seconds", type=float, help="[default: as measured, or 5]")
@click.option("--span-seconds", type=float, help="[default: as measured, or 15]")
@click.option("--reading-seconds", type=float, help="For a passage.  [default: as measured, or 30]")
@click.option("--vote-error", type=float, help="The share of wrong votes.  [default: as measured, or 0.02]")
@click.option("--span-error", type=float, help="That of wrong spans or questions.  [default: as measured, or 0.02]")
@click.option("--plot", type=PATH, metavar="FILE", help="Draw accuracy against hours, as PNG, SVG or PDF.")
@json_option
def plan(
    dataset: Path, annotators: str, project: Path | None, plot: Path | None, as_json: bool, **options: Any
) -> None:
    """Say which turns a budget of hours should go to, and what accuracy it buys."""
    from sqg_data import Dataset
    from sqg_data.io.outputs import check_output_file

    if plot:
        check_output_file(plot, sources=Dataset(dataset).manifest.inputs)
    project = project or (DEFAULT_PROJECT if DEFAULT_PROJECT.exists() else None)
    names = annotators.split(",") if annotators else []
    result = annotation.plan_project(dataset, annotators=names, project=project, **options)
    if plot:
        result.plot(plot)
        click.echo(f"Wrote {click.format_filename(plot)}", err=True)
    if as_json:
        print_json(result.figures())
        return
    cost = "" if result.cost is None else f", which cost about {result.cost:,.{2 if result.cost < 100 else 0}f}"
    share = f"{result.review_turns:,} of {counted(result.turns, 'turn')}"
    print_lines(
        [
            f"People review {share} in {_hours(result.hours)}{cost}.",
            f"The expected accuracy goes from {result.accuracy_before:.1%} to {result.accuracy_after:.1%}.",
            *result.warnings,
            "",
            aligned(result.table()),
            "",
            *(_level_line(level, result.best) for level in result.levels),
            f"The paper's protocol, with three votes on every turn, gives {_outcome(result.paper)}.",
            "",
            *result.assumptions.lines(),
            "The hours include the daily audit, and not qualifying, hidden gold, rulings, redone work or certifying.",
            result.basis,
            *(["", f"To start: {result.command}"] if result.command else []),
        ]
    )


def _level_line(level: "Level", best: "Level") -> str:
    if level.hours is None:
        return f"{level.accuracy * 100:g}% cannot be reached by these people. Their best is {_outcome(best)}."
    return f"{level.accuracy * 100:g}% {f'takes {_hours(level.hours)}' if level.hours else 'is reached already'}."


def _outcome(level: "Level") -> str:
    return f"{level.accuracy:.2%} in {_hours(level.hours or 0)}"


def _hours(hours: float) -> str:
    return f"{hours:,.{2 if hours < 1 else 1}f} hours"
