import pytest

from sqg_data.errors import SqgError
from sqg_data.records import Span, derived_id
from sqg_data.sources.coqa.reader import read_coqa

A, B = derived_id("A"), derived_id("B")


@pytest.fixture
def read(write):
    """Read a table whose rows are parted by slashes."""
    return lambda rows: list(read_coqa(write("turns.csv", rows.replace("/", "\n"))))


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ("text,q,a/A,x,_/A,y,_/B,z,_", [(A, "1x 2y"), (B, "1z")]),
        ("text,q,a/A,x,_/B,z,_/A,y,_", [(A, "1x"), (B, "1z"), (A, "1y")]),
        ("text,q,a/A,x,_/,y,_/B,z,_", [(A, "1x 2y"), (B, "1z")]),
        ("text,q,a/A,,/,x,_/B,,/,y,_", [(A, "1x"), (B, "1y")]),
        ("id,text,q,a/p,A,x,_/r,A,z,_/p,,y,_", [("p", "1x 2y"), ("r", "1z")]),
        ("id,text,q,a/p,A,x,_/,,y,_/,B,z,_", [("p", "1x 2y"), (B, "1z")]),
        ("turn,text,q,a/4,A,y,_/1,B,z,_/2,A,x,_", [(A, "2x 4y"), (B, "1z")]),
        ("turn,text,q,a/1,A,x,_/2,A,y,_/1,A,z,_/2,A,w,_", [(A, "1x 2y"), (A, "1z 2w")]),
    ],
    ids=["runs", "text returns", "merged", "passage row", "ids", "merged ids", "shuffled", "numbering restarts"],
)
def test_rows_are_gathered_into_conversations(read, rows, expected):
    found = [(item.id, " ".join(f"{turn.turn_id}{turn.question}" for turn in item.turns)) for item in read(rows)]
    assert found == expected


@pytest.mark.parametrize(
    ("titles", "cells", "evidence"),
    [
        ("remark", "x", None),
        ("Evidence", "saw Tom", Span(5, 12)),
        ("span_start,span_end", "8,12", Span(9, 12)),
        ("span_start,span_end", "-1,-1", None),
        ("answer_start", "9", Span(9, 12)),
        ("span_text", "unknown", None),
    ],
)
def test_evidence_may_be_text_or_offsets(read, titles, cells, evidence):
    (conversation,) = read(f"Story,Question,Answer,{titles}/ Tom saw Tom at an unknown inn.,Who?,Tom,{cells}")
    assert conversation.passage == " Tom saw Tom at an unknown inn."
    assert conversation.turns[0].evidence == evidence


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("text,q,a", "holds no conversations"),
        ("text,q,a/,x,_", "row 2: a conversation begins here without a passage"),
        ("text,q,a/A,,_", "row 2: the answer has no question"),
        ("id,text,q,a/p,A,x,_/p,B,y,_", "row 3: id 'p' has a different passage in row 2"),
        ("id,turn,text,q,a/p,1,A,x,_/p,1,A,y,_", "row 3: .* already has a turn 1"),
        ("turn,text,q,a/99999999999,A,x,_", "row 2: turn_id is 99999999999"),
    ],
)
def test_a_bad_row_is_named(read, rows, message):
    with pytest.raises(SqgError, match=rf"turns\.csv.*{message}"):
        read(rows)


def test_ids_that_number_the_rows_are_pointed_out(read, capsys):
    read("id,text,q,a/1,A,x,_/2,B,y,_")
    assert not capsys.readouterr().err
    read("id,text,q,a/1,A,x,_/2,A,y,_")
    assert "every row has its own id" in capsys.readouterr().err


def test_a_footer_is_not_a_passage(write, capsys):
    file = write("turns.csv", "passage,question,answer\nAl ran.,Who?,Al\nSaved on Monday\n")
    assert [conversation.passage for conversation in read_coqa(file)] == ["Al ran."]
    assert "row 3: text without any question is left out" in capsys.readouterr().err
