from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sqg_data import Span
from sqg_data.relabel.spans.words import read_words
from sqg_models.repairing.guards import is_safe
from tests.sqg_models.repairing.scripted import GATE, GOATS, MOOD, NOSE, TEXT, WHY, dialogue, revised

KNOWN = frozenset(read_words(TEXT).keys)


def answer_of(turn):
    return Span(turn.start, turn.end).of(TEXT)


def test_only_a_changed_turn_is_credited_to_the_model():
    passage, before = dialogue(GOATS, GATE, NOSE)
    after = revised({"With what?": "With what did Biscuit open the gate?"}, passage, before)
    assert after[:2] == before[:2]
    assert after[2] == replace(before[2], question="With what did Biscuit open the gate?", decided_by="model:scripted")


def test_a_question_that_the_model_finds_sound_returns_to_its_first_wording():
    passage, before = dialogue(GOATS, GATE, NOSE)
    assert before[2].question != "With what?"
    turn = revised({"With what?": {"none": 0.4, "With what?": 0.3, "With what did he open it?": 0.2}}, passage, before)[
        2
    ]
    assert (turn.question, turn.needs_rewrite) == ("With what?", False)


def test_an_unsafe_reply_gives_way_to_the_next_and_then_to_the_rules():
    passage, before = dialogue(GOATS, GATE, NOSE)
    unsafe = {"With what nose?": 0.5, "With what did Rex open it?": 0.2}
    safe = "With what did he open it?"
    assert revised({"With what?": unsafe | {safe: 0.1}}, passage, before)[2].question == safe
    assert revised({"With what?": unsafe}, passage, before) == before


def test_a_question_in_capitals_stays_so():
    passage, before = dialogue(GOATS, GATE, ("WITH WHAT?", *NOSE[1:]))
    assert revised({"with what?": "with what tool?"}, passage, before)[2].question == "WITH WHAT TOOL?"


def test_a_jump_in_turn_ids_is_no_deletion():
    passage, (goats, gate, nose) = dialogue(GOATS, GATE, NOSE)
    turns = [goats, gate, replace(nose, turn_id=9, question="With what?", needs_rewrite=False)]
    assert revised({"With what?": "With what tool?"}, passage, turns) == turns


@pytest.mark.parametrize(
    ("rewrite", "question", "answer", "expected"),
    [
        ("What did Biscuit eat?", "What did he eat?", "the tulips", True),
        ("What kind of gate?", "What kind?", "a garden gate", True),
        ("Which one of the goats?", "Which?", "Biscuit", True),
        ("Who kept the 3 goats?", "Who kept them?", "Nina", True),
        ("Was Biscuit old or young?", "Was he old or young?", "old", True),
        ("What tulips did he eat?", "What did he eat?", "the tulips", False),
        ("How many of the 3 goats?", "How many?", "three", False),
        ("What did Rex eat?", "What did he eat?", "the tulips", False),
        ("Who kept the four goats?", "Who kept them?", "Nina", False),
        ("What did Biscuit eat in 1999?", "What did he eat?", "the tulips", False),
        ("When did the goat see it?", "When did he see Nina?", "Tuesday", False),
        ("Who is the goat's seor?", "Who is his señor?", "Nina", False),
        ("Which goat?", "Which of them was the first to leave?", "Biscuit", False),
        ("", "Why?", "hunger", False),
    ],
)
def test_guards(rewrite, question, answer, expected):
    assert is_safe(rewrite, question, [answer], KNOWN) is expected


def test_a_restored_turn_closes_the_gap_after_it():
    passage, before = dialogue(GOATS, MOOD, WHY)
    assert (before[1].keep, before[2].needs_rewrite) == (False, True)
    _, mood, why = revised({MOOD[0]: "furious", "Why?": "Why was he so?"}, passage, before)
    assert (answer_of(mood), mood.reason, mood.confidence, mood.decided_by) == ("furious", None, 0.9, "model:scripted")
    assert (why.question, why.needs_rewrite) == ("Why?", False)


def test_replies_that_overlap_pool_their_probability_and_invented_ones_count_for_nothing():
    passage, before = dialogue(MOOD)
    [mood] = revised({MOOD[0]: {"none": 0.35, "furious": 0.3, "was furious": 0.25, "livid": 0.1}}, passage, before)
    assert (answer_of(mood), mood.confidence) == ("furious", 0.55)
    [mood] = revised({MOOD[0]: {"livid": 0.6, "none": 0.3}}, passage, before)
    assert (mood.keep, mood.confidence) == (False, 0.3)


@pytest.mark.parametrize("reply", ["none", "three goats"])
def test_doubt_about_a_kept_span_or_a_yes_only_lowers_its_confidence(reply):
    passage, turns = dialogue(GOATS, GATE)
    before = [replace(turn, confidence=0.8) for turn in turns]
    after = revised({GOATS[0]: reply, GATE[0]: "open the gate"}, passage, before)
    assert after == [replace(turn, confidence=0.01, decided_by="model:scripted") for turn in before]


@given(st.lists(st.sampled_from(["rules", "vote:a1", "vote:a1 span:rules", "fix:model:x"]), min_size=5, max_size=5))
def test_a_persons_decision_stands_and_a_second_repair_changes_nothing(credits):
    passage, turns = dialogue(GOATS, GATE, NOSE, MOOD, WHY)
    before = [replace(turn, decided_by=credit) for turn, credit in zip(turns, credits, strict=True)]
    script = {"With what?": "With what tool?", MOOD[0]: "furious", "Why?": "Why was he so?"}
    after = revised(script, passage, before)
    assert all(ours == theirs for ours, theirs in zip(after, before, strict=True) if theirs.decided_by != "rules")
    assert revised(script, passage, after) == after


@given(st.text(max_size=30), st.text(max_size=30))
def test_any_reply_leaves_a_span_of_the_passage(question, reply):
    passage, before = dialogue(GOATS, MOOD, (question, *WHY[1:]))
    after = revised({MOOD[0]: reply, "Why?": reply}, passage, before)
    assert all(0 <= turn.start < turn.end <= len(TEXT) for turn in after if turn.keep)
