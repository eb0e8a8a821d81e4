"""How soon `sqg ask` answers, how fast a long job runs, and how both time and memory grow with the documents.

The documents are made from a dataset's training passages. No text occurs twice, since a job reuses the questions of a
batch that it has met before. Run it on an idle machine.
"""

import tempfile
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

import click

from benchmarks.targets.figures import Figure
from benchmarks.targets.processes import SQG, cost_of, median_costs
from sqg_data import Dataset
from sqg_data.commands.options import dataset_argument
from sqg_data.documents.reading import read_document
from sqg_data.documents.records import UnreadableError
from sqg_data.text import split_sentences

WORDS_A_DOCUMENT = 500
GROWTH = 10


def sentences_of(dataset: Path) -> Iterator[str]:
    """Each with the white space after it. Only prose, so that every word counted is one that is asked about."""
    for passage in Dataset(dataset).passages("train"):
        try:
            document = read_document("passage.txt", passage.passage.encode())
        except UnreadableError:
            continue
        for text in (f"{each.text}\n\n" for each in document.passages):
            starts = [sentence.start for sentence in split_sentences(text)]
            yield from (text[start:end] for start, end in pairwise([*starts, len(text)]))


def write_documents(folder: Path, sentences: Iterator[str], count: int) -> int:
    """Returns the number of words."""
    folder.mkdir()
    words = 0
    for number in range(1, count + 1):
        text = ""
        while words < number * WORDS_A_DOCUMENT:
            if (sentence := next(sentences, None)) is None:
                raise click.ClickException("The dataset has too little text. Name another, or lower --documents.")
            text, words = text + sentence, words + len(sentence.split())
        (folder / f"{number:04}.md").write_text(text, encoding="utf-8")
    return words


@click.command(help=__doc__)
@dataset_argument
@click.option("--run", default="builtin", show_default=True)
@click.option("--documents", default=4, show_default=True, help="In the smaller job. The larger has ten times as many.")
@click.option("--repeats", default=3, show_default=True, help="Of the shortest job, whose median counts.")
def main(dataset: Path, run: str, documents: int, repeats: int) -> None:
    sentences = sentences_of(dataset)
    with tempfile.TemporaryDirectory() as scratch:
        sizes = {Path(scratch, "one"): 1, Path(scratch, "some"): documents, Path(scratch, "many"): GROWTH * documents}
        words = [write_documents(folder, sentences, count) for folder, count in sizes.items()]
        one, some, many = ([SQG, "ask", run, folder, "--format", "jsonl"] for folder in sizes)
        cost_of(one)  # which fetches and converts the models
        (first,), small, large = median_costs([one], repeats), cost_of(some), cost_of(many)
    figures = [
        Figure("Seconds from the start, for 500 words", first.seconds, "{:.1f}", f"{words[0]:,} words", at_most=20),
        Figure(
            "Seconds for 2,500 words of a long job",
            2500 * large.seconds / words[2],
            "{:.1f}",
            f"{60 * words[2] / large.seconds:,.0f} words a minute over {words[2]:,}, with the start",
            at_most=60,
        ),
        Figure("Its memory, in GB", large.gigabytes, "{:.2f}", at_most=3),
        Figure(
            "Time for ten times the documents, as a ratio",
            large.seconds / small.seconds,
            "{:.1f}",
            f"{large.seconds:.0f} s against {small.seconds:.0f} s",
            at_most=GROWTH,
        ),
        Figure("Memory for them, as a ratio", large.gigabytes / small.gigabytes, "{:.2f}", "1 is no growth"),
    ]
    click.echo("\n".join(figure.line() for figure in figures))


if __name__ == "__main__":
    main()
