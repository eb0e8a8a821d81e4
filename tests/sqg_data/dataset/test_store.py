import json
from dataclasses import replace

import pandas as pd
import pytest

from sqg_data import Dataset, SqgError, measure, validate
from sqg_data.dataset.manifest import Manifest
from sqg_data.dataset.writer import keeping, write_dataset
from tests.helpers import make_dataset, make_passage

PASSAGE = make_passage("😀 Ann met Bob. Bob left.", [("Who met him?", "Ann"), ("What did he do?", "left")])


@pytest.fixture
def path(tmp_path):
    return make_dataset(tmp_path / "dataset", train=[PASSAGE])


def test_records_come_back_as_written_across_row_groups(tmp_path):
    passages = [replace(PASSAGE, id=str(number)) for number in range(1100)] + [make_passage("No turns.", [])]
    dataset = Dataset(str(make_dataset(tmp_path / "dataset", test=passages)))
    assert list(dataset.passages("test")) == passages
    assert list(dataset.decisions()) == [keeping(each, turn, "test") for each in passages for turn in each.turns]
    assert (dataset.count("train"), dataset.count("test")) == (0, 1101)


def test_a_table_saved_again_by_pandas_still_opens(path):
    pd.read_parquet(path / "train.parquet").assign(extra=1).to_parquet(path / "train.parquet")
    assert list(Dataset(path).passages("train")) == [PASSAGE]


def test_peoples_decisions_replace_the_turns_and_reach_the_card(path):
    first, second = Dataset(path).decisions()
    deleted = replace(first, keep=False, reason="not_a_span", start=None, end=None, decided_by="vote")
    with write_dataset(path, Manifest()) as writer:
        writer.add(PASSAGE, "train", [deleted, replace(second, start=15, question="What then?")])
        writer.card_sections["Agreement"] = "Kappa is 0.8."
    [[turn]] = [passage.turns for passage in Dataset(path).passages("train")]
    assert (turn.turn_id, turn.question, turn.answer, turn.sentence) == (2, "What then?", "Bob left", 1)
    card = (path / "README.md").read_text()
    assert "## Agreement\n\nKappa is 0.8." in card
    assert "People decided 1 source turn, and automatic rules 1" in card
    assert measure(path).figures()["train"]["rewritten"] == 1


def test_a_span_outside_the_passage_is_refused_and_the_old_dataset_stays(path):
    with pytest.raises(SqgError, match="'p', turn 1"), write_dataset(path, Manifest()) as writer:
        writer.add(PASSAGE, "train", [replace(keeping(PASSAGE, PASSAGE.turns[0]), end=99)])
    assert list(Dataset(path).passages("train")) == [PASSAGE]
    assert list(path.parent.iterdir()) == [path]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("manifest.json", None, "not a folder with a manifest.json"),
        ("manifest.json", "{", "not a dataset's manifest"),
        ("manifest.json", json.dumps({"format": "sqg-dataset", "format_version": 2, "inputs": 0}), "2 is newer"),
        ("train.parquet", None, "train.parquet is missing"),
        ("decisions.parquet", "PAR1", "decisions.parquet is damaged"),
    ],
)
def test_damage_is_named(path, name, content, message):
    (path / name).unlink()
    if content:
        (path / name).write_text(content)
    with pytest.raises(SqgError, match=message):
        measure(path)


@pytest.mark.parametrize(
    ("table", "column", "value", "fault"),
    [
        ("train", "passage", "😀 Amy met Bob. Bob left.", "turn 1: the answer 'Ann' is not the text from 2 to 5"),
        ("train", "passage", None, "passage has no value"),
        ("train", "sentences", [[{"start": 0, "end": 24}]], "turn 2: the answer does not begin in sentence 1"),
        ("train", "sentences", [[{"start": 0, "end": 99}]], "lie outside the text"),
        ("decisions", "question", "Other?", "not those that decisions.parquet keeps"),
        ("decisions", "turn_id", 1, "more than one decision"),
        ("decisions", "confidence", 1.5, "confidence 1.5"),
        ("decisions", "keep", False, "reason None"),
        ("decisions", "reason", "yes_no", "kept, yet with a reason"),
        ("decisions", "split", "test", "the 'test' split has no such passage"),
    ],
)
def test_validation_finds_an_edit(path, table, column, value, fault):
    assert validate(path) == []
    file = path / f"{table}.parquet"
    pd.read_parquet(file).assign(**{column: value}).to_parquet(file)
    assert fault in "\n".join(validate(path))


@pytest.mark.parametrize(
    ("table", "column", "value"),
    [
        ("train", "passage", None),
        ("train", "sentences", [[{"start": 0, "end": None}]]),
        ("decisions", "needs_rewrite", None),
    ],
)
def test_a_missing_value_is_refused_by_readers_and_placed_by_validation(path, table, column, value):
    file = path / f"{table}.parquet"
    pd.read_parquet(file).assign(**{column: value}).to_parquet(file)
    with pytest.raises(SqgError, match=f"{table}.parquet: column '{column}' lacks a value"):
        measure(path)
    assert "has no value" in validate(path)[0]


def test_validation_finds_an_answer_without_a_word(tmp_path):
    dataset = make_dataset(tmp_path / "dataset", train=[make_passage("Ann left.", [("Who left?", " ")])])
    assert validate(dataset) == ["train.parquet, passage 'p': turn 1: the answer is only white space"]


def test_validation_finds_a_leak_between_splits(tmp_path):
    assert validate(make_dataset(tmp_path / "dataset", train=[PASSAGE], test=[PASSAGE])) == [
        "test.parquet, passage 'p': another passage has this id",
        "test.parquet, passage 'p': its text is in the train split too",
    ]
