from pathlib import Path

import pytest

import annotation
from annotation.project.state.records import Stage
from annotation.project.state.store import Project
from annotation.project.tasks.instructions import instructions_for
from cli import sqg_data
from tests.annotation.gold.crates import SECRET, crate_rows
from tests.annotation.simulation import fill, read_rows, sheets_by_person, task_rows, voting, write_rows
from tests.helpers import refusal

OURS = "one unbroken stretch"
RULES = """# Our project

Work in the
morning.

## Votes

- Keep what a child could answer.
- =Delete <b>riddles</b>.

### Hard cases

Ask.

## Spans

Mark whole names.
"""


@pytest.fixture
def rules(tmp_path):
    (tmp_path / "rules.md").write_text(RULES)
    return tmp_path / "rules.md"


def test_each_stage_gets_its_own_rules_and_examples_in_place_of_ours(project, rules):
    write_rows(examples := rules.with_name("examples.csv"), list(crate_rows(1, 2)))
    annotation.set_guidelines(project, rules)
    shown = annotation.set_guidelines(project, examples=examples).shown
    assert shown["span"][:4] == ["Our project:", "Work in the morning.", "Spans:", "Mark whole names."]
    assert shown["vote"][3:7] == ["Keep what a child could answer.", "=Delete <b>riddles</b>.", "Hard cases:", "Ask."]
    assert shown["vote"][-1] == f"Example: delete “What is c0.2?” (yes). {SECRET}"
    sheet = str(read_rows(annotation.push(project, via="csv")[0].place))
    assert all(line in sheet for line in shown["vote"])
    assert OURS not in sheet
    with Project.open(project) as opened:
        audit = instructions_for(opened, Stage.AUDIT)
    assert [audit.count(line) for line in ("Work in the morning.", "Ask.", "Mark whole names.")] == [1, 1, 1]
    assert OURS in annotation.set_guidelines(project, reset=True).shown["vote"][0]


def test_a_stage_without_rules_of_its_own_keeps_ours(project, rules):
    rules.write_text("# Our project\n## Spans\nMark whole names.")
    assert OURS in annotation.set_guidelines(project, rules).shown["vote"][0]


def test_an_answer_has_the_version_of_the_sheet_that_it_was_given_on(project, rules):
    old = sheets_by_person(project, "vote", via="csv")
    assert [annotation.set_guidelines(project, rules).version for _ in range(2)] == [1, 1]
    handouts = annotation.push(project)
    assert [each.replaces for each in handouts] == [(sheet.name,) for sheet in old.values()]
    new = {each.person: Path(each.place) for each in handouts}
    annotation.set_guidelines(project, reset=True)
    for sheet in (old["a1"], new["a2"], new["a3"]):
        fill(sheet, voting())
    write_rows(new["a3"], read_rows(new["a3"])[::-1])
    new["a3"].rename(new["a3"].with_name("renamed.csv"))
    annotation.pull(project)
    assert annotation.set_guidelines(project).answers == {0: 20, 1: 40}


def test_a_sheet_that_lost_its_guidelines_still_has_their_version(project, rules):
    annotation.set_guidelines(project, rules)
    sheet = sheets_by_person(project, "vote", via="csv")["a1"]
    fill(sheet, voting())
    write_rows(sheet, task_rows(sheet))
    annotation.pull(project)
    assert annotation.set_guidelines(project).answers == {1: 20}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"# Title\n", "no guidelines"),
        (b"%PDF-1.7", "not plain text"),
        (b"caf\xe9 ", "not UTF-8"),
        (b"a " * 30_000, "longer"),
    ],
    ids=["empty", "pdf", "latin-1", "long"],
)
def test_a_bad_file_is_refused(project, rules, content, message):
    rules.write_bytes(content)
    assert message in refusal(sqg_data, "project", "guidelines", project, "--rules", rules)
    assert annotation.set_guidelines(project).version == 0
