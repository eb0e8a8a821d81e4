"""`sqg evaluate`."""

from dataclasses import asdict
from pathlib import Path

import click

from sqg_data.commands.options import PATH, dataset_argument, json_option, print_json, split_option
from sqg_data.records import Split
from sqg_models.commands.options import meteor_option


@click.command()
@click.argument("predictions", type=PATH)
@dataset_argument
@split_option
@meteor_option
@json_option
def evaluate(predictions: Path, dataset: Path, split: Split, meteor: bool, as_json: bool) -> None:
    """Score generated questions with BLEU, ROUGE-L and METEOR.

    PREDICTIONS is a JSON Lines file with passage_id, turn_id and question for every turn of the split. Beside each
    score is its floor: the score of the best constant question, chosen on the training split.
    """
    from sqg_models.evaluation import evaluator, table

    evaluation = evaluator.evaluate(predictions, dataset, split, meteor=meteor)
    if as_json:
        print_json(asdict(evaluation))
    else:
        click.echo(table.format_evaluation(evaluation))
