"""How the answers that `sqg ask` picks, and the questions that its check keeps, compare with people's."""

import random
import re
import time
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean

import click

from sqg_data import Dataset, Passage, Span
from sqg_data.commands.options import dataset_argument
from sqg_data.records import SPLITS, Split
from sqg_data.terminal import aligned
from sqg_models.asking.learned.finder import ANSWERS_PER_PART, LearnedFinder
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
@click.option("--split", type=click.Choice(SPLITS), default="validation", show_default=True)
def picks(dataset: Path, split: Split) -> None:
    """How often a picked answer is one that people chose, beside random spans of the same lengths.

    The learned picker makes as many picks in each passage as the patterns do.
    """
    passages = [passage for passage in Dataset(dataset).passages(split) if passage.turns]
    by_patterns = {each.id: Picker(each.passage, split_into_chunks(each.passage)).fill() for each in passages}
    finder, started = LearnedFinder(), time.process_time()
    learned = {
        each.id: Picker(
            each.passage, split_into_chunks(each.passage), len(by_patterns[each.id]), finder, ANSWERS_PER_PART
        ).fill()
        for each in passages
    }
    words_a_minute = 60 * sum(len(each.passage.split()) for each in passages) / (time.process_time() - started)
    long = [passage for passage in passages if len(passage.turns) >= _LONG_CONVERSATION]
    draw = random.Random(0)
    rows = [["Spans", "Passages", "Count", "Overlap an answer", f"and F1 >= {_SAME_ANSWER_F1}"]]
    for group in filter(None, (passages, long)):
        spans = {
            name: [(each, span) for each in group for span in picked[each.id]]
            for name, picked in (("learned", learned), ("patterns", by_patterns))
        }
        spans["random"] = [
            (each, _random_like(span, each.passage, draw)) for each, span in spans["patterns"] * _RANDOM_DRAWS
        ]
        rows += [[name, str(len(group)), str(len(each)), *_agreement(each)] for name, each in spans.items()]
    click.echo(f"{aligned(rows)}\nThe learned picker read {words_a_minute:,.0f} words a CPU minute.")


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
