import pytest
from hypothesis import given
from hypothesis import strategies as st

from sqg_data import Span, SqgError
from sqg_models.asking.answers import locate


def starts(text, *answers):
    return [place.start for place in locate(text, answers)]


@pytest.mark.parametrize(
    ("text", "answers", "expected"),
    [
        ("Tom saw Tom's dog.", ["Tom", "Tom"], [0, 8]),
        ("Tom saw Tom's dog.", ["saw", "Tom"], [4, 8]),
        ("Tom saw Tom's dog.", [(4, 7), "Tom"], [4, 8]),
        ("Tom saw Tom's dog.", ["dog", "Tom"], [14, 0]),
        ("Tom saw Tom's dog.", ["Tom", "dog", "Tom", "Tom"], [0, 14, 8, 0]),
        ("She did not know, no.", ["no"], [18]),
        ("1,500 or 3.5 or 5 or 500", ["5", "500"], [16, 21]),
        ("The rose of Rose.", ["Rose"], [12]),
        ("It is Tom’s Red\r\n barn.", [" tom's red barn "], [6]),
        ("🐝 costs $5 (C++).", ["$5", "(C++)"], [8, 11]),
    ],
)
def test_words_resolve_in_reading_order(text, answers, expected):
    assert starts(text, *answers) == expected


def test_offsets_lose_the_white_space_at_their_edges():
    assert locate("a  bee \n", [(1, 8), Span(0, 1)]) == [Span(3, 6), Span(0, 1)]


@given(st.lists(st.sampled_from(["a", "ab", "b", "A", "é", "7"]), min_size=1))
def test_every_word_given_in_order_finds_itself(words):
    expected = [sum(len(word) + 1 for word in words[:index]) for index in range(len(words))]
    assert starts(" ".join(words), *words) == expected


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        ("behind the barn", r"nearest match is '.*behind a barn.*', on line 2"),
        ("hive", "nearest match is 'hives', on line 2: give those words, or the offsets 21:26"),
        ("\x1b§", r"'\\x1b§' is not in the text. Nothing there is like it"),
        (" \n", "blank"),
        ((3, 4), "only white space"),
        ((5, 5), "0 <= START < END <= 47"),
        ((-1, 3), "0 <= START"),
        ((40, 48), "0 <= START"),
    ],
)
def test_a_bad_answer_is_explained(answer, message):
    with pytest.raises(SqgError, match=message):
        locate("İda keeps bees.\r\nThe hives stand behind a barn.", [answer])


def test_an_answer_has_a_limit():
    with pytest.raises(SqgError, match="limit of 2,000 characters"):
        locate("word " * 500, [(0, 2500)])
