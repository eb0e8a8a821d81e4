"""`sqg generate`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

import sqg_models
from sqg_data.commands.options import PATH, dataset_argument, print_beside, split_option
from sqg_models.commands.options import checkpoint_option, plugin_option, run_argument, set_option, url_option

if TYPE_CHECKING:
    from sqg_data.records import Split
    from sqg_models.runs.run import Checkpoint


@click.command()
@run_argument
@dataset_argument
@split_option
@click.option(
    "-o", "--output", type=PATH, default="predictions.jsonl", show_default=True, help="A file, or - to print."
)
@checkpoint_option
@url_option
@set_option
@plugin_option
def generate(
    run: Path,
    dataset: Path,
    split: "Split",
    output: Path,
    checkpoint: "Checkpoint",
    url: str | None,
    assignments: tuple[str, ...],
) -> None:
    """Ask a question for each answer in a split of DATASET.

    RUN is a run's folder, a builtin's name, or api:MODEL with --url.
    """
    from sqg_models.hardware import is_main_process
    from sqg_models.settings.base import parse_assignments

    settings = parse_assignments(assignments) | ({"url": url} if url else {})
    count = sqg_models.generate(run, dataset, split=split, output=output, checkpoint=checkpoint, settings=settings)
    if is_main_process():
        print_beside(output, f"Wrote {count:,} questions to {output}")
