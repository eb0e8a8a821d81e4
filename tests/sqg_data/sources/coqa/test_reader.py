import gzip
import json
import tracemalloc
from dataclasses import replace

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sqg_data.errors import SqgError
from sqg_data.records import Conversation, SourceTurn, Span, derived_id
from sqg_data.sources.coqa.reader import read_coqa

STORY = " 🐝 Then Tom ran\nhome. "
OFFICIAL = {
    "source": "mctest",
    "story": STORY,
    "questions": [{"turn_id": 1, "input_text": "Who ran?"}, {"turn_id": 2, "input_text": "Why?"}],
    "answers": [
        {"turn_id": 1, "input_text": "Tom", "span_start": 7, "span_end": 16, "span_text": " Tom ran\n"},
        {"turn_id": 2, "input_text": "unknown", "span_start": -1, "span_end": -1, "span_text": "unknown"},
    ],
}
HUB = {
    "source": "mctest",
    "story": STORY,
    "questions": ["Who ran?", "Why?"],
    "answers": {"input_text": ["Tom", "unknown"], "answer_start": [7, -1], "answer_end": [16, -1]},
}
EXPECTED = Conversation(
    derived_id(STORY),
    "mctest",
    STORY,
    (SourceTurn(1, "Who ran?", "Tom", Span(8, 15)), SourceTurn(2, "Why?", "unknown")),
)


def parquet_bytes(rows):
    stream = pa.BufferOutputStream()
    pq.write_table(pa.Table.from_pylist(rows), stream)
    return stream.getvalue().to_pybytes()


LAYOUTS = {
    "official.json": json.dumps({"version": "1.0", "data": [OFFICIAL] * 2}, indent=2).encode(),
    "one-line.json": json.dumps({"data": [OFFICIAL] * 2}).encode(),
    "official.jsonl": f"{json.dumps(OFFICIAL)}\n".encode() * 2,
    "hub.jsonl": f"{json.dumps(HUB)}\n".encode() * 2,
    "hub-lines.json": f"{json.dumps(HUB)}\n".encode() * 2,
    "hub-array.json": json.dumps([HUB] * 2, indent=1).encode(),
    "no-suffix": json.dumps([HUB] * 2).encode("utf-8-sig"),
    "hub.parquet": parquet_bytes([HUB] * 2),
}


@pytest.mark.parametrize("name", LAYOUTS)
def test_every_layout_gives_the_same_conversations(write, name):
    assert list(read_coqa(write(name, LAYOUTS[name]))) == [EXPECTED] * 2
    assert list(read_coqa(write(f"{name}.gz", gzip.compress(LAYOUTS[name])))) == [EXPECTED] * 2


def test_derived_ids_never_change():
    assert derived_id("abc") == "ba7816bf8f01cfea"  # they decide splits, and annotation refers to them


def test_turns_are_joined_on_their_ids_and_extra_keys_are_ignored(write):
    record = {
        "id": 17,
        "story": STORY,
        "questions": [{"turn_id": turn, "input_text": f"q{turn}", "bad_turn": "true"} for turn in (1, 2, 4)],
        "answers": [{"turn_id": turn, "input_text": turn} for turn in (4, 1, 2)],
        "additional_answers": {"0": [{"turn_id": 1}], "1": []},
    }
    turns = tuple(SourceTurn(turn, f"q{turn}", str(turn)) for turn in (1, 2, 4))
    path = write("gaps.json", json.dumps({"data": [record]}))
    assert list(read_coqa(path)) == [Conversation("17", "unknown", STORY, turns)]


@pytest.mark.parametrize(
    ("content", "cause"),
    [("", "is empty"), ("<!DOCTYPE html>\n<h1>Not Found</h1>", "error page"), ('{"error": 404}', "story is missing")],
)
def test_a_failed_download_names_the_file_and_the_layout(write, content, cause):
    with pytest.raises(SqgError, match=rf"^\S*coqa-train-v1\.0\.json.*{cause}.*Expected CoQA's official.*$"):
        list(read_coqa(write("coqa-train-v1.0.json", content)))


