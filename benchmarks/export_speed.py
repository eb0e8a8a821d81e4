"""A run's int8 export beside the usual way to ask: the whole passage for each question, through transformers."""

import time
from collections.abc import Sequence
from pathlib import Path

import click

from sqg_data import Dataset, Passage
from sqg_data.commands.options import PATH, dataset_argument
from sqg_data.terminal import aligned
from sqg_models.exporting.int8 import Int8Generator
from sqg_models.generation import ask_blind, load_for_asking
from sqg_models.models.bases.generator import Asks
from sqg_models.runs.run import Run

WHOLE_PASSAGE = {"window_words": 10_000, "whole_sentences": False, "max_prompt_tokens": 512, "revise": False}


@click.command(help=__doc__)
@click.argument("run", type=PATH)
@dataset_argument
@click.option("--passages", default=10, show_default=True, help="Test passages to time.")
@click.option("--beam-size", type=click.IntRange(1, 100), default=1, show_default=True)
def main(run: Path, dataset: Path, passages: int, beam_size: int) -> None:
    exported = load_for_asking(run, settings={"beam_size": beam_size})
    if not isinstance(exported, Int8Generator):
        raise click.ClickException(f"{run} has no int8 model in use. Run `sqg export` first, on a CPU.")
    windows = Run(run).load_model(settings=exported.settings)
    usual = Run(run).load_model(settings=windows.settings.model_copy(update=WHOLE_PASSAGE))
    timed = list(Dataset(dataset).passages("test"))[:passages]

    ways: dict[str, Asks] = {
        "Whole passage, transformers": usual,
        "Window, transformers": windows,
        "Window, int8": exported,
    }
    rates = {name: _questions_a_second(model, timed) for name, model in ways.items()}
    slowest = rates["Whole passage, transformers"]
    rows = [[name, f"{rate:.1f}", f"{rate / slowest:.1f}"] for name, rate in rates.items()]
    click.echo(aligned([["Way", "Questions a second", "Ratio"], *rows]))


def _questions_a_second(model: Asks, passages: Sequence[Passage]) -> float:
    began = time.perf_counter()
    questions = sum(map(len, ask_blind(model, passages)))
    return questions / (time.perf_counter() - began)


if __name__ == "__main__":
    main()
