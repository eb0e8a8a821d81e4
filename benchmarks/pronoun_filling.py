"""How often placeholders are filled with the pronoun that the reference question has.

Every pronoun of a split is masked at once, so the history that the filler sees holds its own earlier choices.
"""

import time
from pathlib import Path

import click
import torch

from sqg_data import Dataset
from sqg_data.commands.options import dataset_argument, split_option
from sqg_data.records import Split
from sqg_models.inputs.words import question_words
from sqg_models.linguistics.masked_lm import PRONOUNS
from sqg_models.models.dual_graph.pronouns import coarsen, fill_placeholders
from sqg_models.models.dual_graph.settings import DualGraphSettings


@click.command()
@dataset_argument
@split_option
@click.option("--model", default=DualGraphSettings().pronoun_model, show_default=True)
def main(dataset: Path, split: Split, model: str) -> None:
    passages = list(Dataset(dataset).passages(split))
    references = [[question_words(turn.question) for turn in passage.turns] for passage in passages]
    coarse = [[coarsen(words) for words in questions] for questions in references]
    wanted = [word for questions in references for words in questions for word in words]
    for name in (None, model):
        started = time.perf_counter()
        filled = fill_placeholders(passages, coarse, name, torch.device("cpu"))
        chosen = [word for questions in filled for words in questions for word in words]
        right = [ours == theirs for ours, theirs in zip(chosen, wanted, strict=True) if theirs in PRONOUNS]
        click.echo(
            f"{name or 'always the commonest'}: {sum(right) / len(right):.1%} of {len(right)} pronouns right, "
            f"{time.perf_counter() - started:.0f} s"
        )


if __name__ == "__main__":
    main()