@pytest.mark.parametrize(
    ("record", "message"),
    [
        (OFFICIAL | {"answers": OFFICIAL["answers"][:1]}, "turn 2 has 1 in questions and 0 in answers"),
        (OFFICIAL | {"questions": OFFICIAL["questions"] * 2}, "turn 1 has 2 in questions and 1 in answers"),
        (OFFICIAL | {"questions": [{"turn_id": 2**40, "input_text": ""}]}, r"questions\[0\]\.turn_id is"),
        (OFFICIAL | {"story": None}, "story is None"),
        (OFFICIAL | {"story": " "}, "the story is empty"),
        (HUB | {"questions": ["Who ran?"]}, r"questions has 1 items and answers\.input_text has 2"),
    ],
)
def test_a_bad_record_is_named(write, record, message):
    with pytest.raises(SqgError, match=rf"bad\.json, data\[1\]: {message}"):
        list(read_coqa(write("bad.json", json.dumps({"data": [OFFICIAL, record]}, indent=1))))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (LAYOUTS["hub.parquet"][:-20], "damaged or cut short"),
        (b"version 1\noid sha256:0", "is not Parquet"),
        (parquet_bytes([HUB, HUB | {"story": None}]), "row 2: story is None"),
    ],
    ids=["cut", "pointer", "null"],
)
def test_bad_parquet_is_explained(write, content, message):
    with pytest.raises(SqgError, match=message):
        list(read_coqa(write("bad.parquet", content)))


def test_half_an_emoji_can_be_stored_and_moves_no_offset(write):
    (conversation,) = read_coqa(write("cut.json", json.dumps([OFFICIAL | {"story": STORY.replace("🐝", "\ud83d")}])))
    assert pa.scalar(conversation.passage).as_py() == STORY.replace("🐝", "\ufffd")
    assert conversation.turns == EXPECTED.turns


def test_faulty_evidence_is_reported_with_its_place(write, capsys):
    (conversation,) = read_coqa(write("moved.jsonl", json.dumps(OFFICIAL | {"story": "Look." + STORY})))
    assert conversation.turns[0].evidence == Span(13, 20)
    assert "moved.jsonl, line 1, turn 1: the evidence text is not at its offsets" in capsys.readouterr().err


@pytest.mark.parametrize("name", ["large.jsonl", "large.parquet"])
def test_lines_and_parquet_are_streamed(write, name):
    rows = [HUB | {"story": f"{number:>10000}"} for number in range(2000)]
    path = write(name, parquet_bytes(rows) if name.endswith("parquet") else "\n".join(map(json.dumps, rows)))
    tracemalloc.start()
    try:
        assert sum(len(conversation.passage) for conversation in read_coqa(path)) == 20_000_000
        assert tracemalloc.get_traced_memory()[1] < 8_000_000
    finally:
        tracemalloc.stop()


@given(st.sampled_from(sorted(LAYOUTS)), st.integers(0, 2000), st.integers(0, 40), st.binary(max_size=4))
def test_a_damaged_file_is_read_or_refused_in_one_line(tmp_path_factory, name, start, length, noise):
    path = tmp_path_factory.getbasetemp() / name
    start %= len(LAYOUTS[name])
    path.write_bytes(LAYOUTS[name][:start] + noise + LAYOUTS[name][start + length :])
    try:
        list(read_coqa(path))
    except SqgError as error:
        (line,) = str(error).splitlines()
        assert line.startswith(str(path))


@pytest.mark.parametrize(
    ("name", "passages", "turns"),
    [
        ("train.json", 371, 5851),
        ("train-fragments.json", 918, 3532),
        ("train-no-evidence.csv", 70, 1002),
        ("official-dev-sample.json", 1, 12),
    ],
)
def test_real_files_are_read_whole_and_without_warnings(shared, capsys, name, passages, turns):
    conversations = list(read_coqa(shared / "data/coqa" / name))
    assert (len(conversations), sum(len(conversation.turns) for conversation in conversations)) == (passages, turns)
    assert not capsys.readouterr().err


def test_the_real_hub_layout_gives_the_same_turns(shared):
    official = [replace(item, id=derived_id(item.passage)) for item in read_coqa(shared / "data/coqa/test.json")]
    assert len(official) == 100
    assert list(read_coqa(shared / "data/coqa/test-hub-layout.parquet")) == official
