"""Whether a model's questions depend on their turns: how many differ, and what they lose when dealt out at random."""

import random
from dataclasses import replace
from pathlib import Path

import click

from sqg_data import Dataset
from sqg_data.commands.options import DEFAULT_DATASET, PATH, split_option
from sqg_data.errors import SqgError
from sqg_data.predictions import read_predictions
from sqg_data.records import Split
from sqg_data.terminal import aligned
from sqg_models import compare
from sqg_models.evaluation.aspects import distinct
from sqg_models.evaluation.comparison_tables import lead_with_interval


@click.command(help=__doc__)
@click.argument("files", type=PATH, nargs=-1, required=True)
@click.option("--dataset", type=PATH, default=DEFAULT_DATASET, show_default=True)
@split_option
def main(files: tuple[Path, ...], dataset: Path, split: Split) -> None:
    try:
        rows = [_row(file, Dataset(dataset), split) for file in files]
    except SqgError as error:
        raise click.ClickException(str(error)) from error
    click.echo(aligned([["Predictions", "Distinct", "ROUGE-L", "Shuffled", "Lead"], *rows]))


def _row(file: Path, dataset: Dataset, split: Split) -> list[str]:
    asked = read_predictions(file)
    questions = [each.question for each in asked]
    dealt = random.Random(0).sample(questions, len(questions))
    shuffled = [replace(each, question=question) for each, question in zip(asked, dealt, strict=True)]
    systems = compare({"asked": asked, "shuffled": shuffled}, dataset, split, meteor=False).systems
    lead = systems["shuffled"].lead_of_first["rouge_l"]
    return [
        file.stem,
        f"{distinct(questions, questions).generated / 100 * len(questions):,.0f}",
        *(f"{system.scores['rouge_l'].value:.2f}" for system in systems.values()),
        lead_with_interval(lead),
    ]


if __name__ == "__main__":
    main()
