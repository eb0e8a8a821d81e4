"""Have the questions of `sqg ask` judged blind, mixed with the released version's.

The systems pick their own answers, so a study cannot pair their turns. Each series is therefore a passage of its own,
under a random id, and key.json says whose it is. A stand-alone question is a series by itself.
"""

import json
import random
import time
import uuid
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from itertools import chain, zip_longest
from pathlib import Path

import click
import numpy as np
import pandas as pd

import annotation
from annotation.commands.options import handout_lines
from annotation.core.notices import notice_lines
from annotation.ratings.create import create_study
from annotation.ratings.statistics import mean_interval
from annotation.ratings.store import Study, StudySettings
from benchmarks.blind_asking.rubric import COUNTS, RUBRIC, WORTHWHILE
from sqg_data import Passage, SqgError, Turn
from sqg_data.commands.options import PATH, json_option, print_json
from sqg_data.dataset.manifest import Manifest
from sqg_data.dataset.writer import keeping, write_dataset
from sqg_data.documents.finding import find_documents
from sqg_data.documents.reading import read_bytes, read_document
from sqg_data.documents.records import Excerpt, UnreadableError
from sqg_data.io.atomic import write_text
from sqg_data.predictions import Prediction, write_predictions
from sqg_data.progress import ProgressBar, note
from sqg_data.terminal import aligned
from sqg_data.text import sentence_at, split_sentences

SYSTEMS = ("conversational", "standalone", "released")


@click.group(help=__doc__)
def main() -> None:
    pass


@main.command()
@click.argument("documents", type=PATH, nargs=-1, required=True)
@click.option("-o", "--output", type=PATH, required=True, help="A folder. What is done there is not repeated.")
@click.option("--released", "source", type=PATH, required=True, help="The released version's source folder.")
@click.option("--run", default="builtin", show_default=True)
@click.option("--questions", type=(int, int, int), default=(200, 100, 100), show_default=True, help=", ".join(SYSTEMS))
@click.option("--raters", default="judge", show_default=True)
@click.option("--seed", default=0, show_default=True)
def create(
    documents: Sequence[Path], output: Path, source: Path, run: str, questions: Sequence[int], raters: str, seed: int
) -> None:
    """Draw passages from DOCUMENTS until each system has asked its share, and write the raters' sheets."""
    Study.require_empty(output / "study")
    output.mkdir(parents=True, exist_ok=True)
    if not (file := output / "passages.json").exists():
        write_text(file, json.dumps([[each.document, each.text] for each in _drawn(documents, random.Random(seed))]))
    excerpts = [Excerpt(document, None, text) for document, text in _read(output, "passages")]
    for name, wanted in zip(SYSTEMS, questions, strict=True):
        if not (file := output / f"{name}.json").exists():
            with _opened(name, run, source) as system:
                write_text(file, json.dumps(list(_asked(name, system, excerpts, wanted)), indent=1))
    for line in handout_lines(_make_study(output, raters.split(","), seed)):
        click.echo(line)
    click.echo(f"Show the raters their sheets alone. Then: python -m benchmarks.blind_asking report {output}")


def _opened(name: str, run: str, source: Path) -> AbstractContextManager:
    from benchmarks.blind_asking import systems  # slow to import

    return (
        systems.released(run, source) if name == "released" else systems.current(run, standalone=name == "standalone")
    )


def _drawn(paths: Sequence[Path], draw: random.Random) -> list[Excerpt]:
    """All passages: a random one from each document in turn, so that a long document does not swamp the others."""
    documents = []
    for file in find_documents(paths):
        try:
            passages = read_document(file.name, read_bytes(file)).passages
        except UnreadableError as error:
            note(f"Skipped: {error}")
        else:
            documents.append(draw.sample(passages, len(passages)))
    draw.shuffle(documents)
    return list(filter(None, chain.from_iterable(zip_longest(*documents))))


def _asked(name: str, system, excerpts: Sequence[Excerpt], wanted: int) -> Iterator[dict]:
    """Passages without questions are kept too, since their words count."""
    done = 0
    with ProgressBar(name, wanted) as bar:
        for excerpt in excerpts:
            if done >= wanted:
                return
            started = time.process_time()
            turns = [[turn.question, turn.start, turn.end] for turn in system(excerpt.text)]
            seconds = None if name == "released" else time.process_time() - started  # that runs in another process
            yield {"document": excerpt.document, "text": excerpt.text, "turns": turns, "cpu_seconds": seconds}
            done += len(turns)
            bar.update(done)
    if done < wanted:
        note(f"The documents gave only {done} of {wanted} {name} questions.")


