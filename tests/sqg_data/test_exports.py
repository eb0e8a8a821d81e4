import json
from dataclasses import replace

import jsonschema
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cli import sqg_data
from sqg_data import Dataset, SqgError, build_from_coqa, build_from_squad, export
from tests.helpers import make_dataset, make_passage, refusal, run
from tests.stored_formats import FOLDER

BUILDERS = {"jsonl": build_from_coqa, "coqa": build_from_coqa, "squad": build_from_squad}

visible = st.text(min_size=1, max_size=8).map(str.strip).filter(bool)


@pytest.fixture
def dataset(tmp_path):
    """Its spans are some that the rules would not choose: a yes, a part of a word, and a closing mark."""
    passage = make_passage("Yes, 🐝 Ann ran.\r\nShe won.", [("Did she?", "Yes"), ("Who?", "An"), ("And?", "won.")], "a")
    with_gaps = replace(passage, turns=tuple(replace(turn, turn_id=3 * turn.turn_id) for turn in passage.turns))
    return make_dataset(tmp_path / "dataset", train=[with_gaps], test=[make_passage("Bob sat.", [], "b")])


@pytest.mark.parametrize("layout", BUILDERS)
def test_an_export_fits_its_schema_and_reads_back(whole, dataset, tmp_path, layout):
    file = export(dataset, tmp_path / "out", format=layout)
    schema = json.loads((FOLDER / f"export-{'line' if layout == 'jsonl' else layout}.schema.json").read_text())
    for document in file.read_text().splitlines() if layout == "jsonl" else [file.read_text()]:
        jsonschema.validate(json.loads(document), schema)
    stored = Dataset(dataset)
    assert whole(BUILDERS[layout], file)[0] == [*stored.passages("train"), *stored.passages("test")]


@pytest.mark.parametrize("layout", BUILDERS)
@settings(max_examples=20)
@given(before=st.text(max_size=20), answer=visible, after=st.text(max_size=20), question=visible)
def test_spans_survive_any_unicode(tmp_path_factory, layout, before, answer, after, question):
    folder = tmp_path_factory.mktemp("unicode")
    passage = make_passage(before + answer + after, [(question, answer)])
    file = export(make_dataset(folder / "a", [passage]), folder / "out", format=layout)
    assert list(BUILDERS[layout](test=file, output=folder / "b").dataset.passages("test")) == [passage]


def test_the_command_writes_the_chosen_splits(dataset, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert run(sqg_data, "export", dataset, "--split", "test").stdout == f"Wrote sqg-export.jsonl from {dataset}\n"
    line = json.loads((tmp_path / "sqg-export.jsonl").read_text())
    assert (line["id"], line["split"]) == ("b", "test")
    run(sqg_data, "export", dataset, "--split", "validation", "--format", "squad")
    assert json.loads((tmp_path / "sqg-export.squad.json").read_text()) == {"version": "1.1", "data": []}
    assert "is part of the dataset" in refusal(sqg_data, "export", dataset, "-o", dataset / "manifest.json")


def test_a_failure_leaves_the_old_file(dataset, tmp_path):
    before = export(dataset, tmp_path / "out").read_bytes()
    (dataset / "test.parquet").write_bytes(b"damaged")
    with pytest.raises(SqgError, match="is damaged"):
        export(dataset, tmp_path / "out", format="coqa")
    assert (tmp_path / "out").read_bytes() == before


def test_a_newer_line_is_refused_by_name(whole, save):
    with pytest.raises(SqgError, match="export format version 2 is newer"):
        whole(build_from_coqa, save({"format_version": 2, "passage": {}, "turns": {}}))
