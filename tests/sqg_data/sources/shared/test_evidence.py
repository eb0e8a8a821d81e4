import pytest
from hypothesis import given
from hypothesis import strategies as st

from sqg_data.records import Span
from sqg_data.sources.shared.evidence import EvidenceLocator

PASSAGE = "Tomas and Tom ran\nto Tom's dog."


@pytest.mark.parametrize(
    ("start", "end", "text", "expected", "warning"),
    [
        (9, 18, " Tom ran\n", Span(10, 17), ""),
        (21, 24, "Tom", Span(21, 24), ""),
        (21, 24, None, Span(21, 24), ""),
        (-1, -1, "dog", None, ""),
        (None, None, None, None, ""),
        (5, 6, " ", None, ""),
        (None, None, "Tom", Span(10, 13), ""),
        (None, None, "RAN to", Span(14, 20), ""),
        (19, 22, "Tom", Span(21, 24), "nearest occurrence"),
        (27, 99, "dog.", Span(27, 31), "nearest occurrence"),
        (27, 99, None, None, "ignored"),
        (9, 3, None, None, "ignored"),
        (0, 3, "cat", None, "ignored"),
    ],
)
def test_evidence_is_placed_and_faults_are_told(capsys, start, end, text, expected, warning):
    locator = EvidenceLocator()
    assert locator.locate(PASSAGE, start, end, text, "here") == expected
    locator.report()
    told = capsys.readouterr().err
    assert warning in told if warning else not told


def test_many_faults_make_one_warning(capsys):
    locator = EvidenceLocator()
    for row in (2, 3, 4):
        locator.locate(PASSAGE, None, None, "cat", f"row {row}")
    locator.report()
    (line,) = capsys.readouterr().err.splitlines()
    assert line.startswith("Warning: row 2: ")
    assert "3 turns" in line


offsets = st.none() | st.integers(-1, 30)


@given(st.text(max_size=25), offsets, offsets, st.none() | st.text(max_size=2))
def test_evidence_is_always_a_trimmed_part_of_the_passage(passage, start, end, text):
    span = EvidenceLocator().locate(passage, start, end, text, "here")
    if span is not None:
        assert 0 <= span.start < span.end <= len(passage)
        assert span.of(passage) == span.of(passage).strip()
