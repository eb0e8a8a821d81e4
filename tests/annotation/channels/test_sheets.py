import os
import shutil
from contextlib import nullcontext
from dataclasses import replace

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from openpyxl import load_workbook

import annotation
from annotation.core.excerpts import excerpt, locate
from annotation.core.notices import OLDER
from annotation.core.records import Unreadable
from annotation.project.tasks.over_editing import is_over_edited
from cli import sqg_data
from sqg_data import Span, SqgError
from sqg_data.dataset.manifest import Manifest
from sqg_data.dataset.writer import keeping, write_dataset
from sqg_data.text import tokenize
from tests.annotation.simulation import (
    exported,
    fill,
    name_of,
    progress_of,
    read_rows,
    sheets_by_person,
    span_by_sheet,
    task_rows,
    vote_by_sheet,
    voting,
    write_rows,
)
from tests.helpers import make_dataset, make_passage, run


@pytest.fixture
def solo(make_project):
    return make_project(passages=2, annotators=["a1"], votes=1)


@pytest.fixture
def sheet(solo):
    return sheets_by_person(solo, "vote", via="csv")["a1"]


def test_a_sheet_may_come_back_sorted_half_filled_and_freely_spelled(solo, sheet):
    typed = {"p0.1": "Keep", "p0.2": "D", "p0.3": " keep ", "p1.1": "DELETE", "p1.3": "K"}
    fill(sheet, lambda row: {"vote": typed.get(name_of(row), " ")})
    write_rows(sheet, sorted(read_rows(sheet), key=lambda row: row["answer"], reverse=True))
    assert annotation.pull(solo).new == 5
    decisions = exported(solo, include_unaudited=True)
    assert {name: each.keep for name, each in decisions.items() if each.decided_by != "rules"} == {
        name: "k" in vote.lower() for name, vote in typed.items()
    }


@pytest.mark.parametrize(
    ("cells", "said"),
    [
        ({"vote": "yes"}, "'yes' is not understood. Write keep or delete"),
        ({"task": "T3-0000X"}, "is not a task of this project"),
        ({"task": ""}, "is not a task of this project"),
    ],
)
def test_an_unreadable_cell_is_named_by_row_and_costs_no_other(solo, sheet, cells, said):
    fill(sheet, lambda row: voting()(row) | (cells if name_of(row) == "p0.3" else {}))
    number = next(number for number, row in enumerate(read_rows(sheet), 2) if "p0.3" in row["question"])
    for stored in ("Stored 9 new answers", "The rest held no new answers"):
        with pytest.raises(SqgError, match=f"{sheet.name}, row {number}: .*{said}.*1 row could not be read. {stored}"):
            annotation.pull(solo)
    assert progress_of(solo, "a1").votes_done == 9


def test_a_sheet_says_that_notes_are_not_read_back(sheet):
    [line] = [row["text"] for row in read_rows(sheet) if "'note'" in row["text"]]
    assert "not read back" in line


def test_titles_that_were_sorted_among_the_rows_are_pointed_out(solo, sheet, capsys):
    fill(sheet, voting())
    titles, *lines = sheet.read_text(encoding="utf-8").splitlines()
    sheet.write_text("\n".join([*lines[:-1], titles, lines[-1]]), encoding="utf-8")
    assert annotation.pull(solo).new == 1
    assert "move the titles to row 1" in capsys.readouterr().err


def test_faults_of_a_whole_sheet(solo, sheet, tmp_path):
    fill(sheet, voting())
    rows = task_rows(sheet)
    write_rows(
        tmp_path / "renamed.csv", [{key.replace("vote", "mine"): cell for key, cell in row.items()} for row in rows]
    )
    with pytest.raises(SqgError, match="no column is titled 'vote'"):
        annotation.pull(solo, [tmp_path / "renamed.csv"])
    write_rows(tmp_path / "twice.csv", [rows[0], rows[0] | {"vote": "delete"}])
    with pytest.raises(SqgError, match="row 3: row 2 answers the same task otherwise"):
        annotation.pull(solo, [tmp_path / "twice.csv"])
    annotation.create_project(tmp_path / "other", tmp_path / "dataset", ["a1"], votes=1)
    annotation.push(tmp_path / "other", via="csv")
    with pytest.raises(SqgError, match=r"not a task of this project.*10 rows could not"):
        annotation.pull(tmp_path / "other", [sheet])


