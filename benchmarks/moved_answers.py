"""Whether a model listens to its answers: its scores with each answer moved elsewhere in the same passage."""

import random
from dataclasses import replace
from pathlib import Path

import click

from sqg_data import Dataset, Passage, Prediction
from sqg_data.commands.options import dataset_argument, split_option
from sqg_data.records import Split
from sqg_data.text import sentence_at, tokenize
from sqg_models import compare
from sqg_models.commands.options import run_argument
from sqg_models.evaluation.comparison_tables import markdown_table
from sqg_models.generation import ask_blind, load_for_asking


def with_moved_answers(passage: Passage, rng: random.Random) -> Passage:
    """Each answer keeps its number of tokens and its reference question, and starts at a random token."""
    tokens, turns = tokenize(passage.passage), []
    for turn in passage.turns:
        length = min(len(tokenize(turn.answer)), len(tokens))
        first = rng.randrange(len(tokens) - length + 1)
        start, end = tokens[first].start, tokens[first + length - 1].end
        sentence = sentence_at(passage.sentences, start)
        turns.append(replace(turn, answer=passage.passage[start:end], start=start, end=end, sentence=sentence))
    return replace(passage, turns=tuple(turns))


@click.command()
@run_argument
@dataset_argument
@split_option
def main(run: Path, dataset: Path, split: Split) -> None:
    model, rng = load_for_asking(run), random.Random(0)
    passages = list(Dataset(dataset).passages(split))
    inputs = {"answers in place": passages, "answers moved": [with_moved_answers(passage, rng) for passage in passages]}
    systems = {
        name: [
            Prediction(passage.id, turn.turn_id, question)
            for passage, questions in zip(given, ask_blind(model, given), strict=True)
            for turn, question in zip(passage.turns, questions, strict=True)
        ]
        for name, given in inputs.items()
    }
    click.echo(markdown_table(compare(systems, dataset, split, meteor=False)))


if __name__ == "__main__":
    main()
