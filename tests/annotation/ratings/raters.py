"""Simulated raters, and made-up systems for them to rate. A rater knows a system only by the word in its questions."""

import json
import random
from pathlib import Path

import annotation
from annotation.ratings.store import Study
from tests.annotation.simulation import fill
from tests.helpers import make_dataset, make_passage

WORD_OF = {"copier": "plum", "grapher": "pear", "baseline": "lime"}


def make_inputs(folder, passages=3, turns=2, systems=("copier", "grapher"), filler=""):
    """Prediction files, and their dataset. Questions read `What is p0.1, plum?`; the references' word is `fig`."""
    made = []
    for number in range(passages):
        pairs = [(f"What is p{number}.{turn}, fig?", f"thing{number}x{turn}") for turn in range(1, turns + 1)]
        made.append(
            make_passage(f"A shelf holds {', '.join(thing for _, thing in pairs)}.{filler}", pairs, f"p{number}")
        )
    dataset = make_dataset(folder / "sqg-dataset", test=made)
    for system in systems:
        lines = [
            {
                "passage_id": passage.id,
                "turn_id": turn.turn_id,
                "question": turn.question.replace("fig", WORD_OF[system]),
            }
            for passage in made
            for turn in passage.turns
        ]
        write_lines(folder / f"{system}.jsonl", [line | {"log_probability": -1.5} for line in lines])
    return [folder / f"{system}.jsonl" for system in systems], dataset


def read_lines(file):
    return [json.loads(line) for line in file.read_text().splitlines()]


def write_lines(file, lines):
    file.write_text("".join(f"{json.dumps(line)}\n" for line in lines))


def make_study(folder, inputs, raters=("r1",), **options):
    """The study's folder, and each rater's sheet."""
    made = annotation.create_ratings(folder / "study", *inputs, raters, **{"via": "csv"} | options)
    return folder / "study", [Path(handout.place) for handout in made.handouts]


def word_in(row):
    return row["question"].split()[-1].removesuffix("?")


def scoring(score):
    """A rater who gives a row `score(row, aspect)` under each aspect."""
    return lambda row: {title: score(row, title.split()[0]) for title in row if title.endswith(("1-3", "0-5"))}


def rate_noisily(sheets, leads, seed):
    """Raters differ in leniency, and each series has luck of its own. `leads` lifts a (word, aspect) above the rest."""
    chance = random.Random(seed)

    def score(rater, row, aspect):
        passage, word = row["answer"].partition("x")[0], word_in(row)
        luck = random.Random(f"{seed} {passage} {word} {aspect}").gauss(0, 0.3)
        error = random.Random(f"{seed} {rater} {row['question']} {aspect}").gauss(leniencies[rater], 0.4)
        return min(max(round(1.8 + leads.get((word, aspect), 0) + luck + error), 1), 3)

    leniencies = [chance.gauss(0, 0.2) for _ in sheets]
    for rater, sheet in enumerate(sheets):
        fill(sheet, scoring(lambda row, aspect, rater=rater: score(rater, row, aspect)))


def stored(study, query):
    with Study.open(study) as opened:
        return opened.rows(query)