def test_the_latest_vote_counts_once_and_an_old_copy_undoes_nothing(solo, sheet, tmp_path):
    fill(sheet, voting(["p0.1"]))
    old = shutil.copy2(sheet, tmp_path / "old.csv")
    assert (annotation.pull(solo).new, annotation.pull(solo).new) == (10, 0)
    fill(sheet, voting())
    assert annotation.pull(solo).changed == 1
    assert annotation.pull(solo, [shutil.copy(old, tmp_path / "mailed-again.csv")]).changed == 0
    write_rows(old, read_rows(old)[::-1])
    os.utime(old, (0, 1e9))
    assert annotation.pull(solo, [old]).set_aside == {}
    fill(old, voting(["p0.1", "p0.3"]))  # a change from a slow clock does not vanish in silence
    os.utime(old, (0, 1e9))
    assert annotation.pull(solo, [old]).set_aside == {OLDER: 1}
    assert annotation.measure_agreement(solo).votes == 10
    assert exported(solo, include_unaudited=True)["p0.1"].keep
    assert [batch.size for batch in annotation.audit(solo).batches] == [10]


@pytest.mark.parametrize("slip", [None, "kep"])
def test_a_sheet_that_is_changed_back_is_read_again(solo, sheet, slip):
    fill(sheet, voting())
    annotation.pull(solo)
    fill(sheet, lambda row: {"vote": slip} if slip and name_of(row) == "p1.1" else voting(["p0.1"])(row))
    with pytest.raises(SqgError, match="Stored 1 new answer") if slip else nullcontext():
        annotation.pull(solo)
    fill(sheet, voting())
    assert (annotation.pull(solo).changed, annotation.pull(solo).changed) == (1, 0)


def test_sheets_saved_in_other_formats_are_read_or_named(solo, sheet, capsys):
    (sheet.parent / "a1.ods").write_bytes(b"PK")
    vote_by_sheet(solo)
    assert "a1.ods is not read. Save it as XLSX" in capsys.readouterr().err
    [handout] = annotation.audit(solo).handouts
    verdicts = [row | {"verdict": "accept"} for row in task_rows(handout.place)]
    write_rows(handout.place.replace(".xlsx", " (1).csv"), verdicts)
    assert [batch.standing for batch in annotation.audit(solo).batches] == ["valid"]


def test_a_folder_of_sheets_is_pulled_into_the_default_project(solo, sheet, monkeypatch):
    monkeypatch.chdir(solo.parent)
    fill(sheet, voting())
    sheet.parent.rename("returned")
    solo.rename("sqg-project")
    assert "Stored 10 new" in run(sqg_data, "project", "pull", "returned").stdout


def test_push_never_touches_a_sheet_and_replaces_a_lost_one(solo, sheet):
    fill(sheet, voting())
    unpulled = sheet.read_bytes()
    assert sheets_by_person(solo, "vote") == {"a1": sheet}
    workbook = sheets_by_person(solo, "vote", via="xlsx")["a1"]
    assert sheet.read_bytes() == unpulled
    workbook.unlink()
    assert len(task_rows(sheets_by_person(solo, "vote")["a1"])) == 10
    (sheet.parent / f"~${workbook.name}").write_text("a spreadsheet's lock")
    assert annotation.pull(solo).new == 10


