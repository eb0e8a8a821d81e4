"""`sqg-data project gold`."""

from dataclasses import asdict
from pathlib import Path

import click

import annotation
from annotation.commands.options import print_lines, project_argument
from sqg_data.commands.options import PATH, json_option, print_json
from sqg_data.terminal import aligned, counted


@click.command()
@project_argument
@click.option(
    "--add", "source", type=PATH, metavar="SOURCE", help="A table with right answers, a project or a dataset."
)
@click.option("--audited", is_flag=True, help="Add this project's passages that have passed the audit.")
@click.option("--passages", type=click.IntRange(1), help="The most to add.  [default: a whole table, or else 200]")
@click.option("--hidden", type=click.FloatRange(0, 0.5), help="From now on, hide this share of gold in daily work.")
@json_option
def gold(
    project: Path, source: Path | None, audited: bool, passages: int | None, hidden: float | None, as_json: bool
) -> None:
    """Add passages with known answers, hide them in daily work, and say how everybody does on them."""
    sources = [*([source] if source else []), *([project] if audited else [])]
    if passages and not sources:
        raise click.UsageError("--passages limits what is added. Name a source with --add or --audited.")
    added = [annotation.add_gold(project, each, passages=passages) for each in sources]
    if hidden is not None:
        annotation.hide_gold(project, hidden)
    checks = annotation.check_annotators(project)
    if as_json:
        print_json({"added": list(map(asdict, added)), **asdict(checks)})
        return
    print_lines(f"Added {counted(each.new, 'passage')}, and corrected {each.corrected:,}." for each in added)
    hiding = f"{checks.hidden_share * 100:g} for every 100 real turns" if checks.hidden_share else "none"
    print_lines([f"Gold: {counted(checks.gold_passages, 'passage')}. Hidden turns: {hiding}.", ""])
    print_lines([aligned(checks.table()), *checks.warnings()])
