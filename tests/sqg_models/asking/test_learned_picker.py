"""The phrases that could be answers, the shipped picker with its real encoder, and its recipe."""

from itertools import pairwise

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from recipes.picker.train import examples_of, fit
from sqg_models.asking.learned.features import WordEncoder
from sqg_models.asking.learned.finder import ANSWERS_PER_PART, WEIGHTS_FILE, LearnedFinder
from sqg_models.asking.learned.phrases import find_words
from sqg_models.asking.passages import split_into_chunks
from sqg_models.asking.picking import Picker
from tests.sqg_models.tiny import PASSAGES

STORY = "Ada Quill moved to Port Ellen in 1998. She bought a lighthouse for $90,000. It was, in fact, a bit of a thing."


def phrases(text):
    words = find_words(text)
    return {text[words.spans[each[0]].start : words.spans[each[-1]].end] for each in words.phrases}


@pytest.fixture(scope="module")
def picks():
    finder = LearnedFinder()
    return lambda text, count: Picker(text, split_into_chunks(text), count, finder, ANSWERS_PER_PART).fill()


@pytest.mark.parametrize(
    ("text", "whole", "broken"),
    [
        ("Then edit Cargo.toml by hand.", "Cargo.toml", ["Cargo", "toml", "Cargo.toml by"]),
        ("It was in /etc/hosts or C++ code.", "C++ code", ["hosts", "etc", "C"]),
        ("They met Mary Ann Lee there.", "Mary Ann Lee", ["Mary Ann", "Ann Lee"]),
        ("It joined the union (EU) in time.", "the union (EU)", ["union (EU", "EU) in time", "time"]),
        ("It was Tom's kite—a red one; Ida flew it.", "Tom", ["'s kite", "kite—a red", "red one; Ida"]),
    ],
)
def test_a_phrase_is_whole(text, whole, broken):
    assert phrases(text) & {whole, *broken} == {whole}


@given(st.lists(st.sampled_from(STORY.split()) | st.text(max_size=4), max_size=30).map(" ".join))
def test_any_text_has_phrases_without_space_at_their_edges(text):
    assert all(phrase and phrase == phrase.strip() for phrase in phrases(text))


def test_the_shipped_picker_takes_the_facts_in_reading_order(picks):
    spans = picks(STORY, 4)
    assert all(first.end <= second.start for first, second in pairwise(spans))
    answers = " | ".join(span.of(STORY) for span in spans)
    assert all(fact in answers for fact in ("Port Ellen", "1998", "90,000"))
    assert WEIGHTS_FILE.stat().st_size < 1_500_000


def test_pointers_asides_and_broken_sentences_give_no_answer(picks):
    text = "Ada wrote Appendix 2 (in 13 days).\n\nand then sent 40 copies to Oslo.\n\nrsync came in 1996."
    answers = " | ".join(span.of(text) for span in picks(text, 20))
    assert [word for word in ("Ada", "Appendix", "13", "Oslo", "1996") if word in answers] == ["Ada", "1996"]


@pytest.mark.parametrize(
    "text", ["", "... !", "She saw it.", "bees\u200b \ufffd hives", "x" * 3000, "a1b2c3d4e5 " * 300]
)
def test_odd_text_is_no_error(picks, text):
    assert all(span.of(text).strip() for span in picks(text, 3))


def test_the_recipe_learns_its_answers_and_padding_changes_nothing():
    examples = examples_of(PASSAGES, WordEncoder(), standalone=False)
    scorer = fit(examples, epochs=40)
    together = scorer([each.features for each in examples], [False] * len(examples))
    for example, scores in zip(examples, together, strict=True):
        assert set(scores.topk(len(example.answers)).indices.tolist()) == set(example.answers)
        torch.testing.assert_close(scorer([example.features], [False])[0], scores, atol=1e-4, rtol=0)
