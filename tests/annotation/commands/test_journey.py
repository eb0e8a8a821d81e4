"""A project from start to end with sheets alone, by the commands and their defaults."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from cli import sqg_data
from sqg_data import Dataset, validate
from tests.annotation.simulation import fill, task_rows
from tests.helpers import refusal, run


def figures(*arguments):
    return json.loads(run(sqg_data, *arguments, "--json").stdout)


def places(result, stage):
    return {each["person"]: each["place"] for each in result["handouts"] if each["stage"] == stage}


def vote(row):
    return {"vote": "Delete" if row["answer"].lower() in ("yes", "no", "unknown") else " K "}


def mark_span(row):
    if "[his nose]" in row["text"] or "[with his nose]" in row["text"]:
        return {"span": "HIS  nose", "rewrite": "What did Biscuit open the gate with?"}
    return {"span": "no span" if row["text"] == "No span is suggested." else "ok"}


@pytest.mark.parametrize("via", ["xlsx", "csv"])
def test_all_five_steps(tmp_path, monkeypatch, via):
    monkeypatch.chdir(tmp_path)
    run(sqg_data, "build-from-coqa", "--demo")
    created = run(sqg_data, "project", "create", "--annotators", "a1, a2,a3", "--decide", "unanimous")
    assert "sqg-data project push" in created.stdout
    shutil.rmtree("sqg-dataset")

    sheets = places(figures("project", "push", "--via", via), "vote")
    for sheet in sheets.values():
        fill(sheet, vote)
    fill(sheets["a3"], lambda row: row["question"] == "Who kept goats?" and {"vote": "d"})
    assert figures("project", "pull", sheets["a1"])["new"] == 222
    assert figures("project", "pull")["new"] == 2 * 222
    assert [each["item"] for each in figures("agreement")["disputed"]] == ["demo-01:1"]
    assert "demo-01:1 “Who kept goats?”: 2 × keep, 1 × delete" in run(sqg_data, "agreement").stdout

    fill(places(figures("project", "adjudicate"), "adjudication")["manager"], vote)
    assert "1 given, 0 to give" in run(sqg_data, "project", "adjudicate").stdout

    for sheet in places(figures("project", "push"), "span").values():
        assert Path(sheet).suffix == f".{via}"
        fill(sheet, mark_span)
    run(sqg_data, "project", "pull")
    assert "People decided 1 turn." in run(sqg_data, "project", "export").stdout

    drawn = run(sqg_data, "audit", "--sample", "0.1")
    assert "Small samples mislead" in drawn.stderr
    fill(places(figures("audit"), "audit")["manager"], lambda row: {"verdict": "Accept"})
    assert {batch["standing"] for batch in figures("audit")["batches"]} == {"valid"}
    assert "Nothing is left to do" in run(sqg_data, "project", "status").stdout

    Path("sqg-project").rename("moved")
    assert figures("project", "export", "moved")["by_people"] == 222
    assert validate("sqg-annotated") == []
    dataset = Dataset("sqg-annotated")
    goats = next(
        each for split in ("train", "validation", "test") for each in dataset.passages(split) if each.id == "demo-01"
    )
    assert (goats.turns[3].question, goats.turns[3].answer) == ("What did Biscuit open the gate with?", "his nose")
    credits = [each.decided_by.partition(" ")[0] for each in dataset.decisions() if each.passage_id == "demo-01"]
    assert credits == ["ruling:manager", *["vote:a1+a2+a3"] * 8]
    card = Path("sqg-annotated/README.md").read_text(encoding="utf-8")
    assert "Fleiss' kappa | 0.9" in card
    assert "| valid |" in card
    assert "0.83" not in card


def test_a_bare_dataset_is_audited_beside_itself(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run(sqg_data, "build-from-coqa", "--demo")
    files = sorted(Path("sqg-dataset").iterdir())
    first = figures("audit", "--sample", "0.1")
    sheet = places(first, "audit")["manager"]
    assert places(figures("audit", "--sample", "0.1"), "audit") == {"manager": sheet}
    assert len(task_rows(sheet)) == 23
    fixed = next(row for row in task_rows(sheet) if row["work"].startswith("Span"))
    fill(sheet, lambda row: {"verdict": "fix", "span": "no span"} if row == fixed else {"verdict": "a"})

    [batch] = figures("audit", "--sample", "0.1")["batches"]
    assert (batch["annotator"], batch["right"], batch["judged"], batch["standing"]) == ("rules", 22, 23, "valid")
    assert sorted(Path("sqg-dataset").iterdir()) == files
    run(sqg_data, "project", "export", first["project"])
    [ours] = [each for each in Dataset("sqg-annotated").decisions() if each.decided_by != "rules"]
    assert (ours.original_question, ours.keep, ours.decided_by) == (fixed["question"], False, "fix:manager")

    run(sqg_data, "build-from-coqa", "--demo", "--seed", "1")
    assert figures("audit")["project"] != first["project"]


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["project", "status", "nowhere"], "nowhere does not exist"),
        (["show", "project"], "sqg-data project export project"),
        (["audit", "."], "neither a project nor a dataset"),
        (["audit", "project", "--via", "terminal"], "no terminal"),
        (["agreement", "votes.csv"], "votes.csv: no such file"),
        (["project", "create", "project", "--dataset", "dataset", "--annotators", "a1"], "is left alone"),
        (["project", "create", "--dataset", "dataset", "--annotators", "a1,A1"], "named twice"),
        (["project", "create", "--dataset", "dataset", "--annotators", "a1,,a2"], "cannot be a person's name"),
        (["project", "create", "--dataset", "dataset", "--annotators", "Rules"], "cannot be a person's name"),
        (["project", "create", "--dataset", "dataset", "--annotators", "a", "--timezone", "Tokyo"], "'Asia/Tokyo'"),
        (["project", "create", "--dataset", "dataset", "--annotators", "a", "--review-share", "0"], "no turn would"),
        (["project", "leave", "project", "--annotators", "a11"], "Did you mean 'a1'?"),
        (["project", "push", "project", "--via", "label-studio"], "has no server yet"),
        (["project", "pull", "project", "lost.xlsx"], "lost.xlsx: no such file"),
        (["project", "pull", "project", "dataset"], "dataset holds no sheets"),
        (["project", "pull", "project", "--day", "2924-03-04"], "Check --day"),
        (["project", "export", "project", "-o", "project"], "holds the project"),
    ],
)
def test_bad_input_is_one_line(project, monkeypatch, arguments, said):
    monkeypatch.chdir(project.parent)
    assert said in refusal(sqg_data, *arguments)
    assert sorted(path.name for path in Path().iterdir()) == ["dataset", "project"]


def test_help_imports_nothing_heavy():
    script = (
        "import sys, cli; cli.sqg_data(['project', 'push', '--help'], standalone_mode=False);"
        "cli.sqg_data(['--help'], standalone_mode=False);"
        "assert not {'numpy', 'pydantic', 'label_studio_sdk'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True, capture_output=True)
