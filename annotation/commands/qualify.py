"""`sqg-data project qualify`."""

from pathlib import Path
from typing import Any

import click

import annotation
from annotation.channels.registry import CHANNELS
from annotation.commands.options import (
    handout_lines,
    pass_mark_option,
    print_lines,
    project_argument,
    turns_option,
    url_option,
)
from annotation.core.default_folders import argument_for
from sqg_data.commands.options import PATH, json_option, print_json
from sqg_data.terminal import aligned


@click.command()
@project_argument
@click.option("--annotators", metavar="NAMES", help="Who is to begin, between commas. They need not have joined.")
@click.option("--gold", type=PATH, metavar="SOURCE", help="First add this gold, as `project gold --add` does.")
@turns_option
@pass_mark_option
@click.option("--again", is_flag=True, help="Give those who have been tested a new test.")
@click.option("--via", type=click.Choice(list(CHANNELS)), help="[default: as last time, or as for push]")
@url_option
@json_option
def qualify(project: Path, annotators: str | None, gold: Path | None, as_json: bool, **options: Any) -> None:
    """Give newcomers a practice round, and then a test that they must pass.

    Run it again whenever they have answered: it reads their work, and hands out what comes next.
    """
    if gold:
        annotation.add_gold(project, gold)
    result = annotation.qualify(project, annotators.split(",") if annotators else [], **options)
    where = argument_for(project)
    if as_json:
        print_json(result.figures())
        return
    if not result.trials:
        print_lines([f"Nobody has begun. Name the newcomers: sqg-data project qualify{where} --annotators NAMES"])
        return
    standings = {trial.standing for trial in result.trials}
    steps = {
        "When they have answered, run this command again.": result.handouts,
        f"Those who passed get real work with: sqg-data project push{where}": "passed" in standings,
        f"For a new test: sqg-data project qualify{where} --again --annotators NAMES": "failed" in standings,
    }
    print_lines([aligned(result.table()), ""])
    print_lines(
        f"{trial.annotator} needed {trial.pass_mark * 100:g}% of the votes and of the spans, and half of their traps."
        for trial in result.trials
        if trial.standing == "failed"
    )
    print_lines(f"{name} should read before the test: {page}" for name, page in result.explanations.items())
    print_lines([*handout_lines(result.handouts), *(step for step, is_due in steps.items() if is_due)])
