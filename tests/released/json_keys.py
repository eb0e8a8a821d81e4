"""The keys that `--json` prints, found by running every command that has it, on work that fills each list."""

import csv
import json
import shutil
from contextlib import chdir
from pathlib import Path

from tests.released.stored import DATASET, TRAINED, output_of, printed_json

# Mappings whose keys come from the data, such as annotators' names.
KEYED_BY_DATA = ("decided_by", "set_aside", "votes_awaited", "labels", "votes", "systems", "means")

STORY = "Mira keeps bees. The hives stand behind a barn."
_ANSWER = {"text": "bees", "answer_start": 11}
_TURN = {"question": "What does Mira keep?", "answers": [_ANSWER], "orig_answer": _ANSWER, "yesno": "x"}
SOURCES = {
    "squad": {"data": [{"title": "Bees", "paragraphs": [{"context": STORY, "qas": [_TURN]}]}]},
    "quac": {"data": [{"title": "Bees", "paragraphs": [{"context": f"{STORY} CANNOTANSWER", "qas": [_TURN]}]}]},
    "marco": {
        "query_id": 1,
        "query": "What does Mira keep?",
        "passages": [{"passage_text": STORY, "is_selected": 1}],
        "answers": ["bees"],
    },
}
ONE_STEP = {"max_steps": 1, "word_vectors": None, "embedding_size": 8, "hidden_size": 8, "max_question_length": 4}


def json_keys(folder):
    """For each command, the paths of its keys, such as `batches[].annotator`."""
    found = {}

    def note(command, arguments=""):
        found.setdefault(command, set()).update(key_paths(printed_json(f"{command} {arguments}")))

    with chdir(folder):
        for work in (_build_datasets, _annotate, _use_models, _rate):
            work(note)
    return {command: sorted(paths) for command, paths in found.items()}


def key_paths(value, path=""):
    """The path of every leaf, and of every list or mapping on the way to one."""
    if isinstance(value, list):
        return {each for item in value for each in key_paths(item, f"{path}[]")}
    paths = set()
    for key, item in value.items() if isinstance(value, dict) else ():
        inner = f"{path}.{'*' if path.rpartition('.')[2] in KEYED_BY_DATA else key}".removeprefix(".")
        paths |= {inner, *key_paths(item, inner)}
    return paths


def _build_datasets(note):
    note("sqg-data build-from-coqa", "--demo -o demo")
    for name, content in SOURCES.items():
        file = Path("marco.jsonl" if name == "marco" else f"{name}.json")
        file.write_text(json.dumps(content), encoding="utf-8")
        note(f"sqg-data build-from-{name}", f"{file} -o {name}")
    for command in ("stats", "show", "validate"):
        note(f"sqg-data {command}", "demo")


def _annotate(note):
    """Two voters differ on everything, a rewrite goes too far, and the auditor rejects it all."""
    shutil.copytree(DATASET, "sqg-dataset")
    note("sqg-data project create", "--annotators a1,a2 --votes 2")
    note("sqg-data project push", "--via csv")
    _fill("a1-vote", lambda _: {"vote": "keep"})
    _fill("a2-vote", lambda _: {"vote": "delete"})
    note("sqg-data project pull")
    note("sqg-data agreement", "--dawid-skene")
    note("sqg-data project adjudicate", "--via csv")
    _fill("manager-", lambda row: {"vote": "delete" if row["answer"].lower() in ("yes", "no") else "keep"})
    note("sqg-data project adjudicate")
    note("sqg-data project push")
    _fill("-span-", lambda _: {"span": "ok", "rewrite": "Could anybody tell us something else entirely?"})
    note("sqg-data project pull")
    note("sqg-data project status")
    note("sqg-data audit", "--sample 1 --via csv")
    _fill("manager-audit", lambda _: {"verdict": "reject", "feedback": "Read the instructions again."})
    note("sqg-data audit")
    note("sqg-data project export")


def _use_models(note):
    shutil.copytree(TRAINED, "trained")
    data = "--dataset trained/dataset"
    Path("story.txt").write_text(STORY, encoding="utf-8")
    Path("settings.yaml").write_text(json.dumps(ONE_STEP), encoding="utf-8")
    runs = [{"name": name, "model": "copynet", "settings": ONE_STEP} for name in ("first", "second")]
    Path("experiment.yaml").write_text(json.dumps({"runs": runs}), encoding="utf-8")

    note("sqg models")
    note("sqg models", "dual-graph")
    note("sqg train", "trained/dataset --model nqg++ --config settings.yaml")
    note("sqg analyze", "sqg-run")
    output_of("sqg generate trained/copynet")
    note("sqg evaluate", "predictions.jsonl --no-meteor --qa")
    note("sqg ask", "trained/copynet story.txt --answer bees")
    note("sqg ask", "trained/copynet story.txt --answer Mira --answer stand --check")
    note("sqg experiment", f"experiment.yaml -o experiment {data} --no-meteor")
    note("sqg compare", f"experiment/test/first.jsonl experiment/test/second.jsonl {data} --no-meteor")


def _rate(note):
    note("sqg-data ratings create", "--raters r1,r2 --rubric fei --via csv")
    note("sqg-data ratings push")
    _fill("-ratings-", lambda _: {f"{aspect} 0-5": "3" for aspect in ("fluency", "relevancy", "answerability")})
    note("sqg-data ratings pull")
    note("sqg-data ratings report")


def _fill(name, answer):
    """Give each task the cells that `answer(row)` returns, in the sheets whose names hold `name`."""
    for sheet in Path().glob(f"*/sheets/*{name}*.csv"):
        with sheet.open(encoding="utf-8-sig", newline="") as file:
            rows = [row | answer(row) if row["task"][1:2].isdigit() else row for row in csv.DictReader(file)]
        with sheet.open("w", encoding="utf-8", newline="") as file:
            writer = csv.DictWriter(file, list(rows[0]))
            writer.writeheader()
            writer.writerows(rows)
