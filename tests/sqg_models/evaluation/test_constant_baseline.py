import json
from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sqg_models.evaluation import constant_baseline as module
from sqg_models.evaluation.constant_baseline import ConstantBaseline
from sqg_models.evaluation.constant_search import _ConstantBleu, _ConstantRouge
from sqg_models.metrics.bleu import BLEU_NAMES
from sqg_models.metrics.quick_scores import overlap_scores, score_lines
from sqg_models.metrics.tokens import scoring_line

tokens = st.lists(st.sampled_from(["who", "is", "it", "?"]), min_size=1, max_size=7).map(tuple)
corpora = st.lists(tokens, min_size=1, max_size=8)


@given(tokens, corpora)
def test_the_search_s_shortcuts_give_the_real_scores(constant, questions):
    real = score_lines([" ".join(constant)] * len(questions), [" ".join(question) for question in questions])
    for order, name in enumerate(BLEU_NAMES, 1):
        assert _ConstantBleu(Counter(questions)).objective(order)([constant]) == pytest.approx([real[name]])
    assert _ConstantRouge(Counter(questions), set(constant)).scores([constant]) == pytest.approx([real["rouge_l"]])


@settings(max_examples=15)
@given(corpora)
def test_no_training_question_beats_the_baseline_on_the_training_split(questions):
    lines = [" ".join(question) for question in questions]
    for name, constant in ConstantBaseline(lines, lines).overlap_constants().items():
        assert constant.score >= max(score_lines([line] * len(lines), lines)[name] for line in lines) - 1e-6


def test_the_constant_need_not_be_a_question_and_ignores_the_evaluated_split():
    training = [f"What was the {noun}?" for noun in ["cat", "dog", "hat", "log", "mat", "rug"]]
    constant = ConstantBaseline(training, ["why ?"]).overlap_constants()["rouge_l"]
    assert constant.question == "what was the ?"
    assert constant.score == overlap_scores([constant.question], ["Why?"])["rouge_l"]


def test_a_sampled_baseline_does_not_depend_on_the_order_of_the_questions(monkeypatch):
    monkeypatch.setattr(module, "_SEARCH_QUESTIONS", 3)
    training = [f"Who is number {number}?" for number in range(40)]
    assert (
        ConstantBaseline(training, ["who ?"]).meteor_pairs()
        == ConstantBaseline(training[::-1], ["who ?"]).meteor_pairs()
    )


def test_the_meteor_constant_is_chosen_on_training_questions_too():
    baseline = ConstantBaseline(
        ["Who is it?", "What did he do then?", "Who was the man in red?", "Why?"], ["evaluated"]
    )
    pairs = baseline.meteor_pairs()
    best_in_training = pairs[-1][0]
    assert best_in_training != pairs[0][0]
    match, miss = np.zeros((2, 23))
    match[[0, 1, 4, 5, 21, 22]] = miss[[0, 1]] = 1
    matched = [(candidate == best_in_training) != (question == "evaluated") for candidate, question in pairs]
    constant = baseline.meteor_constant(np.array([match if hit else miss for hit in matched]))
    assert (constant.question, constant.score) == (best_in_training, 0)


def test_on_coqa_the_baseline_beats_the_obvious_constants(shared):
    def questions(name):
        stories = json.loads((shared / "data/coqa" / name).read_text(encoding="utf-8"))["data"]
        return [scoring_line(turn["input_text"]) for story in stories for turn in story["questions"]]

    training, test = questions("train.json"), questions("test.json")
    baseline = ConstantBaseline(training, test).overlap_constants()
    for obvious in ["what was the ?", Counter(training).most_common(1)[0][0]]:
        scores = score_lines([obvious] * len(test), test)
        assert all(constant.score > scores[name] for name, constant in baseline.items())
