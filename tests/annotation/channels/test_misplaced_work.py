"""Work that comes back a little out of place is mended or named, and never stored as something else."""

import json

import pytest

import annotation
from annotation.channels.label_studio.project_screens import server_tasks
from annotation.project.state.records import Stage
from annotation.project.state.store import Project
from annotation.project.tasks.cards import Cards
from sqg_data import SqgError
from tests.annotation.simulation import exported, fill, sheets_by_person, task_rows
from tests.helpers import make_dataset, make_passage

BAKERY = "Mara Lind opened a bakery on 3 May 2019. She sells 40 loaves a day. Her cousin Theo drives the van."
EMOJI = "😀 Tom sang.\r\nOne.\r\nTwo.\r\nBob ran home. Bob slept."


@pytest.fixture
def project(tmp_path):
    return tmp_path / "project"


def vote_sheet(project, text=BAKERY, answer="Theo", via="csv"):
    dataset = make_dataset(project.with_name("dataset"), [make_passage(text, [("Who is it?", answer)])])
    annotation.create_project(project, dataset, ["a1"], votes=1)
    return sheets_by_person(project, "vote", via=via)["a1"]


def span_sheet(project, text=BAKERY, answer="Theo", via="csv"):
    fill(vote_sheet(project, text, answer, via), lambda _: {"vote": "keep"})
    annotation.pull(project)
    return sheets_by_person(project, "span", via=via)["a1"]


def stored_span(project):
    decision = exported(project, include_unaudited=True)["p.1"]
    assert decision.decided_by.endswith("span:a1")
    return decision.start, decision.end


@pytest.mark.parametrize(("column", "via"), [("note", "csv"), ("answer", "csv"), ("note", "xlsx")])
def test_a_vote_one_column_off_is_named(project, column, via):
    fill(vote_sheet(project, via=via), lambda _: {column: "Keep"})
    with pytest.raises(SqgError, match=rf"row \d+: 'Keep' stands under '{column}'.*Move it under 'vote'"):
        annotation.pull(project)


def test_an_answer_that_spells_a_vote_is_none(project):
    vote_sheet(project, "They kept it in the keep.", "keep")
    assert annotation.pull(project).new == 0


def moved(row):
    return row["text"].replace("Her cousin [Theo]", "[Her cousin Theo]")


@pytest.mark.parametrize(
    ("edit", "column"),
    [
        (lambda row: {"text": moved(row), "span": "ok"}, "text"),
        (lambda row: {"text": moved(row), "rewrite": "Who drives the van?"}, "text"),
        (lambda row: {"text": moved(row)}, "text"),
        (lambda row: {"answer": "Her cousin Theo", "span": "ok"}, "answer"),
        (lambda row: {"answer": "40 loaves", "span": "ok"}, "answer"),
    ],
)
def test_a_span_changed_in_the_wrong_cell_is_named(project, edit, column):
    fill(span_sheet(project), edit)
    with pytest.raises(SqgError, match=rf"row \d+: the cell under '{column}' was changed.*under 'span'"):
        annotation.pull(project)
    assert "span:a1" not in exported(project, include_unaudited=True)["p.1"].decided_by


def test_what_a_spreadsheet_changes_by_itself_is_no_edit(project):
    sheet = span_sheet(project, answer="3 May 2019")
    fill(sheet, lambda row: {"span": "ok", "answer": "03-May-19", "text": row["text"].encode().decode("cp1252")})
    annotation.pull(project)
    assert BAKERY[slice(*stored_span(project))] == "3 May 2019"


@pytest.mark.parametrize(
    "typed", ["Her cousin Theo.", '"Her cousin Theo"', "“her cousin Theo”.", '"day. [Her cousin Theo]".']
)
def test_a_span_typed_with_punctuation_is_stored(project, typed):
    fill(span_sheet(project), lambda _: {"span": typed})
    annotation.pull(project)
    assert BAKERY[slice(*stored_span(project))] == "Her cousin Theo"


@pytest.mark.parametrize(
    ("start", "end", "text", "span"),
    [
        (3, 6, "Tom", (2, 5)),
        (26, 29, "Bob", (25, 28)),
        (37, 40, "Bob", (39, 42)),
        (6, 16, r"sang.\n\nOne", (6, 16)),
        (7, 17, r"sang.\n\nOne", (6, 16)),
        (10, 13, "Bob", None),
        (2, 5, "Ann", None),
    ],
)
def test_offsets_that_disagree_with_their_text_are_mended_or_set_aside(project, start, end, text, span):
    [row] = task_rows(span_sheet(project, EMOJI, "home"))
    with Project.open(project) as opened:
        [screen] = server_tasks(Stage.SPAN, [Cards(opened).by_key(row["task"])])
    region = {"from_name": "span", "origin": "manual", "value": {"start": start, "end": end, "text": text}}
    work = {"completed_by": 2, "updated_at": "2024-03-04T10:00:00Z", "result": [region]}
    file = project.with_name("export.json")
    file.write_text(json.dumps([screen | {"id": 1, "annotations": [work]}]))
    pulled = annotation.pull(project, [file])
    if span:
        assert stored_span(project) == span
    else:
        assert ["offsets disagree" in reason for reason in pulled.set_aside] == [True]
