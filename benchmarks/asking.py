"""How the answers that `sqg ask` picks, and the questions that its check keeps, compare with people's."""

import random
import re
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean

import click

from sqg_data import Dataset, Passage, Span
from sqg_data.commands.options import dataset_argument
from sqg_data.terminal import aligned
from sqg_models.asking.passages import split_into_chunks
from sqg_models.asking.picking import Picker
from sqg_models.linguistics.answer_check import round_trip_f1
from sqg_models.linguistics.qa_reader import Reader, answer_f1

_SAME_ANSWER_F1 = 0.5
_RANDOM_DRAWS = 20
_LONG_CONVERSATION = 8  # turns; a shorter one leaves most good answers unused
_THRESHOLDS = (0.01, 0.2, 0.5)


@click.group()
def main() -> None:
    """Measure on the validation split of DATASET."""


@main.command()
@dataset_argument
def picks(dataset: Path) -> None:
    """How often a picked answer is one that people chose, beside random spans of the same lengths."""
    passages = [passage for passage in Dataset(dataset).passages("validation") if passage.turns]
    long = [passage for passage in passages if len(passage.turns) >= _LONG_CONVERSATION]
    draw = random.Random(0)
    rows = [["Spans", "Passages", "Overlap an answer", f"and F1 >= {_SAME_ANSWER_F1}"]]
    for group in filter(None, (passages, long)):
        picked = [
            (each, span) for each in group for span in Picker(each.passage, split_into_chunks(each.passage)).fill()
        ]
        drawn = [(each, _random_like(span, each.passage, draw)) for each, span in picked * _RANDOM_DRAWS]
        rows += [["picked", str(len(group)), *_agreement(picked)], ["random", str(len(group)), *_agreement(drawn)]]
    click.echo(aligned(rows))


@main.command()
@dataset_argument
@click.option("--questions", default=200, show_default=True)
@click.option("--reach", "reaches", multiple=True, default=[50, 100], show_default=True)
def check(dataset: Path, questions: int, reaches: Sequence[int]) -> None:
    """How many real questions the check drops, and how many it passes that were asked for another answer."""

    draw = random.Random(0)
    cases = []
    for passage in Dataset(dataset).passages("validation"):
        for turn in passage.turns:
            others = [
                other.question
                for other in passage.turns
                if other.question != turn.question and not answer_f1(other.answer, turn.answer)
            ]
            if others:
                cases.append((turn.question, draw.choice(others), (passage.passage, Span(turn.start, turn.end))))
    real, mismatched, places = zip(*draw.sample(cases, min(questions, len(cases))), strict=True)
    reader = Reader()
    rows = [["Reach", "Least F1", "Real dropped", "Mismatched passed"]]
    for reach in reaches:
        of_real, of_mismatched = (round_trip_f1(reader, asked, places, reach) for asked in (real, mismatched))
        for least in _THRESHOLDS:
            dropped, passed = fmean(f1 < least for f1 in of_real), fmean(f1 >= least for f1 in of_mismatched)
            rows.append([str(reach), str(least), f"{dropped:.1%}", f"{passed:.1%}"])
    click.echo(aligned(rows))


def _random_like(span: Span, text: str, draw: random.Random) -> Span:
    words = list(re.finditer(r"\S+", text))
    length = len(span.of(text).split())
    first = draw.randrange(len(words) - length + 1)
    return Span(words[first].start(), words[first + length - 1].end())


def _agreement(spans: Sequence[tuple[Passage, Span]]) -> list[str]:

    overlapped = [
        [
            answer_f1(span.of(passage.passage), turn.answer)
            for turn in passage.turns
            if span.overlaps(Span(turn.start, turn.end))
        ]
        for passage, span in spans
    ]
    same = fmean(max(scores, default=0) >= _SAME_ANSWER_F1 for scores in overlapped)
    return [f"{fmean(map(bool, overlapped)):.1%}", f"{same:.1%}"]


if __name__ == "__main__":
    main()
