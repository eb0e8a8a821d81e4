"""`sqg-data project guidelines`."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

import annotation
from annotation.commands.options import print_lines, project_argument
from annotation.core.default_folders import argument_for
from sqg_data.commands.options import PATH, json_option, print_json


@click.command()
@project_argument
@click.option("--rules", type=PATH, help="Your guidelines, as text or Markdown. They replace the toolkit's.")
@click.option("--examples", type=PATH, help="A table of turns with their right answers, as for gold.")
@click.option("--reset", is_flag=True, help="Go back to the toolkit's rules, without examples.")
@json_option
def guidelines(project: Path, as_json: bool, **options: Any) -> None:
    """Show the guidelines on sheets and screens, or put your own in their place."""
    result = annotation.set_guidelines(project, **options)
    if as_json:
        print_json(asdict(result))
        return
    for stage, lines in result.shown.items():
        print_lines([f"With {stage}s:", *(f"  {line}" for line in lines), ""])
    answers = ", ".join(f"{count:,} under version {version}" for version, count in result.answers.items())
    whose = "" if result.version else ", the toolkit's own"
    print_lines([f"This is version {result.version}{whose}. Answers: {answers or 'none yet'}."])
    if any(options.values()):
        print_lines([f"People see it after: sqg-data project push{argument_for(project)}"])
