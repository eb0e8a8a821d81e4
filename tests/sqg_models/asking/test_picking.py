from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sqg_models.asking.passages import split_into_chunks
from sqg_models.asking.picking import Picker

STORY = (
    "Dr. Ada Quill moved to Port Ellen on 4 May 1998. She bought a lighthouse, and it cost more than $90,000. "
    "Her goats sleep behind the boathouse because the wind is weaker there. Quill sells cheese, wool and soap. "
    "Last winter a storm broke nine windows. She climbed the tower to repair the lamp."
)


def picks(text, count=None):
    return [span.of(text) for span in Picker(text, split_into_chunks(text), count).fill()]


@pytest.mark.parametrize(
    ("sentence", "best"),
    [
        ("It was signed by Dr. J. van Dam.", "Dr. J. van Dam"),
        ("She went to the University of Leeds.", "the University of Leeds"),
        ("It opened on July 18, 1968.", "on July 18, 1968"),
        ("They paid more than $2.5 million.", "more than $2.5 million"),
        ("He walked about twelve miles.", "about twelve miles"),
        ("She stayed because the road was closed.", "because the road was closed"),
        ("It hid under the old bridge.", "under the old bridge"),
        ("She sells cheese, wool and soap.", "cheese, wool and soap"),
        ("Suddenly he dropped his brother's kite.", "his brother's kite"),
    ],
)
def test_the_best_answer_has_natural_edges(sentence, best):
    assert picks(sentence, 1) == [best]


def test_pronouns_are_no_answers():
    assert picks("She saw it. They gave him something, and he did that.", 5) == []


def test_a_name_is_not_picked_again_in_part():
    assert [answer for answer in picks(STORY, 50) if "Quill" in answer] == ["Dr. Ada Quill"]


def test_a_long_text_is_covered_from_start_to_end_in_proportion():
    text = " ".join(f"The crew counted {number} seals near the island." for number in range(100, 725))
    starts = [span.start for span in Picker(text, split_into_chunks(text)).fill()]
    assert 120 < len(starts) < 160
    assert max(second - first for first, second in pairwise([0, *starts, len(text)])) < 500


def test_a_repetitive_text_is_covered_too():
    text = "\n\n".join([STORY] * 100)
    assert {span.start * 4 // len(text) for span in Picker(text, split_into_chunks(text)).fill()} == {0, 1, 2, 3}


def test_a_rejected_answer_is_replaced_from_its_own_part():
    picker = Picker(STORY, split_into_chunks(STORY), 2)
    _, second = picker.fill()
    assert picker.fill() == []
    picker.reject(second)
    (spare,) = picker.fill()
    assert spare != second
    assert spare.start >= len(STORY) / 2


@given(st.lists(st.sampled_from(STORY.split()) | st.text(max_size=4), max_size=60).map(" ".join), st.integers(1, 30))
def test_picks_are_ordered_and_never_overlap_or_repeat(text, count):
    spans = Picker(text, split_into_chunks(text), count).fill()
    answers = [span.of(text) for span in spans]
    assert len(set(map(str.lower, answers))) == len(answers) <= count
    assert all(answer and answer == answer.strip() for answer in answers)
    assert all(first.end <= second.start for first, second in pairwise(spans))
