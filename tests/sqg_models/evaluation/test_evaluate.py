import json
import subprocess
import sys
from dataclasses import replace

import pytest

from cli import sqg
from sqg_data import Prediction
from sqg_data.errors import SqgError
from sqg_data.predictions import write_predictions
from sqg_models import evaluate
from sqg_models.metrics import meteor
from tests.helpers import make_dataset, make_passage, refusal, run

PREDICTIONS = [
    Prediction("a", 1, "Who was in the park?"),
    Prediction("a", 2, "What did\nhe do?"),
    Prediction("b", 1, "Where?"),
    Prediction("b", 2, "What did she purchase?"),
]


def passage(passage_id, *questions):
    return make_passage("Ann met Bob.", [(question, "Ann") for question in questions], passage_id)


TEST = [
    passage("a", "Who was at the park?", "What was he doing there?"),
    passage("b", "On what?", "What did she buy?"),
    passage("without turns"),
]


@pytest.fixture(scope="module")
def dataset(tmp_path_factory):
    train = [passage("t", "What did he see?", "What did she eat?", "Who was there?")]
    folder = tmp_path_factory.mktemp("evaluate") / "dataset"
    return make_dataset(folder, train=train, validation=[passage("v", "Why?")], test=TEST)


@pytest.fixture
def file(tmp_path):
    write_predictions(tmp_path / "predictions.jsonl", reversed(PREDICTIONS))
    return tmp_path / "predictions.jsonl"


def test_json_has_every_score_and_baseline_from_one_start_of_java(file, dataset, meteor_jar, monkeypatch):
    starts, run_jar = [], meteor._run_jar
    monkeypatch.setattr(meteor, "_run_jar", lambda pairs: starts.append(pairs) or run_jar(pairs))
    result = json.loads(run(sqg, "evaluate", file, dataset, "--json").stdout)
    expected = {"bleu_1": 64.6273, "bleu_2": 45.4466, "bleu_3": 33.3114, "bleu_4": 0.0047}
    expected |= {"rouge_l": 63.9017, "meteor": 41.2336}
    assert {name: round(result[name], 4) for name in expected} == expected
    assert (result["length"], result["reference_length"]) == (3.5, 4)
    assert result["floor"].keys() == expected.keys()
    assert 0 < result["floor"]["meteor"]["score"] < result["meteor"]
    assert {"split:test", "turns:4", "case:lower", "meteor:1.5"} < set(result["signature"].split("|"))
    assert len(starts) == 1


def test_the_table_sets_each_score_beside_its_baseline(file, dataset):
    floor = evaluate(PREDICTIONS, dataset, meteor=False).floor["rouge_l"]
    lines = [" ".join(line.split()) for line in run(sqg, "evaluate", file, dataset, "--no-meteor").stdout.splitlines()]
    assert f"ROUGE-L 63.90 {floor.score:.2f} {floor.question}" in lines
    assert "METEOR n/a n/a" in lines
    assert "Length: 3.50 words a question (references: 4.00)" in lines


def test_predicting_a_baseline_s_question_scores_the_baseline(dataset):
    for name, constant in evaluate(PREDICTIONS, dataset, meteor=False).floor.items():
        predictions = [replace(prediction, question=constant.question) for prediction in PREDICTIONS]
        assert getattr(evaluate(predictions, dataset, meteor=False), name) == constant.score


def test_without_java_meteor_is_unavailable_and_the_rest_is_scored(file, dataset, tmp_path, monkeypatch):
    monkeypatch.setattr(meteor, "_find_jar", lambda: tmp_path / "meteor.jar")
    monkeypatch.setenv("PATH", str(tmp_path))
    result = json.loads(run(sqg, "evaluate", file, dataset, "--json").stdout)
    assert result["meteor"] is None
    assert "meteor" not in result["floor"]
    assert "meteor:none" in result["signature"]
    assert round(result["rouge_l"], 4) == 63.9017
    assert "Install a Java runtime" in run(sqg, "evaluate", file, dataset).stdout


def test_without_training_turns_there_is_no_baseline(file, tmp_path):
    dataset = make_dataset(tmp_path / "dataset", test=TEST)
    assert evaluate(file, dataset, meteor=False).floor is None
    assert "There is no constant-question baseline" in run(sqg, "evaluate", file, dataset, "--no-meteor").stdout


def test_empty_questions_score_nothing(dataset):
    result = evaluate([replace(prediction, question=" ") for prediction in PREDICTIONS], dataset, meteor=False)
    assert (result.bleu_1, result.rouge_l, result.length) == (0, 0, 0)


@pytest.mark.parametrize(
    ("predictions", "fault"),
    [
        (PREDICTIONS[:-1], "no prediction for passage 'b' turn 2. Give each turn"),
        ([], "passage 'b' turn 1 and 1 more"),
        (PREDICTIONS + PREDICTIONS[:1], "more than one prediction for passage 'a' turn 1."),
        ([*PREDICTIONS, Prediction("a", 9, "Who?")], "the split lacks passage 'a' turn 9. Give each turn"),
        ([Prediction("v", 1, "Why?")], "pass --split validation"),
    ],
)
def test_predictions_that_do_not_fit_the_split_are_refused(file, dataset, predictions, fault):
    write_predictions(file, predictions)
    line = refusal(sqg, "evaluate", file, dataset)
    assert str(file) in line
    assert fault in line


def test_a_missing_file_is_named(dataset, tmp_path):
    assert "absent.jsonl" in refusal(sqg, "evaluate", tmp_path / "absent.jsonl", dataset)


def test_a_split_without_turns_is_refused(tmp_path):
    with pytest.raises(SqgError, match="validation split has no turns"):
        evaluate([], make_dataset(tmp_path / "dataset", test=TEST), "validation")


def test_scoring_needs_neither_torch_nor_downloaded_data(file, dataset, tmp_path):
    write_predictions(file, [Prediction("v", 1, "Why didn't he?")])
    script = "import sys, cli; cli.sqg(standalone_mode=False); assert 'torch' not in sys.modules"
    arguments = ["evaluate", file, dataset, "--split", "validation", "--no-meteor", "--json"]
    output = subprocess.check_output([sys.executable, "-c", script, *arguments], env={"HOME": str(tmp_path)})
    assert json.loads(output)["bleu_1"] == pytest.approx(40)
