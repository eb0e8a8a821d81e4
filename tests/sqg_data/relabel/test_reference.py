"""The rules on real CoQA, against the paper's example and the model-labelled reference."""

import json
import subprocess
import sys

import pytest

import sqg_data
from benchmarks.relabeling import figures, judge
from sqg_data.relabel import relabel

TARGETS = {
    "turns_right": 0.97,
    "surest_80_right": 0.997,
    "rewrite_flag_f1": 0.75,
    "rewrite_added_words_f1": 0.35,
    "sound_questions_untouched": 0.97,
}


@pytest.fixture(scope="module")
def coqa(shared):
    return shared / "data" / "coqa"


def test_the_papers_table_7(coqa):
    [conversation] = [each for each in sqg_data.read_coqa(coqa / "test.json") if each.id == "dev-034"]
    decisions = {decision.turn_id: decision for decision in relabel(conversation, "test")}
    assert {turn_id for turn_id, decision in decisions.items() if not decision.keep} == {3, 13, 15, 16, 18, 19}
    assert [conversation.passage[decisions[turn_id].start : decisions[turn_id].end] for turn_id in (2, 7)] == ["8", "3"]


def test_the_benchmark_agrees_with_the_reference_scorer_and_meets_its_targets(shared, coqa, tmp_path):
    labels = coqa / "test-labels.jsonl"
    sqg_data.build_from_coqa(test=coqa / "test.json", output=tmp_path / "dataset")
    scorer = [sys.executable, shared / "tools" / "score_relabeling.py", tmp_path / "dataset", labels]
    expected = json.loads(subprocess.run(scorer, capture_output=True, check=True).stdout)
    measured = figures(judge(coqa / "test.json", labels))
    assert measured == pytest.approx({name: expected[name] for name in TARGETS}, abs=1e-4)
    assert [name for name, target in TARGETS.items() if measured[name] < target] == []
