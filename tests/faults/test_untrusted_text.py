"""Markup in passages, ids and names stays text in whatever is written, and no name steers a file."""

import json
import re
from dataclasses import replace

import annotation
import sqg_data
from tests.annotation.simulation import audit_by_sheet, fill, sheets_by_person, span_by_sheet, voting
from tests.faults import samples
from tests.faults.capped import feed
from tests.helpers import make_dataset, make_passage

SCRIPT = "<script>alert(1)</script>"
NAMES = ["../../out", "..\\..\\out", "..", "C:out", "~", "-", "a" * 80, "．．／out"]


def test_markup_stays_text_from_a_source_to_the_last_report(tmp_path):
    turns = [(SCRIPT, f"{SCRIPT} story {n}.", f"{SCRIPT}?", f"story {n}", SCRIPT) for n in (1, 2)]
    records = [
        {"id": i, "story": story, "questions": [question], "answers": {"input_text": [answer]}, "source": source}
        for i, story, question, answer, source in turns
    ]
    source, dataset, project = tmp_path / "<script>.json", tmp_path / "<script>", tmp_path / "<script>project"
    source.write_text(json.dumps(records))
    sqg_data.build_from_coqa(source, output=dataset)
    sqg_data.write_statistics_page(dataset, tmp_path / "statistics.html")
    annotation.create_project(project, dataset, [f"{SCRIPT}{number}" for number in range(3)])
    for index, sheet in enumerate(sheets_by_person(project, "vote", via="csv").values()):
        fill(sheet, voting() if index else lambda _: {"vote": "delete"})  # a dispute, which the report quotes
    annotation.pull(project)
    span_by_sheet(project, lambda _: {"span": "story", "rewrite": f"{SCRIPT} a b c d e f g h?"})
    audit_by_sheet(project, lambda _: {"verdict": "reject", "feedback": SCRIPT}, auditor=f"{SCRIPT}auditor")
    annotation.write_report(project)
    annotation.export_project(project, tmp_path / "exported")

    written = [file for file in tmp_path.rglob("*") if file.suffix in (".html", ".md")]
    assert len(written) == 4
    for file in written:
        text = file.read_text(encoding="utf-8")
        assert "<script" not in text, file
        assert re.search("(&lt;|&#60;)script", text), file


def test_no_persons_name_steers_a_sheet(tmp_path):
    passages = [replace(make_passage(f"Ann left {n}.", [("Who?", "Ann")]), id=f"../{n}") for n in range(9)]
    dataset, project = make_dataset(tmp_path / "a/b/dataset", passages), tmp_path / "a/b/project"
    names, before = [*NAMES, str(tmp_path.parent)[:60] + "/out"], set(tmp_path.rglob("*"))
    annotation.create_project(project, dataset, names)
    sheets = sheets_by_person(project, "vote", via="csv")
    assert len(set(sheets.values())) == len(names)
    assert {sheet.resolve().parent for sheet in sheets.values()} == {project / "sheets"}
    assert all(file.is_relative_to(project) for file in set(tmp_path.rglob("*")) - before)


def test_an_experiments_run_name_is_no_path(home):
    names = ["../out", "a/../../out", "..", "a\\b", "a\n", SCRIPT]
    contents = {name: samples.as_json({"runs": [{"name": name, "model": "seq2seq"}]}) for name in names}
    outcomes = feed(home, "sqg experiment experiment.yaml", "experiment.yaml", contents)
    assert all("runs[0].name" in outcomes[name].refusal() for name in names)
