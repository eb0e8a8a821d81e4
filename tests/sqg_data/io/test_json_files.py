import gzip
import json
import tracemalloc

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import BaseModel

from sqg_data.errors import SqgError
from sqg_data.io import files, json_files
from sqg_data.io.json_files import read_json, read_json_items, read_json_lines, read_numbered_json_lines


class Vote(BaseModel):
    item: str
    marks: list[int]


LINES = '{"item": "a\u2028b", "marks": [1]}\n\n{"item": "é", "marks": []}\n'
VOTES = [Vote(item="a\u2028b", marks=[1]), Vote(item="é", marks=[])]


@pytest.mark.parametrize(
    "content",
    [LINES, LINES.rstrip(), "\ufeff" + LINES, LINES.replace("\n", "\r\n"), LINES.replace("\n", "\r")],
    ids=["plain", "no last newline", "bom", "crlf", "cr"],
)
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_lines_are_read_however_they_were_saved(write, content, pack):
    path = write("votes.jsonl", pack(content.encode()))
    assert list(read_json_lines(path, Vote)) == VOTES
    assert [number for number, _ in read_numbered_json_lines(path, Vote)] == [1, 3]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('{"item": "a"}', r"line 4: marks is missing\. Expected an object with item, marks\."),
        ('{"item": "a", "marks": [1, "x"]}', r"line 4: marks\[1\] is 'x' \(should be a valid integer"),
        ("[1]", r"line 4: the value is \[1\] \(should be an object\)"),
        ('{"item": "a", ', r"line 4: the JSON stops before its end.* at column 13"),
        ("{'item': 1}", "line 4: not valid JSON.* at column 2"),
        ("[" * 100_000, "line 4: nested deeper than the limit of 200"),
    ],
    ids=["missing", "mistyped", "not an object", "cut short", "not json", "deep"],
)
def test_a_bad_line_is_named(write, line, message):
    with pytest.raises(SqgError, match=rf"votes\.jsonl, {message}"):
        list(read_json_lines(write("votes.jsonl", LINES + line + "\n"), Vote))


def test_the_stated_nesting_limit_is_readable(write):
    depth = json_files.MAX_NESTING
    assert read_json(write("deep.json", "[" * depth + "]" * depth), list)


@pytest.mark.parametrize(
    ("content", "places"),
    [
        ('\n{\n"data": [7, 8]}', ["data[0]", "data[1]"]),
        ('{"data": [7, 8]}', ["line 1, data[0]", "line 1, data[1]"]),
        ("[\n7, 8]", ["item 1", "item 2"]),
        ("\n7\n\n8", ["line 2", "line 4"]),
    ],
)
def test_items_come_from_any_container(write, content, places):
    path = write("items.json", content)
    assert list(read_json_items(path, "data", "numbers")) == [(f"{path}, {places[0]}", 7), (f"{path}, {places[1]}", 8)]


@given(st.lists(st.sampled_from(["", " ", "\n", "\r\n", "\n\n"]), min_size=12, max_size=12))
def test_a_document_may_break_its_lines_anywhere(tmp_path_factory, gaps):
    tokens = ["{", '"data"', ":", "[", "7", ",", "{", "}", ",", '"]"', "]", "}"]
    path = tmp_path_factory.getbasetemp() / "broken-anywhere.jsonl"
    path.write_bytes("".join(gap + token for gap, token in zip(gaps, tokens, strict=True)).encode())
    assert [item for _, item in read_json_items(path, "data", "numbers")] == [7, {}, "]"]


def test_a_fault_in_a_document_has_its_true_line(write):
    with pytest.raises(SqgError, match=r"not valid JSON.* at line 5 column 1"):
        list(read_json_items(write("items.json", "\n\n[\n1,\n]"), "data", "numbers"))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('["Köln"]'.encode("cp1252"), """not UTF-8 text: byte 0xf6 after '\\["K'.*Save it as UTF-8"""),
        ("[1]".encode("utf-16"), "not UTF-8 text: byte 0xff at its start"),
        (gzip.compress(b"[1, 2, 3]")[:-6], "gzip data is damaged or cut short"),
    ],
    ids=["cp1252", "utf-16", "cut gzip"],
)
def test_unreadable_bytes_are_explained(write, content, message):
    with pytest.raises(SqgError, match=message):
        read_json(write("bad.json", content), list)


def test_a_missing_file_and_a_folder_are_named(tmp_path):
    with pytest.raises(SqgError, match=r"absent\.json: no such file"):
        read_json(tmp_path / "absent.json", list)
    with pytest.raises(SqgError, match="is a folder"):
        read_json(tmp_path, list)


def test_a_gzip_bomb_is_refused_before_it_is_unpacked(write):
    path = write("bomb.json.gz", gzip.compress(b"0" * 2**24) * 64)
    tracemalloc.start()
    try:
        with pytest.raises(SqgError, match="compression bomb"):
            list(read_json_items(path, "data", "numbers"))
        assert tracemalloc.get_traced_memory()[1] < 2**25
    finally:
        tracemalloc.stop()


def test_oversized_input_is_refused(write, monkeypatch):
    monkeypatch.setattr(json_files, "MAX_DOCUMENT_CHARACTERS", 20)
    monkeypatch.setattr(files, "MAX_LINE_CHARACTERS", 20)
    with pytest.raises(SqgError, match="limit of 20 characters for one JSON document"):
        read_json(write("long.json", json.dumps([1] * 10, indent=1)), list)
    with pytest.raises(SqgError, match="line 2: longer than the limit of 20"):
        list(read_json_lines(write("long.jsonl", f"[]\n{[1] * 10}"), list))


@given(st.lists(st.sampled_from(["\ud83d", "\ude00", "😀", "\\", "ud83d", "a"])).map("".join))
def test_half_a_surrogate_pair_becomes_one_replacement_character(tmp_path_factory, text):
    path = tmp_path_factory.getbasetemp() / "surrogates.json"
    path.write_text(json.dumps(text))
    expected = "".join("\ufffd" if "\ud800" <= char <= "\udfff" else char for char in json.loads(json.dumps(text)))
    assert read_json(path, str) == expected
