"""What comes back: sheets as people save them, and Label Studio's export files."""

import csv
import json
import os
import shutil
import time

import pytest
from click.testing import CliRunner

import annotation
from annotation.channels.label_studio import rating_screens as screens
from annotation.channels.label_studio.accounts import EDITED_BY_ANOTHER
from annotation.core.notices import OLDER, REVERTING
from annotation.ratings.cards import Cards
from annotation.ratings.store import Study
from cli import sqg_data
from tests.annotation.ratings.raters import make_study, scoring, stored, word_in
from tests.annotation.simulation import fill, read_rows, task_rows, write_rows
from tests.helpers import refusal, run

FLUENCY = "fluency 0-5"


@pytest.fixture
def solo(tmp_path, inputs):
    """A study of three aspects from 0 to 5, and its one sheet of twelve questions."""
    study, (sheet,) = make_study(tmp_path, inputs, rubric="fei")
    return study, sheet


def counted(study):
    return set(stored(study, "SELECT system, aspect, score FROM scores"))


def saved_ago(file, hours):
    os.utime(file, (time.time() - 3600 * hours,) * 2)


def test_a_sheet_may_come_back_sorted_retitled_and_in_another_dialect(solo, tmp_path):
    study, sheet = solo
    typed = {"plum": {"fluency": " 0 ", "relevancy": "1.0", "answerability": "２"}}
    typed["pear"] = {"fluency": "5,00", "relevancy": "-", "answerability": "n/a"}
    fill(sheet, scoring(lambda row, aspect: typed[word_in(row)][aspect]))
    rows = sorted(read_rows(sheet), key=lambda row: row["question"], reverse=True)
    with (tmp_path / "Copy of mine.csv").open("w", encoding="utf-8", newline="") as file:
        titles = ["Answerability", "Relevancy (0–5)", "FLUENCY", "Answer", "Question", "Turn", "Text", "Task", "notes"]
        cells = [[*map(str.lower, reversed(row.values())), "hm"] for row in rows]
        csv.writer(file, delimiter=";").writerows([titles, [], *cells])
    assert annotation.pull_ratings(study, [tmp_path / "Copy of mine.csv"]).new == 24
    assert counted(study) == {
        *[("copier", "fluency", 0), ("copier", "relevancy", 1), ("copier", "answerability", 2)],
        ("grapher", "fluency", 5),
    }


@pytest.mark.parametrize("typed", ["6", "-1", "2.5", "3/5", "good", "=1+1"])
def test_a_cell_that_is_no_score_is_named_and_the_rest_are_stored(solo, typed):
    study, sheet = solo
    rows = [row | scoring(lambda *_: 4)(row) if row["turn"] else row for row in read_rows(sheet)]
    rows[-1][FLUENCY] = typed
    write_rows(sheet, rows)
    said = refusal(sqg_data, "ratings", "report", study)
    assert f"row {len(rows) + 1}: fluency is {typed!r}. Write a whole number from 0 to 5." in said
    assert "(1 row could not be read. Stored 35 new scores.)" in said
    assert json.loads(run(sqg_data, "ratings", "report", study, "--no-pull", "--json").stdout)["unrated"] == 1
    fill(sheet, scoring(lambda *_: 4))
    assert annotation.pull_ratings(study).new == 1


@pytest.mark.parametrize(
    ("spoil", "said"),
    [
        (lambda rows: [rows[0] | {"task": "series"}], "row 2: this row has scores, but is no task"),
        (lambda rows: [rows[0] | {"task": "T2" + rows[0]["task"][2:]}], "is not a task of this study"),
        (lambda rows: [rows[0], rows[0] | {FLUENCY: 1}], "row 3: row 2 scores the same task otherwise"),
        (
            lambda rows: [{key: cell for key, cell in rows[0].items() if key != FLUENCY}],
            "no column is titled 'fluency'",
        ),
    ],
)
def test_scores_that_cannot_be_placed_are_refused_once(solo, spoil, said):
    study, sheet = solo
    fill(sheet, scoring(lambda *_: 4))
    write_rows(sheet, spoil(task_rows(sheet)))
    [line] = CliRunner().invoke(sqg_data, ["ratings", "pull", str(study)]).stderr.splitlines()
    assert line.startswith("Error: ")
    assert said in line


def test_corrections_are_appended_and_old_copies_undo_none(solo, tmp_path):
    study, sheet = solo
    fill(sheet, lambda _: {FLUENCY: 1})
    saved_ago(sheet, 3)
    old = shutil.copy(sheet, tmp_path / "old.csv")
    assert (annotation.pull_ratings(study).new, annotation.pull_ratings(study).new) == (12, 0)

    fill(sheet, lambda row: {FLUENCY: 5 if word_in(row) == "plum" else ""})  # an emptied cell takes nothing back
    saved_ago(sheet, 1)
    assert annotation.pull_ratings(study).changed == 6
    pulled = annotation.pull_ratings(study, [old])
    assert (pulled.changed, pulled.set_aside) == (0, {REVERTING: 6})
    assert {(each.person, each.stage, each.earlier, each.answer) for each in pulled.notices} == {
        ("r1", "fluency", "5", "1")
    }
    fill(old, lambda _: {FLUENCY: 3})
    saved_ago(old, 2)
    pulled = annotation.pull_ratings(study, [old])
    assert (pulled.changed, pulled.set_aside) == (6, {OLDER: 6})
    assert counted(study) == {("copier", "fluency", 5), ("grapher", "fluency", 3)}
    assert stored(study, "SELECT score, count(*) FROM ratings GROUP BY 1") == [(1, 18), (3, 12), (5, 6)]


def test_an_export_gives_its_latest_sound_scores(solo, tmp_path):
    study, _ = solo
    with Study.open(study) as opened:
        cards = Cards(opened)
        shown = [screens.screen(cards, card) for card in cards.of(1)]

    def submitted(minute=0, fluency="0", **fields):
        scores = {"fluency": fluency, "relevancy": "4", "answerability": "5"}
        result = [{"from_name": name, "value": {"choices": [score]}} for name, score in scores.items()]
        return {"completed_by": 7, "updated_at": f"2024-03-04T10:{minute:02}:00Z", "result": result, **fields}

    work = [
        [submitted(5, "2"), submitted(1)],
        [submitted(fluency="9")],
        [submitted(updated_by=8)],
        [submitted(was_cancelled=True)],
    ]
    tasks = [shown[number] | {"id": number, "annotations": each} for number, each in enumerate(work)]
    (export := tmp_path / "export.json").write_text(json.dumps(tasks))
    pulled = annotation.pull_ratings(study, [export])
    assert (pulled.new, pulled.set_aside) == (5, {screens.NO_SCORE: 1, EDITED_BY_ANOTHER: 3})
    assert stored(study, "SELECT task, score FROM scores WHERE aspect = 'fluency'") == [(1, 2)]

    tasks[0]["data"]["question"] = "Another?"
    export.write_text(json.dumps(tasks))
    assert "task 0: its question was changed" in refusal(sqg_data, "ratings", "pull", study, export)
