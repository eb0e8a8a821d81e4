import json

import pandas as pd
import pytest

from sqg_data import Dataset, SqgError, build_from_coqa, measure, validate
from sqg_data.records import SPLITS


def record(story, passage_id=None, question="Who?"):
    answer = {"turn_id": 1, "input_text": story.split()[0], "span_start": 0, "span_end": len(story)}
    named = {"id": passage_id} if passage_id else {}
    return {**named, "story": story, "questions": [{"turn_id": 1, "input_text": question}], "answers": [answer]}


def coqa_file(path, records):
    path.parent.mkdir(exist_ok=True)
    path.write_text(json.dumps({"data": records}))
    return path


def numbered(count):
    return [record(f"Ann saw {number} birds.", f"p{number}") for number in range(count)]


def splits_by_id(dataset):
    return {passage.id: split for split in SPLITS for passage in dataset.passages(split)}


def file_bytes(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


@pytest.fixture
def build(tmp_path):
    def build(records, test=(), **options):
        files = coqa_file(tmp_path / "train.json", records) if records else ()
        test_files = coqa_file(tmp_path / "test.json", test) if test else ()
        return build_from_coqa(files, test=test_files, output=tmp_path / "dataset", **options)

    return build


def test_bytes_depend_on_neither_place_nor_workers(tmp_path):
    for workers in (1, 2):
        file = coqa_file(tmp_path / f"in{workers}" / "train.json", numbered(700))
        build_from_coqa(file, output=tmp_path / f"out{workers}", workers=workers)
    assert file_bytes(tmp_path / "out1") == file_bytes(tmp_path / "out2")


def test_adding_and_reordering_passages_moves_none(build):
    before = splits_by_id(build(numbered(60)).dataset)
    after = splits_by_id(build(numbered(120)[::-1]).dataset)
    assert set(before.values()) == set(SPLITS)
    assert before.items() < after.items()


def test_a_passage_of_the_test_file_is_left_out_of_train(build, capsys):
    report = build(numbered(60), test=[record("ANN  saw 7\nbirds. ", "held")])
    splits = splits_by_id(report.dataset)
    assert report.also_in_test == ("p7",)
    assert "p7" not in splits
    assert [passage_id for passage_id, split in splits.items() if split == "test"] == ["held"]
    assert "same text: p7" in capsys.readouterr().err
    assert "same text: p7" in (report.dataset.path / "README.md").read_text()


def test_conversations_about_one_text_share_a_split_but_not_an_id(build):
    report = build([record("Ann ran.", question=f"Who {number}?") for number in range(30)], validation_share=0.45)
    splits = splits_by_id(report.dataset)
    assert (len(splits), len(set(splits.values()))) == (30, 1)
    assert not any("Renamed" in warning for warning in report.warnings)


def test_a_clash_of_given_ids_is_renamed_and_reported(build):
    report = build([record("Ann ran.", "a-2"), record("Bob ran.", "a")], test=[record("Cy ran.", "a")])
    assert set(splits_by_id(report.dataset)) == {"a", "a-2", "a-3"}
    assert next(report.dataset.passages("test")).id == "a"
    assert "Renamed, because another passage had the id: a-3." in report.warnings


def test_a_file_given_twice_counts_once(tmp_path):
    file = coqa_file(tmp_path / "train.json", numbered(60))
    report = build_from_coqa([file, file], output=tmp_path / "dataset")
    assert report.statistics.total.passages == 60
    assert "more than once" in report.warnings[0]


def test_an_empty_train_split_is_reported(build):
    assert "The train split is empty" in " ".join(build(numbered(1), test=numbered(1)).warnings)


def test_unknown_with_no_offsets_is_deleted(build):
    unanswered = record("Ann ran.")
    unanswered["answers"][0].update(input_text="unknown", span_start=-1, span_end=-1)
    dataset = build([], test=[unanswered]).dataset
    assert [(each.reason, each.evidence_start) for each in dataset.decisions()] == [("unanswerable", None)]
    assert [passage.turns for passage in dataset.passages("test")] == [()]


def test_bad_input_leaves_the_old_dataset(build, tmp_path):
    before = file_bytes(build(numbered(5)).dataset.path)
    with pytest.raises(SqgError, match=r"train\.json"):
        build([*numbered(5), {"story": 3}], workers=2)
    assert file_bytes(tmp_path / "dataset") == before


def test_a_folder_of_other_files_is_left_alone(tmp_path):
    (tmp_path / "manifest.json").write_text('{"name": "a web app"}')
    with pytest.raises(SqgError, match="is not a dataset"):
        build_from_coqa(demo=True, output=tmp_path)
    assert list(file_bytes(tmp_path)) == ["manifest.json"]


def test_no_file_means_the_official_ones(tmp_path, monkeypatch):
    official = coqa_file(tmp_path / "a.json", numbered(60)), coqa_file(tmp_path / "b.json", [record("Cy ran.")])
    monkeypatch.setattr("sqg_data.sources.coqa.builder.official_coqa", lambda: official)
    dataset = build_from_coqa(output=tmp_path / "dataset").dataset
    assert (dataset.count("train") + dataset.count("validation"), dataset.count("test")) == (60, 1)


def test_the_demo_fills_every_split_and_meets_every_reason(tmp_path):
    report = build_from_coqa(demo=True, output=tmp_path / "demo")
    figures = measure(report.dataset).figures()
    assert figures == report.statistics.figures()
    assert all(figures[split]["kept"] for split in SPLITS)
    assert all(figures["total"]["deleted"].values())
    assert validate(report.dataset) == []
    assert "model-written" in (tmp_path / "demo" / "README.md").read_text()


@pytest.mark.parametrize("train", [numbered(60), []], ids=["full", "test only"])
def test_pandas_and_datasets_open_it(build, tmp_path, monkeypatch, train):
    import datasets

    monkeypatch.setattr(datasets.config, "HF_HUB_OFFLINE", True)
    dataset = build(train, test=[record("Cy ran.")]).dataset
    counts = {split: dataset.count(split) for split in SPLITS}
    assert {split: len(pd.read_parquet(dataset.path / f"{split}.parquet")) for split in SPLITS} == counts
    loaded = datasets.load_dataset(str(dataset.path), cache_dir=tmp_path / "cache")
    assert loaded.num_rows == {split: count for split, count in counts.items() if count}
    assert loaded["test"][0]["turns"][0]["answer"] == "Cy"
    decisions = datasets.load_dataset(str(dataset.path), "decisions", split="train", cache_dir=tmp_path / "cache")
    assert len(decisions) == len(train) + 1


def test_the_reference_corpus(shared, tmp_path):
    coqa = shared / "data" / "coqa"
    files = [coqa / name for name in ("train.json", "train-fragments.json", "train-no-evidence.csv")]
    report = build_from_coqa(files, test=coqa / "test.json", output=tmp_path / "reference")
    figures = report.statistics.figures()
    assert figures["total"]["source_turns"] == 5851 + 3532 + 1002 + 1626
    assert 0.7 <= figures["test"]["kept_share"] <= 0.8
    for split in SPLITS:
        for row in pd.read_parquet(tmp_path / "reference" / f"{split}.parquet").itertuples():
            assert all(turn["answer"] == row.passage[turn["start"] : turn["end"]] for turn in row.turns)
    build_from_coqa(test=coqa / "test-hub-layout.parquet", output=tmp_path / "hub")
    official, hub = (
        [each.turns for each in Dataset(tmp_path / name).passages("test")] for name in ("reference", "hub")
    )
    assert hub == official