def _make_study(folder: Path, raters: Sequence[str], seed: int) -> list:
    key, predictions = {}, []
    with write_dataset(folder / "dataset", Manifest(origin="Generated questions, for a blind study.")) as writer:
        for name in SYSTEMS:
            for number, asked in enumerate(_read(folder, name)):
                series = [[turn] for turn in asked["turns"]] if name == "standalone" else [asked["turns"]]
                for passage in (_passage(asked["text"], turns) for turns in series if turns):
                    key[passage.id] = [name, number]
                    writer.add(passage, "test", [keeping(passage, turn, "test") for turn in passage.turns])
                    predictions += (Prediction(passage.id, turn.turn_id, turn.question) for turn in passage.turns)
    write_text(folder / "key.json", json.dumps(key))
    write_predictions(folder / "mixed.jsonl", predictions)
    # The systems share their typography, and levelling it would garble names such as Cargo.toml.
    settings = StudySettings(uid=uuid.uuid4().hex, rubric=RUBRIC, split="test", seed=seed, verbatim=True)
    sources = (folder / "mixed.jsonl", folder / "dataset")
    create_study(folder / "study", settings, *sources, raters, passages=len(key), references=False, via="csv")
    return annotation.push_ratings(folder / "study")


def _passage(text: str, turns: Sequence[tuple[str, int, int]]) -> Passage:
    sentences = split_sentences(text)
    made = (
        Turn(number, question, text[start:end], start, end, sentence_at(sentences, start))
        for number, (question, start, end) in enumerate(turns, 1)
    )
    return Passage(uuid.uuid4().hex, "document", text, sentences, tuple(made))


def _read(folder: Path, name: str) -> list:
    return json.loads((folder / f"{name}.json").read_text(encoding="utf-8"))


@main.command()
@click.argument("folder", type=PATH)
@json_option
def report(folder: Path, as_json: bool) -> None:
    """Collect the scores, and give each system's shares, with 95% intervals over passages."""
    for line in notice_lines(annotation.pull_ratings(folder / "study").notices):
        note(line)
    if unrated := annotation.report_ratings(folder / "study").unrated:
        raise SqgError(f"{unrated} questions lack a score. See: sqg-data ratings report {folder / 'study'}")
    columns = ["passage_id", "turn_id", "rater", "aspect", "score"]
    with Study.open(folder / "study") as study:
        scores = pd.DataFrame(study.rows(f"SELECT {', '.join(columns)} FROM scores"), columns=columns)
    table = scores.pivot(index=columns[:3], columns="aspect", values="score").reset_index()
    table["all four"], table["junk answer"] = table[list(COUNTS)].min(axis=1), 1 - table[WORTHWHILE]
    key = json.loads((folder / "key.json").read_text(encoding="utf-8"))
    table[["system", "passage"]] = [key[each] for each in table["passage_id"]]
    figures = {name: _figures(rows, _read(folder, name)) for name, rows in table.groupby("system")}
    if as_json:
        print_json(figures)
    else:
        rows = [[row, *(_shown(each[row]) for each in figures.values())] for row in next(iter(figures.values()))]
        click.echo(aligned([["", *figures], *rows]))


def _figures(rows: pd.DataFrame, asked: Sequence[dict]) -> dict:
    by_passage, figures = rows.groupby("passage"), {}
    for aspect in ("all four", *COUNTS, "junk answer"):
        interval = mean_interval(np.asarray(by_passage[aspect].sum()), np.asarray(by_passage.size()), (0, 1))
        figures[aspect] = {"share": float(rows[aspect].mean()), "interval": interval}
    questions, words = sum(len(each["turns"]) for each in asked), sum(len(each["text"].split()) for each in asked)
    seconds = sum(each["cpu_seconds"] or 0 for each in asked)
    return figures | {
        "questions": questions,
        "passages": len(asked),
        "documents": len({each["document"] for each in asked}),
        "words per question": round(words / questions, 1),
        "words per CPU minute": round(60 * words / seconds) if seconds else None,
    }


def _shown(figure: object) -> str:
    if not isinstance(figure, dict):
        return "-" if figure is None else str(figure)
    return f"{figure['share']:.1%}" + (" [{:.1%}, {:.1%}]".format(*figure["interval"]) if figure["interval"] else "")


if __name__ == "__main__":
    try:
        main()
    except SqgError as error:
        raise SystemExit(f"Error: {error}") from error
