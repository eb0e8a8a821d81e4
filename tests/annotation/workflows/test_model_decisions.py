"""A model's decisions are automatic, like the rules', and are credited apart."""

from dataclasses import replace

import pytest

import annotation
import sqg_data
from sqg_data.dataset.card import added_sections
from sqg_data.dataset.writer import write_dataset
from tests.annotation.simulation import audit_by_sheet, exported, make_shelves, name_of, task_rows, vote_by_sheet


@pytest.fixture
def dataset(tmp_path):
    """One passage: a model decided turn 1, and is unsure of it; a person decided turn 5."""
    shelves = sqg_data.Dataset(make_shelves(tmp_path / "shelves", 1))
    first, *middle, last = shelves.decisions()
    first, last = replace(first, decided_by="model:m", confidence=0.1), replace(last, decided_by="fix:manager")
    with write_dataset(tmp_path / "dataset", shelves.manifest) as writer:
        writer.add(next(shelves.passages("train")), "train", [first, *middle, last])
    return tmp_path / "dataset"


def test_the_card_and_the_statistics_count_three_kinds(dataset):
    statistics = sqg_data.measure(dataset)
    assert statistics.figures()["total"]["deciders"] == {"rules": 3, "models": 1, "people": 1}
    assert ["Decided by models", "1", "0", "0", "1"] in statistics.table()
    assert "People decided 1 source turn, a model 1, and automatic rules 3." in (dataset / "README.md").read_text()
    assert added_sections(dataset) == {}


def test_an_audit_of_the_dataset_samples_both_automatic_kinds(dataset):
    [handout] = annotation.audit(dataset, 1.0, via="csv").handouts
    assert sorted(map(name_of, task_rows(handout.place))) == ["p0.1", "p0.2", "p0.3", "p0.4"]


def test_people_review_what_a_model_is_unsure_of_and_its_span_keeps_its_credit(dataset, tmp_path):
    project = tmp_path / "project"
    annotation.create_project(project, dataset, ["a1"], votes=1, review_share=0.2)
    assert exported(project)["p0.1"].decided_by == "model:m"
    assert list(map(name_of, task_rows(vote_by_sheet(project)["a1"]))) == ["p0.1"]
    audit_by_sheet(project)
    assert exported(project)["p0.1"].decided_by == "vote:a1 span:model:m"
    card = (tmp_path / "exported/README.md").read_text()
    assert "In 1 of the turns that people kept, the span and the question are still a model's." in card
    assert list(added_sections(tmp_path / "exported")) == ["Agreement", "Audit"]
