"""How much slower a `pretrained` run trains and generates beside two busy processes for each core.

A fair share of the cores would make it 3 times slower. Threads that spin while they wait for each other make it worse.
"""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path

import click

import sqg_models  # noqa: F401 (first, as in the commands, since it configures OpenMP before torch loads)
from sqg_data import Dataset
from sqg_data.commands.options import PATH, dataset_argument
from sqg_data.terminal import aligned
from sqg_models.generation import ask_blind, load_for_asking
from sqg_models.precision import mixed_precision


@click.command(help=__doc__)
@click.argument("run", type=PATH)
@dataset_argument
@click.option("--passages", default=3, show_default=True, help="Test passages to work on.")
def main(run: Path, dataset: Path, passages: int) -> None:
    timed = list(islice(Dataset(dataset).passages("test"), passages))
    model, converted = load_for_asking(run, settings={"use_export": False}), load_for_asking(run)
    batches = [model.batch(model.examples([passage])) for passage in timed]

    def train() -> None:
        for batch in batches:
            with mixed_precision(model):
                loss = model(batch, 0.0)["likelihood"]
            loss.backward()

    works = {
        "Training": train,
        "Generating, transformers": lambda: ask_blind(model, timed),
        "Generating, by default": lambda: ask_blind(converted, timed),
    }
    rows = [["Work", "Idle, s", "Busy, s", "Ratio"]]
    for name, work in works.items():
        idle = min(_seconds(work), _seconds(work))
        with _busy_cores():
            busy = _seconds(work)
        rows.append([name, f"{idle:.2f}", f"{busy:.2f}", f"{busy / idle:.1f}"])
    click.echo(f"GOMP_SPINCOUNT={os.environ.get('GOMP_SPINCOUNT')}\n{aligned(rows)}")


def _seconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


@contextmanager
def _busy_cores() -> Iterator[None]:
    loops = [subprocess.Popen([sys.executable, "-c", "while True: pass"]) for _ in range(2 * (os.cpu_count() or 1))]
    try:
        yield
    finally:
        for loop in loops:
            loop.kill()
            loop.wait()


if __name__ == "__main__":
    main()
