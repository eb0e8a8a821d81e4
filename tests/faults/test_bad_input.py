"""Every reader refuses bad input in one line that names the file, within the caps on memory and time."""

import io
import json
import random

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.faults import damage, samples
from tests.faults.capped import attempt, feed, succeed

TRAIN = "sqg train --model seq2seq -o new --config settings.yaml"
SHEET = "sqg-data project pull sqg-project sheet.csv"

READERS = {
    "coqa.json": "sqg-data build-from-coqa coqa.json",
    "coqa.parquet": "sqg-data build-from-coqa coqa.parquet",
    "turns.csv": "sqg-data build-from-coqa turns.csv",
    "turns.xlsx": "sqg-data build-from-coqa turns.xlsx",
    "turns.jsonl": "sqg-data build-from-table turns.jsonl",
    "turns.parquet": "sqg-data build-from-table turns.parquet",
    "squad.json": "sqg-data build-from-squad squad.json",
    "zhou.bio": "sqg-data build-from-squad zhou.source.txt",
    "quac.json": "sqg-data build-from-quac quac.json",
    "marco.jsonl": "sqg-data build-from-marco marco.jsonl",
    "sqg-dataset/manifest.json": "sqg-data stats",
    "sqg-dataset/train.parquet": "sqg-data export",
    "sqg-dataset/decisions.parquet": "sqg-data validate",
    "sqg-project/project.sqlite": "sqg-data project status",
    "votes.csv": "sqg-data agreement votes.csv",
    "gold.csv": "sqg-data project gold --add gold.csv",
    "hours.csv": "sqg-data project pay --rate hour=1 --timesheet hours.csv",
    "sheet.csv": SHEET,
    "label-studio.json": "sqg-data project pull sqg-project label-studio.json",
    "sqg-ratings/study.sqlite": "sqg-data ratings report",
    "scores.csv": "sqg-data ratings pull sqg-ratings scores.csv",
    "predictions.jsonl": "sqg evaluate predictions.jsonl --no-meteor",
    "references.txt": "sqg evaluate --hypotheses questions.txt --references references.txt --no-meteor",
    "settings.yaml": TRAIN,
    "glove.txt": f"{TRAIN} --set word_vectors=glove.txt",
    "passage.txt": "sqg ask sqg-run passage.txt --answer barn",
    **{name: f"sqg ask sqg-run {name}" for name in ("story.pdf", "story.docx", "story.md", "story.html")},
    "sqg-run/run.json": "sqg generate sqg-run",
    "sqg-run/best.safetensors": "sqg generate sqg-run",
    "sqg-run/last.safetensors": "sqg train --resume",
    "sqg-run/assets/vocabulary.json": "sqg generate sqg-run",
    "t5-run/assets/config.json": "sqg generate t5-run",
    "t5-run/assets/tokenizer.json": "sqg generate t5-run",
}
# Some damage leaves a sound file: half a table is a table, and settings may be empty.
STILL_SOUND = {
    "settings.yaml": {"empty"},
    "glove.txt": {"cut short"},
    "story.md": {"cut short"},
    "story.html": {"cut short"},
    "votes.csv": {"cut short"},
    "sheet.csv": {"cut short"},
    "scores.csv": {"cut short"},
}


def faults(outcomes, *names):
    """What is wrong with each outcome that is not a refusal naming one of `names`."""
    found = {}
    for case, outcome in outcomes.items():
        try:
            line = outcome.refusal()
        except AssertionError as error:
            found[case] = str(error)[-600:]
        else:
            if not any(name in line for name in names):
                found[case] = line
    return found


@pytest.mark.parametrize("file", READERS)
def test_damage_that_any_file_can_have(home, file):
    contents = damage.of_any_file((home / file).read_bytes())
    contents = {case: content for case, content in contents.items() if case not in STILL_SOUND.get(file, ())}
    # transformers does not say which file of a folder it stumbled on.
    named = "t5-run/assets" if file.startswith("t5-run") else file
    assert not faults(feed(home, READERS[file], file, contents), named)


