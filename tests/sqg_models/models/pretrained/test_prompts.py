import re
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sqg_models.models.pretrained.prompts import PromptSettings, prompts, tidy_question
from tests.helpers import make_passage

STORY = make_passage(
    "Ann met Bob. They rowed across the wide lake. Then it rained on them both.",
    [("?", "Ann"), ("?", "Bob"), ("?", "the wide lake")],
)


def test_each_prompt_marks_its_own_answer_alone():
    assert prompts(STORY, PromptSettings(window_words=3)) == [
        "answer: Ann text: ** Ann ** met Bob. They",
        "previous: Ann answer: Bob text: Ann met ** Bob ** .",
        "previous: Bob answer: the wide lake text: rowed across ** the wide lake ** .",
    ]


def test_the_opening_and_more_neighbours_can_be_added():
    settings = PromptSettings(window_words=3, opening_words=2, previous_answers=2, next_answers=1)
    _, second, third = prompts(STORY, settings)
    assert second.startswith("opening: Ann met previous: Ann answer: Bob next: the wide lake text:")
    assert third.startswith("opening: Ann met previous: Ann | Bob answer: the wide lake text:")


def test_a_window_can_keep_to_whole_sentences():
    *_, third = prompts(STORY, PromptSettings(window_words=8, whole_sentences=True))
    assert third.endswith("text: They rowed across ** the wide lake ** .")


def test_marks_in_the_users_text_are_not_marks():
    (prompt,) = prompts(make_passage("A **bold** fox ran.", [("?", "fox")]), PromptSettings())
    assert prompt == "answer: fox text: A bold ** fox ** ran."


@given(st.integers(0, 99), st.integers(1, 120))
def test_a_window_has_its_size_wherever_the_answer_is(position, size):
    words = [f"w{number:02}" for number in range(100)]
    (prompt,) = prompts(make_passage(" ".join(words), [("?", words[position])]), PromptSettings(window_words=size))
    window = prompt.partition("text: ")[2]
    assert f"** {words[position]} **" in window
    assert " ".join(window.replace("**", "").split()) in " ".join(words)
    assert len(window.split()) == min(size, 99) + 3


@pytest.mark.parametrize("typed", ["who has Tom 's hat ?", "Who has\nTom's hat", "who has Tom's hat??"])
def test_questions_take_one_form(typed):
    assert tidy_question(typed) == "Who has Tom's hat?"


def test_the_previous_answer_can_be_marked_in_the_window():
    _, second, third = prompts(STORY, PromptSettings(window_words=3, mark_previous=True))
    assert second.endswith("text: [Ann] met ** Bob ** .")
    assert "[" not in third


def test_a_conversation_joined_midway_does_not_look_like_an_opening():
    joined = replace(STORY, turns=STORY.turns[1:])
    assert prompts(joined, PromptSettings())[0].startswith("previous: ... answer: Bob")


def test_a_prompt_holds_its_neighbours_drafts_but_not_its_own():
    written = prompts(STORY, PromptSettings(), ["One?", "Two?", "Three?"])
    assert [re.findall(r"(\w+): (\w+)\?", prompt) for prompt in written] == [
        [("then", "Two")],
        [("asked", "One"), ("then", "Three")],
        [("asked", "Two")],
    ]
