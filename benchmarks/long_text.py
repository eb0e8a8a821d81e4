"""How the time of `sqg ask` grows with the text, which is the test split's passages joined."""

import time
from itertools import accumulate
from pathlib import Path

import click

from sqg_data import Dataset
from sqg_data.commands.options import PATH, dataset_argument
from sqg_data.terminal import aligned
from sqg_models import Asker


@click.command(help=__doc__)
@click.argument("run", type=PATH)
@dataset_argument
@click.option("--words", "sizes", multiple=True, default=[1250, 2500, 5000, 10_000], show_default=True)
def main(run: Path, dataset: Path, sizes: list[int]) -> None:
    paragraphs = [passage.passage for passage in Dataset(dataset).passages("test")]
    totals = list(accumulate(len(paragraph.split()) for paragraph in paragraphs))
    asker = Asker(run, settings={"beam_size": 1})
    asker.ask(paragraphs[0])  # the first call pays for imports
    rows = [["Words", "Questions", "Tenths with a question", "Seconds", "Seconds for 1,000 words"]]
    for size in sizes:
        text = "\n\n".join(paragraphs[: sum(total < size for total in totals) + 1])
        began = time.perf_counter()
        turns = asker.ask(text).turns
        seconds, words = time.perf_counter() - began, len(text.split())
        tenths = len({10 * turn.start // len(text) for turn in turns})
        rows.append([f"{words:,}", str(len(turns)), str(tenths), f"{seconds:.1f}", f"{1000 * seconds / words:.2f}"])
    click.echo(aligned(rows))


if __name__ == "__main__":
    main()
