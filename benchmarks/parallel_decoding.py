"""How much sooner the dual-graph model answers one passage than CorefNet, which must go turn by turn.

All run in this process, on the same threads and with the same beam. They take each passage in turn, so that a change
in the machine's load falls on all alike.
"""

import time
from itertools import islice
from pathlib import Path
from statistics import fmean

import click
import torch

from sqg_data import Dataset, Passage
from sqg_data.commands.options import PATH, dataset_argument, split_option
from sqg_data.errors import SqgError
from sqg_data.progress import track
from sqg_data.records import Split
from sqg_data.terminal import aligned
from sqg_models.generation import ask_blind
from sqg_models.models.bases.generator import QuestionSource
from sqg_models.runs.run import Run

TARGET = 2.0


@click.command(help=__doc__)
@click.argument("dual_graph", type=PATH)
@click.argument("corefnet", type=PATH)
@dataset_argument
@split_option
@click.option("--passages", "count", type=click.IntRange(1), default=50, show_default=True)
@click.option("--beam-size", type=click.IntRange(1, 100), default=1, show_default=True)
@click.option("--threads", type=click.IntRange(1), default=1, show_default=True)
def main(
    dual_graph: Path, corefnet: Path, dataset: Path, split: Split, count: int, beam_size: int, threads: int
) -> None:
    torch.set_num_threads(threads)
    try:
        passages = list(islice((passage for passage in Dataset(dataset).passages(split) if passage.turns), count))
        if not passages:
            raise SqgError(f"{dataset} has no turns in its {split} split. Choose another with --split.")
        models = {
            "corefnet": _load(corefnet, "corefnet", beam_size=beam_size, gold_history=False),
            "dual-graph, pronouns unfilled": _load(dual_graph, "dual-graph", beam_size=beam_size, pronoun_model=None),
            "dual-graph, pronouns filled": _load(dual_graph, "dual-graph", beam_size=beam_size),
        }
        for model in models.values():
            ask_blind(model, passages)  # loads whatever is loaded on first use, such as the pronouns' model
    except SqgError as error:
        raise click.ClickException(str(error)) from error

    timings = [
        [_time(model, passage) for model in models.values()] for passage in track(passages, "Timing", len(passages))
    ]
    means = [[fmean(values) for values in zip(*column, strict=True)] for column in zip(*timings, strict=True)]
    rows = [["Model", "Words a question", "ms a passage", "Times as fast as corefnet"]]
    for name, (seconds, words) in zip(models, means, strict=True):
        rows.append([name, f"{words:.1f}", f"{1000 * seconds:.1f}", f"{means[0][0] / seconds:.2f}"])
    turns = fmean(len(passage.turns) for passage in passages)
    click.echo(f"{len(passages)} passages of {turns:.1f} turns, beam {beam_size}, threads {threads}")
    click.echo(aligned(rows))
    click.echo(f"The target is {TARGET:g} times as fast.")


def _load(path: Path, name: str, **changes: object) -> QuestionSource:
    run = Run(path)
    if run.record.model != name:
        raise SqgError(f"{path} is a run of {run.record.model}, not of {name}. Name dual-graph's run, then corefnet's.")
    return run.load_model(settings=run.decoding_settings(changes))


def _time(model: QuestionSource, passage: Passage) -> tuple[float, float]:
    """The seconds that the passage takes, and its questions' mean length, on which they depend."""
    started = time.perf_counter()
    (questions,) = ask_blind(model, [passage])
    return time.perf_counter() - started, fmean(len(question.split()) for question in questions)


if __name__ == "__main__":
    main()