@pytest.mark.parametrize("file", ["model.bin", "shared_vocabulary.json"])
def test_a_damaged_int8_model(home, file):
    folder = "t5-run/export/ctranslate2"
    succeed(home, "sqg export t5-run")
    contents = damage.of_any_file(sound := (home / folder / file).read_bytes())
    contents["partly zeroed"] = sound[: len(sound) // 2] + bytes(512) + sound[len(sound) // 2 + 512 :]
    assert not faults(feed(home, "sqg generate t5-run", f"{folder}/{file}", contents), folder)


def test_a_backbone_of_impossible_sizes(home):
    file = "t5-run/assets/config.json"
    config = json.loads((home / file).read_text())
    changes = [{"d_model": "wide"}, {"d_model": -1}, {"vocab_size": 2**31}, {"model_type": "bert"}]
    contents = {str(change): samples.as_json(config | change) for change in changes}
    assert not faults(feed(home, "sqg generate t5-run", file, contents), "t5-run/")


@pytest.mark.parametrize("file", ["coqa.parquet", "turns.parquet", "sqg-dataset/train.parquet"])
def test_parquet_bombs(home, file):
    bombs = damage.of_parquet(pq.read_table(home / file).slice(0, 1).to_pydict())
    assert not faults(feed(home, READERS[file], file, bombs), f"{file} unpacks to")


def test_hostile_workbooks(home):
    contents = damage.of_workbook((home / "turns.xlsx").read_bytes())
    assert not faults(feed(home, READERS["turns.xlsx"], "turns.xlsx", contents), "turns.xlsx")


def test_tables_past_the_limit_of_columns(home):
    keys = b"\n".join(samples.as_json({str(number): 1}) for number in range(200_000))
    wide = b"passage,question,answer" + b",x" * 5_000_000
    for file, content in {"turns.jsonl": keys, "turns.csv": wide, "votes.csv": wide}.items():
        assert not faults(feed(home, READERS[file], file, {file: content}), "limit of 16,384 columns")


def test_tables_that_would_take_long(home):
    lines = feed(home, READERS["predictions.jsonl"], "predictions.jsonl", {"endless": b"Who?\n" * 5_000_000})
    assert not faults(lines, "over 200,000 more questions")
    diagonal = samples.as_json({f"c{number}": {str(number): 1} for number in range(15_000)})
    assert not faults(feed(home, READERS["turns.jsonl"], "turns.jsonl", {"sparse": diagonal}), "no column is titled")


@pytest.mark.parametrize("items", [12, 8000], ids=["all vote on each", "three vote on each"])
def test_a_large_crowd_with_many_labels_fits_in_memory(home, items):
    draw = random.Random(0)
    voters = (draw.sample(range(2000), 24_000 // items) for _ in range(items))
    votes = [(item, person, draw.randrange(100)) for item, people in enumerate(voters) for person in people]
    (home / "votes.csv").write_bytes(samples.as_csv([samples.VOTES[0], *votes]))
    succeed(home, READERS["votes.csv"])


def test_hostile_yaml(home):
    shapes = [b"", b"runs: [{name: one, mod", b"runs: 1", b"runs: [[]]", b"runs: [{name: a, model: b, settings: [1]}]"]
    contents = damage.of_yaml() | {shape: shape for shape in shapes}
    assert not faults(feed(home, "sqg experiment experiment.yaml", "experiment.yaml", contents), "experiment.yaml")
    assert not (home / "ran").exists()


def test_long_repetitive_text_takes_no_long_search(home):
    story, quote = "a " * 60_000, "a " * 20_000 + "b"
    turn = {"turn_id": 1, "input_text": "unknown", "span_text": quote}
    records = [samples.COQA | {"story": text, "answers": [turn]} for text in (story, f"{story}b")]
    (home / "coqa.json").write_bytes(samples.as_json(records))
    (warning,) = [line for line in succeed(home, READERS["coqa.json"]).lines if "evidence" in line]
    assert "item 1, turn 1: the evidence cannot be placed in the passage, so it is ignored (1 turn" in warning
    query = samples.MARCO | {"passages": [{"passage_text": story[:40_000]}], "answers": ["a"]}
    (home / "marco.jsonl").write_bytes(samples.as_json(query))
    succeed(home, READERS["marco.jsonl"])


@pytest.mark.parametrize(
    "file", ["label-studio.json", "sqg-dataset/manifest.json", "settings.yaml", "glove.txt", "passage.txt"]
)
def test_a_file_larger_than_the_memory(home, file):
    with (home / file).open("ab") as stream:
        stream.truncate(600 * damage.MEBIBYTE)  # sparse, as a download that was cut off can be
    assert file in attempt(home, READERS[file]).refusal()


def test_vectors_that_are_no_numbers(home):
    contents = {word: samples.GLOVE.replace(b"0.5", word.encode()) for word in ("nan", "inf", "1e99")}
    assert not faults(feed(home, READERS["glove.txt"], "glove.txt", contents), "glove.txt, line 2")


def test_settings_of_the_wrong_type_or_size(home):
    record = json.loads((home / "sqg-run/run.json").read_text())
    changes = [{"hidden_size": [8]}, {"hidden_size": 10**30}, {"hidden_size": 9}, {"x" * 10**5: 1}]
    records = [record | {"settings": record["settings"] | change} for change in changes] + [record | {"model": "os"}]
    contents = dict(enumerate(map(samples.as_json, records)))
    assert not faults(feed(home, "sqg generate sqg-run", "sqg-run/run.json", contents), "sqg-run/")


def edited(file, **columns):
    """The Parquet `file` with one value all down each of `columns`."""
    table = pq.read_table(file)
    for name, value in columns.items():
        table = table.drop_columns(name).append_column(name, pa.array([value] * len(table)))
    stream = io.BytesIO()
    pq.write_table(table, stream)
    return stream.getvalue()


@pytest.mark.parametrize("command", ["sqg-data stats --html page.html", "sqg-data show", "sqg-data export", TRAIN])
def test_passages_that_another_program_changed(home, command):
    file, turn = "sqg-dataset/train.parquet", samples.EXPORT_LINE["turns"][0]
    changes = {
        "turns as text": {"turns": "many"},
        "turns of other fields": {"turns": [{"asked": 1}]},
        "no sentences": {"sentences": []},
        "a sentence outside the text": {"sentences": [{"start": 90, "end": 99}]},
        "an answer outside the text": {"turns": [turn | {"start": 90, "end": 2**62}]},
        "an answer in no sentence": {"turns": [turn | {"sentence": 7}]},
        "a negative turn": {"turns": [turn | {"turn_id": -1}]},
    }
    contents = {case: edited(home / file, **columns) for case, columns in changes.items()}
    assert not faults(feed(home, command, file, contents), file)


@pytest.mark.parametrize("command", ["sqg-data stats", "sqg-data project create new --annotators a,b,c"])
def test_decisions_that_another_program_changed(home, command):
    file = "sqg-dataset/decisions.parquet"
    changes = [{"split": "dev"}, {"keep": False, "reason": "boring"}, {"start": None}, {"confidence": float("nan")}]
    contents = {str(columns): edited(home / file, **columns) for columns in [*changes, {"keep": "perhaps"}]}
    assert not faults(feed(home, command, file, contents), file)