@pytest.mark.parametrize("via", ["xlsx", "csv"])
def test_text_stays_text_and_names_stay_in_their_folder(tmp_path, via):
    passage = make_passage(
        "=1+1 is two.\x07 \ufffe" + "Lengthiness " * 3000, [('=HYPERLINK("x")', "=1+1"), ("@once?", "two")]
    )
    project, names = tmp_path / "project", ["../../escaped", "<script>alert(1)</script>", "=a3"]
    annotation.create_project(project, make_dataset(tmp_path / "dataset", train=[passage]), names)
    sheets = sheets_by_person(project, "vote", via=via)
    assert {sheet.parent for sheet in sheets.values()} == {project / "sheets"}
    for sheet in sheets.values():
        if via == "xlsx":
            assert {cell.data_type for row in load_workbook(sheet).active for cell in row if cell.value} == {"s"}
        else:
            assert not any(cell.startswith(("=", "@")) for row in read_rows(sheet) for cell in row.values())
        assert sum(row["text"].count("Lengthiness") for row in read_rows(sheet) if row["task"] == "passage") == 3000
        fill(sheet, voting())
    annotation.pull(project)
    span_by_sheet(project, lambda row: {"span": "'=1+1 is", "rewrite": "<script>a b c d e f g h i</script>"})
    assert exported(project, include_unaudited=True)["p.2"].end == len("=1+1 is")
    annotation.audit(project)
    page = annotation.write_report(project).read_text(encoding="utf-8")
    assert "<script" not in page + (tmp_path / "exported/README.md").read_text(encoding="utf-8")
    assert "&lt;script&gt;alert(1)" in page
    assert "&lt;script&gt;a b c" in page


@pytest.mark.parametrize(("vote", "question"), [("delete", "What did Ann do?"), ("keep", "What did she do?")])
def test_a_rewrite_by_the_rules_is_suggested_while_the_turn_that_it_makes_up_for_is_deleted(tmp_path, vote, question):
    passage = make_passage("Ann ran.", [("Who ran?", "Ann"), ("What did Ann do?", "ran"), ("Who?", "Ann")])
    first, second, third = (keeping(passage, turn) for turn in passage.turns)
    first = replace(first, keep=False, reason="not_a_span", start=None, end=None, confidence=0.1)
    second = replace(second, original_question="What did she do?", needs_rewrite=True)
    project = tmp_path / "project"
    with write_dataset(tmp_path / "dataset", Manifest()) as writer:
        writer.add(passage, "train", [first, second, third])
    workload = annotation.create_project(project, tmp_path / "dataset", ["a1"], votes=1, review_share=0.1)
    assert (workload.in_review, workload.saved_share) == (2, pytest.approx(1 / 3))
    fill(sheets_by_person(project, "vote", via="csv")["a1"], lambda row: {"vote": vote if row["turn"] == "1" else "k"})
    annotation.pull(project)
    span_by_sheet(project, lambda row: row["turn"] == "2" and {"span": "ok"})
    decision = exported(project, include_unaudited=True)["p.2"]
    assert (decision.question, decision.decided_by) == (question, "vote:a1 span:a1")
    assert decision.needs_rewrite == (vote == "delete")


@pytest.mark.parametrize(
    ("cells", "said"),
    [
        ({"span": "none"}, "'none' is unclear"),
        ({"span": "."}, r"'\.' is unclear"),
        ({"span": "thing"}, "not in the passage"),
        ({"rewrite": "no span"}, "'no span' is no question"),
        ({"span": "ok", "rewrite": "?"}, "is no question"),
        ({"rewrite": "Why?"}, None),
    ],
)
def test_span_cells(solo, cells, said):
    vote_by_sheet(solo)
    if said:
        with pytest.raises(SqgError, match=said):
            span_by_sheet(solo, lambda row: cells)
    else:
        assert len(span_by_sheet(solo, lambda row: cells).over_edited) == 8


@pytest.mark.parametrize("span", ["ok", ""])
def test_a_question_that_was_typed_over_is_named(solo, span):
    vote_by_sheet(solo)
    sheet = sheets_by_person(solo, "span")["a1"]
    fill(sheet, lambda row: {"question": "What is it?", "span": span} if name_of(row) == "p0.3" else {"span": "ok"})
    with pytest.raises(SqgError, match=r"row \d+: .*Put the new question under 'rewrite'"):
        annotation.pull(solo)
    fill(sheet, lambda row: row["question"] == "What is it?" and {"rewrite": row["question"]})
    assert annotation.pull(solo).new == 1
    assert exported(solo, include_unaudited=True)["p0.3"].question == "What is it?"


