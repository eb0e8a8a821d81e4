"""`sqg-data show`."""

from dataclasses import asdict
from pathlib import Path

import click

from sqg_data.commands.options import dataset_argument, json_option, print_json
from sqg_data.records import SPLITS, Split


@click.command()
@dataset_argument
@click.option("--id", "passage_id", help="The passage to show.  [default: the first]")
@click.option("--split", type=click.Choice(SPLITS), help="Look in this split alone.")
@json_option
def show(dataset: Path, passage_id: str | None, split: Split | None, as_json: bool) -> None:
    """Show a passage with its spans marked, and its turns before and after."""
    from rich.console import Console

    from sqg_data.dataset.store import Dataset
    from sqg_data.reports.passage_view import find_passage, render_passage

    stored = Dataset(dataset)
    passage, split = find_passage(stored, passage_id, [split] if split else SPLITS)
    decisions = [decision for decision in stored.decisions() if decision.passage_id == passage.id]
    if as_json:
        print_json({**asdict(passage), "split": split, "decisions": [asdict(decision) for decision in decisions]})
    else:
        Console(soft_wrap=True).print(render_passage(passage, split, decisions))
