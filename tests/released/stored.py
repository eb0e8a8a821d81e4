"""What users stored with the first release, and the results that the commands give for it."""

import json
import shlex
import shutil
import sqlite3
from contextlib import chdir, closing
from pathlib import Path

import cli
from tests.helpers import run

STORED = Path(__file__).with_name("format-1")
DATASET = STORED / "dataset"
TRAINED = STORED / "trained"

FIGURES = (
    "sqg-data stats",
    "sqg-data show",
    "sqg-data project status",
    "sqg-data agreement",
    "sqg-data audit",
    "sqg-data project export",
    "sqg-data ratings report",
)
SEARCHES = {
    "dual-graph, greedy": "dual-graph --set beam_size=1 --set pronoun_model=none",
    "dual-graph, beam and pronouns": "dual-graph --set beam_size=3",
    "copynet, greedy": "copynet --set beam_size=1",
    "copynet, beam": "copynet --set beam_size=3",
}


def output_of(command_line):
    program, *arguments = shlex.split(command_line)
    return run({"sqg": cli.sqg, "sqg-data": cli.sqg_data}[program], *arguments).stdout


def printed_json(command_line):
    return json.loads(output_of(f"{command_line} --json"))


def restored(dump, database):
    database.parent.mkdir()
    with closing(sqlite3.connect(database)) as connection:
        connection.executescript((STORED / dump).read_text(encoding="utf-8"))
    return database.parent


def figures(folder):
    """What each of `FIGURES` prints for the stored dataset, project and study, without the advice, which is prose."""
    shutil.copytree(DATASET, folder / "sqg-dataset")
    restored("project.sql", folder / "sqg-project/project.sqlite")
    restored("study.sql", folder / "sqg-ratings/study.sqlite")
    with chdir(folder):
        printed = {command: printed_json(command) for command in FIGURES}
    del printed["sqg-data project status"]["next_steps"]
    return printed


def questions_and_scores(search, folder):
    """What a trained run writes for the test split of the dataset beside it, and how that scores."""
    predictions = folder / "predictions.jsonl"
    with chdir(TRAINED):
        output_of(f"sqg generate {SEARCHES[search]} dataset -o '{predictions}'")
        scores = printed_json(f"sqg evaluate '{predictions}' dataset --no-meteor")
    del scores["meteor_unavailable"], scores["signature"]  # prose, and versions
    lines = predictions.read_text(encoding="utf-8").splitlines()
    return {"questions": [json.loads(line)["question"] for line in lines], "scores": scores}