@pytest.mark.parametrize("via", ["xlsx", "csv"])
def test_what_a_spreadsheet_does_to_a_question_is_no_rewrite(tmp_path, via):
    returned = {
        'who  said\n"it\'s"...? ': "Who said “it’s”…?",
        "=Who?": "=Who?",
        "Who is Zoe\u0308?": "Who is Zoë?",
        "Who is Łucja?": "Who is ?ucja?",
        "007": "7",
        "Who else?": "",
        "Who\x07 \ufffe rang?": None,
        "-Who?": None,
    }
    passage = make_passage("Ann ran.", [(question, "Ann") for question in returned])
    project, cells = tmp_path / "project", iter(returned.values())
    annotation.create_project(project, make_dataset(tmp_path / "dataset", train=[passage]), ["a1"], votes=1)
    vote_by_sheet(project)
    sheet = sheets_by_person(project, "span", via=via)["a1"]
    fill(sheet, lambda row: {"span": "ok", "question": row["question"] if (cell := next(cells)) is None else cell})
    assert annotation.pull(project).new == len(returned)


def test_a_mark_for_no_rewrite_does_not_become_the_question(solo):
    vote_by_sheet(solo)
    marks = iter(["OK", "-", "n/a", "None", "no", "Same.", "no change", "—"])
    assert span_by_sheet(solo, lambda row: {"span": "ok", "rewrite": next(marks)}).new == 8
    assert all(each.question == each.original_question for each in exported(solo, include_unaudited=True).values())


@pytest.mark.parametrize(
    ("cells", "said"),
    [
        ({"verdict": "fix"}, "nothing is changed"),
        ({"verdict": "accept", "span": "Shelf"}, "the work is changed"),
        ({"feedback": "Hm."}, "Write accept, fix or reject"),
    ],
)
def test_a_verdict_must_fit_its_row(solo, cells, said):
    vote_by_sheet(solo)
    span_by_sheet(solo)
    [handout] = annotation.audit(solo, via="csv").handouts
    fill(handout.place, lambda row: row["work"].startswith("Span") and cells)
    with pytest.raises(SqgError, match=said):
        annotation.audit(solo)


TOMS = "😀 Tom saw Tom’s\r\ndog near Paris[1]."


@pytest.mark.parametrize(
    ("typed", "hint", "span"),
    [
        ("saw [Tom]'s", None, Span(10, 13)),
        ("… [tom] saw …", None, Span(2, 5)),
        ("Tom", Span(10, 20), Span(10, 13)),
        ("tom's dog", None, Span(10, 20)),
        ("Paris[1]", None, Span(26, 34)),
    ],
)
def test_locating_typed_words(typed, hint, span):
    assert locate(TOMS, typed, [None, hint]) == span


@pytest.mark.parametrize(("typed", "said"), [("Tom", r"2 times.*\[Tom\] saw"), ("do", "not in"), ("[ ]", "not in")])
def test_words_that_name_no_one_place_are_refused(typed, said):
    with pytest.raises(Unreadable, match=said):
        locate(TOMS, typed, [])


@given(st.text("ab. \n’😀", min_size=1, max_size=200), st.data())
def test_an_excerpt_pasted_back_is_its_span(text, data):
    tokens = tokenize(text)
    assume(tokens)
    first, last = sorted(data.draw(st.sampled_from(tokens)) for _ in range(2))
    span = Span(first.start, last.end)
    assert locate(text, excerpt(text, span), [span]) == span


@pytest.mark.parametrize(
    ("original", "rewrite", "flagged"),
    [
        ("What did he eat?", "What did Biscuit eat?", False),
        ("Where?", "Where did Nina keep her goats?", False),
        ("With what?", "How did he open the gate?", False),
        ("What did he eat?", "Which plants were devoured?", True),
        ("Why?", "Why did Nina, who was embarrassed, offer to plant new flowers?", True),
    ],
)
def test_over_editing(original, rewrite, flagged):
    assert is_over_edited(original, rewrite) == flagged
