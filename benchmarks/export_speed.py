"""Each way to generate from a `pretrained` run, beside the usual one: the whole passage for each question."""

import time
from collections.abc import Sequence
from itertools import islice
from pathlib import Path

import click

from sqg_data import Dataset, Passage
from sqg_data.commands.options import PATH, dataset_argument
from sqg_data.terminal import aligned
from sqg_models.exporting.converted import ConvertedGenerator
from sqg_models.generation import ask_blind, load_for_asking
from sqg_models.models.bases.generator import QuestionSource
from sqg_models.runs.run import Run

WHOLE_PASSAGE = {"window_words": 10_000, "whole_sentences": False, "max_prompt_tokens": 512, "revise": False}


@click.command(help=__doc__)
@click.argument("run", type=PATH)
@dataset_argument
@click.option("--passages", default=30, show_default=True, help="Test passages to time.")
@click.option("--beam-size", type=click.IntRange(1, 100), default=1, show_default=True)
@click.option("--window-words", type=click.IntRange(1), default=45, show_default=True)
def main(run: Path, dataset: Path, passages: int, beam_size: int, window_words: int) -> None:
    timed = list(islice(Dataset(dataset).passages("test"), passages))
    one_pass = {"beam_size": beam_size, "ground_pronouns": None}
    window = {"window_words": window_words}
    rates = {
        "Whole passage, transformers": _questions_a_second(_plain(run, one_pass | WHOLE_PASSAGE), timed),
        "Window, transformers": _questions_a_second(_plain(run, one_pass | window), timed),
    }
    for int8 in (False, True):
        converted = load_for_asking(run, settings=one_pass | {"int8": int8})
        if not isinstance(converted, ConvertedGenerator):
            raise click.ClickException(f"{run} does not generate through CTranslate2 here.")
        converted.settings = converted.settings.model_copy(update=window)
        rates[f"Window, CTranslate2 {'int8' if converted.model.is_int8 else 'float32'}"] = _questions_a_second(
            converted, timed
        )
    rates["The run's defaults"] = _questions_a_second(load_for_asking(run), timed)
    usual = rates["Whole passage, transformers"]
    rows = [[name, f"{rate:.1f}", f"{rate / usual:.1f}"] for name, rate in rates.items()]
    click.echo(aligned([["Way", "Questions a second", "Ratio"], *rows]))


def _plain(run: Path, changes: dict[str, object]) -> QuestionSource:
    """The model in transformers at its fastest: with any adapter merged, and with fused attention."""
    model = Run(run).load_model(settings=Run(run).settings.model_copy(update=changes))
    model.merged().model.set_attn_implementation("sdpa")
    return model


def _questions_a_second(model: QuestionSource, passages: Sequence[Passage]) -> float:
    began = time.perf_counter()
    questions = sum(map(len, ask_blind(model, passages)))
    return questions / (time.perf_counter() - began)


if __name__ == "__main__":
    main()
