from hypothesis import given
from hypothesis import strategies as st

from sqg_models.inputs.vocabulary import UNKNOWN, Vocabulary, frequent_words
from sqg_models.inputs.words import BEGINNING, INSIDE, OUTSIDE, excerpt
from tests.helpers import make_passage


def test_one_answers_marks_do_not_leak_into_anothers_input():
    passage = make_passage("Ann met Bob.", [("?", "Ann"), ("?", "Bob")])
    ann, bob = (excerpt(passage, [turn], 80).tags for turn in passage.turns)
    assert ann == [BEGINNING, OUTSIDE, OUTSIDE, OUTSIDE]
    assert bob == [OUTSIDE, OUTSIDE, BEGINNING, OUTSIDE]


def test_an_answer_that_crosses_sentences_brings_both():
    passage = make_passage("It rained. He left. She stayed. The end.", [("?", "left. She")])
    found = excerpt(passage, passage.turns, 80)
    assert found.words == ["he", "left", ".", "she", "stayed", "."]
    assert found.tags == [OUTSIDE, BEGINNING, INSIDE, INSIDE, OUTSIDE, OUTSIDE]


@given(st.integers(0, 59), st.integers(1, 30), st.integers(1, 70))
def test_a_cut_fills_its_limit_and_keeps_the_answer(first, length, limit):
    words = [f"w{number:02}" for number in range(60)]
    answer = words[first : first + length]
    passage = make_passage(" ".join(words), [("?", " ".join(answer))])
    found = excerpt(passage, passage.turns, limit)
    assert len(found.words) == min(limit, 60)
    assert [found.words[position] for position in found.answers[0]] == answer[:limit]


def test_output_ids_round_trip_through_copying(tmp_path):
    Vocabulary(["who"], ["met", "who"], ["Bob"]).save(tmp_path)
    vocabulary, source = Vocabulary.load(tmp_path), ["ann", "met", "ann"]
    ids = vocabulary.encode_for_output(["who", "met", "ann", "zebra"], source)
    assert ids[1:] == [vocabulary.question_size + 1, vocabulary.question_size, UNKNOWN]
    assert vocabulary.decode(ids[:3], source) == ["who", "met", "ann"]
    assert vocabulary.usual_form == {"bob": "Bob"}


def test_a_word_that_fills_one_text_is_not_frequent():
    assert frequent_words([["asta", "asta", "swam"], ["he", "swam"]], min_count=2, limit=9) == ["swam"]
