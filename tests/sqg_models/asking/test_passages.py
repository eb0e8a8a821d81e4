from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st

from sqg_data import Span
from sqg_data.text import trim
from sqg_models.asking.passages import LONGEST, split_into_chunks, with_answers

SENTENCE = "The ferry left the harbour before the storm came in. "
_PIECES = st.sampled_from([SENTENCE, "word ", "x", " ", "\r\n\r\n", "🐝", '"Go!" said Al. '])
TEXTS = st.lists(st.builds(str.__mul__, _PIECES, st.sampled_from([1, 7, 300])), max_size=6).map("".join)


@given(TEXTS)
def test_cuts_are_short_and_lose_nothing(text):
    chunks = split_into_chunks(text)
    assert all(0 < chunk.end - chunk.start <= LONGEST for chunk in chunks)
    assert all(first.end <= second.start for first, second in pairwise(chunks))
    assert "".join("".join(chunk.of(text) for chunk in chunks).split()) == "".join(text.split())


def test_a_paragraph_break_is_preferred_then_a_sentence_end_then_a_space():
    paragraph = (SENTENCE * 20).strip()
    text = "\r\n\r\n".join([paragraph] * 5)
    assert [chunk.of(text) for chunk in split_into_chunks(text)[:3]] == [paragraph] * 3
    for text, ending in [(SENTENCE * 100, "came in."), ("seventeen " * 1000, " seventeen"), ("abcdef " * 999, "def")]:
        assert len(split_into_chunks(text)) > 2
        assert all(chunk.of(text).endswith(ending) for chunk in split_into_chunks(text))


@given(TEXTS.filter(str.strip), st.data())
def test_each_answer_reaches_one_passage_whole(text, data):
    offsets = st.sampled_from([offset for offset, character in enumerate(text) if not character.isspace()])
    edges = data.draw(st.lists(st.tuples(offsets, st.integers(1, 2000)), max_size=5))
    answers = [trim(text, Span(start, start + length)) for start, length in edges]
    seen = []
    for passage in with_answers(text, split_into_chunks(text), answers):
        for turn in passage.turns:
            assert passage.passage[turn.start : turn.end] == turn.answer == answers[turn.turn_id].of(text)
            assert passage.sentences[turn.sentence].start <= turn.start < passage.sentences[turn.sentence].end
            seen.append(turn.turn_id)
    assert sorted(seen) == list(range(len(answers)))
