"""What the commands tell a manager."""

import json
import shlex

from click.testing import CliRunner

import annotation
from cli import sqg_data
from tests.annotation.simulation import (
    MONDAY,
    audit_by_sheet,
    fill,
    make_shelves,
    name_of,
    read_rows,
    sheets_by_person,
    span_by_sheet,
    vote_by_sheet,
    voting,
)
from tests.helpers import refusal, run


def said(*arguments):
    return run(sqg_data, *arguments).stdout


def test_one_of_a_thing_is_singular(make_project):
    project = make_project(passages=1, turns=1, annotators=["a1"], votes=1)
    assert "Hand out work (1 task)" in said("project", "status", project)
    fill(sheets_by_person(project, "vote", via="csv")["a1"], voting())
    assert "(1 task is out)" in said("project", "status", project)
    assert said("project", "pull", project) == "Stored 1 new answer, and 0 changed ones.\n"
    assert "(1 batch)" in said("project", "status", project)
    assert "1 sampled item waits" in said("audit", project)


def test_an_export_says_how_many_spans_are_not_yet_peoples(project):
    output = project.with_name("annotated")
    export = ("project", "export", project, "-o", output, "--include-unaudited")
    vote_by_sheet(project, a1=["p0.2"], a2=["p0.2"])  # the rules have no span for this one
    span_by_sheet(project, lambda row: not name_of(row).startswith("p0") and {"span": "ok"})
    told = said(*export)
    assert "5 kept turns have no span from a person" in told
    assert "See: sqg-data project status " in told
    assert json.loads(said(*export, "--json"))["without_span"] == 5
    assert "In 4 of the turns that people kept, the span" in (output / "README.md").read_text(encoding="utf-8")
    span_by_sheet(project, lambda row: {"span": "holds"})
    assert "no span" not in said(*export)
    assert "still the rules'" not in (output / "README.md").read_text(encoding="utf-8")


def test_status_names_the_votes_that_spans_wait_for(project):
    for name, sheet in sheets_by_person(project, "vote", via="csv").items():
        fill(sheet, lambda row, name=name: (name, name_of(row)) != ("a3", "p0.5") and voting()(row))
    assert "outstanding" not in said("project", "status", project)
    annotation.pull(project)
    assert "4 spans wait for outstanding votes on the same passage, from a3 (1)." in said("project", "status", project)
    vote_by_sheet(project)
    assert "outstanding" not in said("project", "status", project)


def test_status_tells_late_work_from_batches_that_are_not_sampled(project):
    sheet = sheets_by_person(project, "vote", via="csv")["a1"]
    fill(sheet, lambda row: name_of(row).startswith("p0") and voting()(row))
    annotation.pull(project, day=MONDAY)
    audit_by_sheet(project)
    vote_by_sheet(project)
    told = said("project", "status", project)
    assert "1 valid, 3 not sampled" in told
    assert "(2 batches, and 1 late batch)" in told


def test_the_report_does_not_refer_its_reader_to_the_report(project):
    vote_by_sheet(project)
    span_by_sheet(project, lambda row: {"rewrite": "Why?"})
    assert "The report lists them" in said("project", "status", project)
    assert "16. They are listed below." in annotation.write_report(project).read_text(encoding="utf-8")


def test_a_pull_that_fails_in_part_keeps_its_flags_and_counts_files_and_rows_apart(make_project):
    project = make_project(passages=1, annotators=["a1"], votes=1)
    vote_by_sheet(project)
    sheet = sheets_by_person(project, "span")["a1"]
    fill(sheet, lambda row: {"rewrite": "Why?"} if name_of(row) == "p0.1" else {"span": "nowhere"})
    sheet.with_name("torn.xlsx").write_bytes(b"PK\x03\x04")
    result = CliRunner().invoke(sqg_data, ["project", "pull", str(project)])
    assert (result.exit_code, result.stdout) == (1, "Over-edited by a1: What is p0.1? → Why?\n")
    assert result.stderr.endswith("(1 file and 3 rows could not be read. Stored 1 new answer.)\n")
    assert refusal(sqg_data, "project", "pull", project).endswith("The rest held no new answers.)")


def test_a_rejected_day_is_explained_until_it_is_sent_again(project, monkeypatch):
    vote_by_sheet(project, a3=["p0.1", "p1.1"])
    audit_by_sheet(project)
    monkeypatch.chdir(project.parent)
    assert said("audit", "project").splitlines()[-2:] == [
        "a3's work of 2024-03-04 is rejected: 20 votes no longer count.",
        "To send that work out again: sqg-data project push project",
    ]
    assert [batch["annotator"] for batch in json.loads(said("audit", "project", "--json"))["returned"]] == ["a3"]
    annotation.push(project)
    assert "project push" not in said("audit", "project")


def test_the_audit_of_a_bare_dataset_promises_no_annotator_and_ends_with_the_export(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    dataset = make_shelves(tmp_path / "my data", passages=2).name
    [handout] = annotation.audit(dataset, via="csv").handouts
    how_to = " ".join(row["text"] for row in read_rows(handout.place) if row["task"] == "how to")
    assert ("a rejected decision stays" in how_to, "annotator" in how_to) == (True, False)
    fill(handout.place, lambda row: {"verdict": "fix", "span": "holds", "feedback": "Too far right."})
    told = said("audit", dataset)
    assert "project push" not in told
    _, *command = shlex.split(told.rpartition("with your fixes: ")[2])
    assert "People decided 1 turn." in said(*command)
    assert "Too far right." in annotation.write_report(command[-1]).read_text(encoding="utf-8")
