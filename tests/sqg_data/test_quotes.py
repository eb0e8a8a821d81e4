import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sqg_data.quotes import occurrences


@pytest.mark.parametrize(
    ("text", "quote", "found"),
    [
        ("Art, art, party", "art", ["art"]),
        ("The party", "art", []),
        ("a well-\n known inn", "well-known", ["well-\n known"]),
        ("Not\xadting\xadham", "Nottingham", ["Not\xadting\xadham"]),
        (unicodedata.normalize("NFD", "a café here"), "café", [unicodedata.normalize("NFD", "café")]),
        ("from 1914–18", "1914-18", ["1914–18"]),
        ("It fell 5 degrees", "-5", []),
        ("她住在北京市", "北京", ["北京"]),
        ("Al ran.", "...", []),
    ],
)
def test_occurrences(text, quote, found):
    assert [span.of(text) for span in occurrences(text, quote)] == found


@given(st.text(max_size=20), st.text(max_size=3), st.booleans())
def test_an_occurrence_is_always_a_span_of_the_text(text, quote, inside_words):
    spans = occurrences(f"{text} {quote.upper()}", quote, inside_words=inside_words)
    assert all(0 <= span.start < span.end <= len(f"{text} {quote.upper()}") for span in spans)
