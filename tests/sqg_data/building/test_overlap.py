import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cli import sqg_data
from sqg_data import SqgError, build_from_squad
from sqg_data.building.overlap import OverlapIndex
from tests.helpers import make_dataset, make_passage, refusal, run


def words(start, stop):
    return " ".join(f"w{number}" for number in range(start, stop))


@pytest.mark.parametrize(
    ("indexed", "text", "expected"),
    [
        ([words(0, 300)], words(100, 140), True),
        ([words(100, 140)], words(0, 300), True),
        ([words(0, 100)], words(0, 100).replace("9 ", "9x ").upper().replace(" ", ",\n"), True),
        ([words(start, start + 8) for start in range(0, 80, 8)], words(0, 80), True),
        (["al -lrb- 5 -rrb- ran far away ."], "Al (5) ran far away.", True),
        ([words(0, 100)], words(80, 180), False),
        ([words(0, 6)], words(0, 100), False),
        (["Al ran."], "Al sat.", False),
        ([], words(0, 100), False),
    ],
    ids=["part", "whole", "edited", "by sentences", "treebank", "edge", "stock phrase", "short", "nothing"],
)
def test_what_counts_as_overlap(indexed, text, expected):
    assert OverlapIndex(indexed).overlaps(text) is expected


@given(st.lists(st.text(), min_size=1, max_size=4))
def test_every_indexed_text_overlaps(texts):
    assert all(map(OverlapIndex(texts).overlaps, texts))


@pytest.fixture
def other(tmp_path):
    train, test = make_passage(words(0, 50), [], "a"), make_passage(words(100, 150), [], "b")
    return make_dataset(tmp_path / "other", train=[train], test=[test])


@pytest.fixture
def file(save):
    paragraphs = [{"id": f"p{start}", "context": words(start, start + 30), "qas": []} for start in (0, 100, 200)]
    return save({"data": [{"paragraphs": paragraphs}]})


@pytest.mark.parametrize(("part", "excluded"), [("", ["p0", "p100"]), ("test.parquet", ["p100"])])
def test_a_dataset_or_one_split_is_excluded(file, other, tmp_path, part, excluded):
    result = run(sqg_data, "build-from-squad", file, "--exclude", other / part, "-o", tmp_path / "d", "--json")
    report = json.loads(result.stdout)
    assert (report["excluded"], report["total"]["passages"]) == (excluded, 3 - len(excluded))
    assert ", ".join(excluded) in (tmp_path / "d" / "README.md").read_text()


def test_test_files_stay_whole(file, other, tmp_path):
    report = build_from_squad(test=file, exclude=other, output=tmp_path / "d")
    assert report.dataset.count("test") == 3
    assert "from --test: p0, p100." in report.warnings[0]


def test_excluding_everything_is_refused(file, tmp_path):
    dataset = build_from_squad(file, output=tmp_path / "d").dataset
    with pytest.raises(SqgError, match="--exclude leaves no passage"):
        build_from_squad(file, exclude=dataset, output=tmp_path / "e")


@pytest.mark.parametrize("source", ["coqa", "squad", "quac", "marco"])
def test_every_builder_checks_what_it_excludes(file, tmp_path, source):
    arguments = [f"build-from-{source}", file, "--exclude", tmp_path / "absent", "-o", tmp_path / "d"]
    assert "absent does not exist" in refusal(sqg_data, *arguments)
