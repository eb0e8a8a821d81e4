"""`sqg evaluate`."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from sqg_data.commands.options import PATH, column_option, dataset_argument, json_option, print_json, split_option
from sqg_data.records import Split
from sqg_models.commands.options import meteor_option


@click.command()
@click.argument("predictions", type=PATH)
@dataset_argument
@split_option
@column_option("id, turn, question")
@click.option("--clean", is_flag=True, help="First remove tokens such as </s>, and straighten curly quotes.")
@meteor_option
@click.option("--qa", is_flag=True, help="Count how often a QA model recovers the answer. Slow; needs [models].")
@click.option(
    "--set", "assignments", multiple=True, metavar="KEY=VALUE", help="With --qa: qa_model, qa_reach or qa_min_f1."
)
@json_option
def evaluate(
    predictions: Path,
    dataset: Path,
    split: Split,
    qa: bool,
    assignments: tuple[str, ...],
    as_json: bool,
    **options: Any,
) -> None:
    """Score generated questions with BLEU, ROUGE-L and METEOR.

    PREDICTIONS has passage_id, turn_id and question for every turn of the split, as JSON Lines or any other table.
    Or it has just a question on each line, in the split's order. Beside each score is a baseline: the score of the
    best constant question, chosen on the training split. Then come the shares of repeated and generic questions, and
    how well the pronouns agree with the references'.
    """
    from sqg_models.evaluation import evaluation_report, evaluator

    if assignments and not qa:
        raise click.UsageError("--set changes the QA model's settings. Add --qa.")
    qa_settings = None
    if qa:
        from sqg_models.settings.base import parse_assignments  # needs the models extra

        qa_settings = parse_assignments(assignments)
    evaluation = evaluator.evaluate(predictions, dataset, split, qa=qa, qa_settings=qa_settings, **options)
    if as_json:
        print_json(asdict(evaluation))
    else:
        click.echo(evaluation_report.format_evaluation(evaluation))
