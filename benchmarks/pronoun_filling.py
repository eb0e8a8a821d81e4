"""How often placeholders are filled with the pronoun that the reference question has.

Every pronoun of a split is masked at once, so the history that the filler sees holds none of the references' pronouns.
"""

from collections.abc import Sequence
from pathlib import Path

import click
import numpy as np
import torch

from sqg_data import Dataset
from sqg_data.commands.options import dataset_argument, split_option
from sqg_data.records import Split
from sqg_models.evaluation.significance import RESAMPLES, interval
from sqg_models.inputs.words import Questions, question_words
from sqg_models.linguistics.masked_lm import PRONOUNS
from sqg_models.models.dual_graph.pronouns.filling import CLASSIFIER, fill_placeholders
from sqg_models.models.dual_graph.pronouns.gaps import coarsen


@click.command(help=__doc__)
@dataset_argument
@split_option
@click.option("--model", default=CLASSIFIER, show_default=True, help="As the setting pronoun_model takes it.")
def main(dataset: Path, split: Split, model: str) -> None:
    passages = list(Dataset(dataset).passages(split))
    references = [[question_words(turn.question) for turn in passage.turns] for passage in passages]
    coarse = [[coarsen(words) for words in questions] for questions in references]
    drawn = np.random.default_rng(0).integers(len(passages), size=(RESAMPLES, len(passages)))
    for name in (None, model):
        filled = fill_placeholders(passages, coarse, name, torch.device("cpu"))
        right, total = np.array(list(map(_right_and_total, filled, references))).T
        low, high = interval(right[drawn].sum(1) / total[drawn].sum(1))
        click.echo(
            f"{name or 'always the commonest'}: {right.sum() / total.sum():.1%} [{low:.1%}, {high:.1%}] "
            f"of {total.sum():,} pronouns right"
        )


def _right_and_total(filled: Questions, references: Questions) -> Sequence[int]:
    pairs = (pair for questions in zip(filled, references, strict=True) for pair in zip(*questions, strict=True))
    verdicts = [ours == theirs for ours, theirs in pairs if theirs in PRONOUNS]
    return sum(verdicts), len(verdicts)


if __name__ == "__main__":
    main()
