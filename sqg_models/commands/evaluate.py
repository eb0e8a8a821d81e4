"""`sqg evaluate`."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

import sqg_models
from sqg_data.commands.options import PATH, column_option, dataset_argument, json_option, print_json, split_option
from sqg_data.records import Split
from sqg_models.commands.options import meteor_option

_REFERENCES = "--references"
_NEED_A_DATASET = {"predictions": "PREDICTIONS", "split": "--split", "columns": "--column", "qa": "--qa"}


class _CommandWithManyReferences(click.Command):
    """Click gives an option one value, so each further file after --references gets the option again."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        spelled_out: list[str] = []
        option = ""
        for word in args:
            if word.startswith("-"):
                option = word.partition("=")[0]
            elif option == _REFERENCES and spelled_out[-1] != _REFERENCES:
                spelled_out.append(_REFERENCES)
            spelled_out.append(word)
        return super().parse_args(ctx, spelled_out)


@click.command(cls=_CommandWithManyReferences)
@click.argument("predictions", type=PATH, required=False)
@dataset_argument
@split_option
@column_option("id, turn, question")
@click.option("--hypotheses", type=PATH, metavar="FILE", help="Score this text, a question on each line.")
@click.option(_REFERENCES, type=PATH, multiple=True, metavar="FILE...", help="Against the same lines of these.")
@click.option(
    "--tokenize/--no-tokenize",
    default=None,
    help="Whether to lower-case and tokenise those files.  [default: unless they already are]",
)
@click.option("--clean", is_flag=True, help="First remove tokens such as </s>, and straighten curly quotes.")
@meteor_option
@click.option("--bertscore", is_flag=True, help="Also compute BERTScore. Slow; needs [bertscore].")
@click.option("--qa", is_flag=True, help="Count how often a QA model recovers the answer. Slow; needs [models].")
@click.option(
    "--set",
    "assignments",
    multiple=True,
    metavar="KEY=VALUE",
    help="With --qa: qa_model, qa_reach or qa_min_f1. With --bertscore: bertscore_model or bertscore_layer.",
)
@json_option
def evaluate(
    predictions: Path | None,
    dataset: Path,
    split: Split,
    columns: dict[str, str],
    hypotheses: Path | None,
    references: tuple[Path, ...],
    tokenize: bool | None,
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

    Without a dataset, use --hypotheses and --references.
    """
    from sqg_models.evaluation.evaluation_report import format_evaluation, format_line_evaluation

    qa_settings, options["bertscore_settings"] = _settings(assignments, qa, options["bertscore"])
    if hypotheses or references:
        _refuse_dataset_options()
        if not (hypotheses and references):
            raise click.UsageError("--hypotheses and --references go together. Name both.")
        of_lines = sqg_models.evaluate_lines(hypotheses, references, tokenize=tokenize, **options)
        result, text = asdict(of_lines), format_line_evaluation(of_lines)
    elif predictions is None:
        raise click.UsageError("Name PREDICTIONS, or --hypotheses and --references.")
    elif tokenize is not None:
        raise click.UsageError("--tokenize and --no-tokenize are for --hypotheses. PREDICTIONS are always tokenised.")
    else:
        options |= {"columns": columns, "qa": qa, "qa_settings": qa_settings}
        evaluation = sqg_models.evaluate(predictions, dataset, split, **options)
        result, text = asdict(evaluation), format_evaluation(evaluation)
    if as_json:
        print_json(result)
    else:
        click.echo(text)


def _settings(assignments: tuple[str, ...], qa: bool, bertscore: bool) -> tuple[dict[str, object], dict[str, object]]:
    """The QA model's, and BERTScore's."""
    if not assignments:
        return {}, {}
    if not (qa or bertscore):
        raise click.UsageError("--set changes the QA model's settings, or BERTScore's. Add --qa or --bertscore.")
    from sqg_models.settings.base import parse_assignments  # needs the models extra

    settings = parse_assignments(assignments)
    of_bertscore = {key: value for key, value in settings.items() if not qa or (bertscore and key.startswith("bert"))}
    return {key: value for key, value in settings.items() if key not in of_bertscore}, of_bertscore


def _refuse_dataset_options() -> None:
    context = click.get_current_context()
    for parameter, name in _NEED_A_DATASET.items():
        if context.get_parameter_source(parameter) is ParameterSource.COMMANDLINE:
            raise click.UsageError(f"{name} needs a dataset, and --hypotheses takes none. Leave out one of them.")
