"""Predictions as other people's systems write them."""

import json
import re

import pandas as pd
import pytest

from cli import sqg
from sqg_data import SqgError, build_from_table
from sqg_models import evaluate
from tests.helpers import CASES, refusal, run

QUESTIONS = list(pd.read_csv(CASES / "predicted-turns.csv")["question"])
TABLE = pd.DataFrame({"passage_id": 7, "turn_id": [1, 2, 3], "question": QUESTIONS})
SHUFFLED = TABLE[::-1]

SHAPES = {
    "array.json": (CASES / "predictions-in-other-shapes.json").read_text(),
    "numbers.jsonl": (CASES / "predictions-numeric-id.jsonl").read_text(),
    "lines.txt": "\ufeff" + "\r\n".join(QUESTIONS) + "\r\n\r\n",
    "texts.json": json.dumps(QUESTIONS),
    "wrapped.json": json.dumps({"predictions": QUESTIONS}),
    "by-turn.json": json.dumps({f"7#{turn}": QUESTIONS[turn - 1] for turn in (3, 1, 2)}),
    "by-passage.json": json.dumps({"7": QUESTIONS}),
    "passages.jsonl": json.dumps({"id": "7", "questions": QUESTIONS}),
    "pipeline.json": json.dumps([{"generated_text": question} for question in QUESTIONS]),
    "table.csv": SHUFFLED.set_axis(["Story ID", "Turn", "Prediction"], axis=1).to_csv(sep=";"),
    "floats.tsv": SHUFFLED.assign(passage_id=7.0).to_csv(sep="\t"),
    "table.parquet": SHUFFLED.to_parquet(),
}


@pytest.fixture(scope="module")
def dataset(tmp_path_factory):
    return build_from_table(test=CASES / "predicted-turns.csv", output=tmp_path_factory.mktemp("d") / "d").dataset.path


@pytest.fixture
def save(tmp_path):
    def save(name, content):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return save


@pytest.mark.parametrize("name", SHAPES)
def test_every_shape_is_joined_to_the_right_turns(dataset, save, capsys, name):
    assert evaluate(save(name, SHAPES[name]), dataset, meteor=False).bleu_4 == pytest.approx(100)
    assert "Warning" not in capsys.readouterr().err


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("p.txt", "Who?\nWhy?\n", "2 questions without passage ids, and the split has 3 turns"),
        ("p.txt", "7\t1\tWho?\n" * 3, "line 1: a tab"),
        ("p.json", json.dumps({"7": QUESTIONS[:2]}), "2 questions for passage '7', of which the split has 3 turns"),
        ("p.jsonl", json.dumps({"id": 7, "turn": 1, "question": QUESTIONS}), "several questions for one turn"),
        ("p.csv", SHUFFLED.drop(columns="passage_id").to_csv(), "row 2: in the split's order, this is turn 1"),
        ("p.csv", "passage_id,turn_id,asked\n7,1,Who?", "--column question=TITLE"),
        ("p.json", (CASES / "wrong-command-not-named.json").read_text(), "build-from-squad"),
    ],
    ids=["short", "tabs", "short passage", "n-best", "out of order", "odd title", "wrong command"],
)
def test_what_cannot_be_joined_is_explained(dataset, save, name, content, message):
    with pytest.raises(SqgError, match=message):
        evaluate(save(name, content), dataset, meteor=False)


def test_references_beside_the_predictions_are_not_scored_in_silence(dataset, save):
    file = save("p.csv", TABLE.assign(prediction="Why?").to_csv(index=False))
    command = ["evaluate", file, dataset, "--no-meteor", "--json"]
    assert "--column question=prediction" in run(sqg, *command).stderr
    assert json.loads(run(sqg, *command, "--column", "question=prediction").stdout)["length"] == 1
    assert "may hold the references" in run(sqg, "evaluate", CASES / "predicted-turns.csv", *command[2:]).stderr
    assert "no role 'label'" in refusal(sqg, *command, "--column", "label=x")


@pytest.mark.parametrize(
    ("content", "warning"),
    [
        ((CASES / "predictions-typography.jsonl").read_text(encoding="utf-8"), "curly quotes"),
        ("\n".join(f"<pad> {question}</s>" for question in QUESTIONS), "special tokens, such as '<pad>'"),
        ("\n".join(f"[CLS] question: {question} [SEP]" for question in QUESTIONS), "special tokens"),
    ],
    ids=["quotes", "t5", "bert"],
)
def test_debris_is_counted_and_cleaned_only_on_request(dataset, save, content, warning):
    command = ["evaluate", save("p.out", content), dataset, "--no-meteor", "--json"]
    plain, clean = run(sqg, *command), run(sqg, *command, "--clean")
    assert re.search(f"{warning}.* in 3 of 3 questions.*--clean", plain.stderr)
    assert json.loads(plain.stdout)["bleu_4"] < 50
    scores = json.loads(clean.stdout)
    assert (round(scores["bleu_4"]), "clean:yes" in scores["signature"], "Warning" in clean.stderr) == (
        100,
        True,
        False,
    )
