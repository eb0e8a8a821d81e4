from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sqg_data.records import Span
from sqg_data.text import sentence_at, split_sentences, tokenize, trim

PROSE = st.lists(st.sampled_from(["Dr.", "Tom", "ran", "n't", "'s", *'.!?"”) \n\t\xa0😀']), max_size=30).map("".join)


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("Tom's dog didn't bark.", "Tom 's dog did n't bark ."),
        ("The U.S. paid $1,000.50 at 10:30...", "The U.S. paid $ 1,000.50 at 10:30 ..."),
        ("O’Neil’s well-known café", "O’Neil ’s well-known café"),
    ],
)
def test_tokens(text, tokens):
    assert [token.of(text) for token in tokenize(text)] == tokens.split()


@pytest.mark.parametrize(
    "sentences",
    [
        ["Dr. Lee met Mrs. Cole.", " They talked."],
        ['"Stop!" said Tom.', " Ann stopped."],
        ["J. K. Cole came 2. in the U.S. Open.", " She was 20.", " It took... Well, years."],
        ["Really?!", " (He asked.)", " “Yes.”", " 3.5 is ex-Gov. Lee's score."],
        ["  A title", "\n\nThe text\nruns on."],
    ],
)
def test_sentences(sentences):
    text = "".join(sentences)
    assert [sentence.of(text) for sentence in split_sentences(text)] == [sentence.strip() for sentence in sentences]


@pytest.mark.parametrize("cut", [tokenize, split_sentences])
@given(text=st.text() | PROSE)
def test_pieces_are_trimmed_in_order_and_lose_only_white_space(cut, text):
    spans = cut(text)
    assert all(first.end <= second.start for first, second in pairwise(spans))
    assert all(span.start < span.end and trim(text, span) == span for span in spans)
    assert "".join("".join(span.of(text) for span in spans).split()) == "".join(text.split())


def test_an_offset_between_sentences_belongs_to_the_earlier():
    sentences = [Span(1, 5), Span(7, 9)]
    assert [sentence_at(sentences, offset) for offset in (0, 1, 6, 7, 20)] == [0, 0, 0, 1, 1]
