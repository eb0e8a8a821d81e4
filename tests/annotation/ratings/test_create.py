"""What goes out: the sample, and nothing that tells the systems apart."""

import json
import sqlite3
import uuid
import zipfile
from collections import Counter
from contextlib import closing

import pytest
from openpyxl import load_workbook

import annotation
from annotation.channels.label_studio import rating_screens as screens
from annotation.ratings.blinding import blinded
from annotation.ratings.cards import Cards
from annotation.ratings.store import Study
from cli import sqg_data
from tests.annotation.ratings.raters import make_inputs, make_study, read_lines, scoring, stored, word_in, write_lines
from tests.annotation.simulation import fill, read_rows, task_rows
from tests.helpers import refusal, run


def test_the_commands_chain_by_their_defaults(tmp_path, inputs, monkeypatch):
    monkeypatch.chdir(tmp_path)
    inputs[0][0].rename("predictions.jsonl")
    assert "6 turns of 3 passages, by predictions, references" in run(sqg_data, "ratings", "create").stdout
    said = run(sqg_data, "ratings", "report").stdout
    assert "nothing to report yet" in said
    assert "36 questions are still unrated" in said

    for sheet in (tmp_path / "sqg-ratings/sheets").glob("r[123]-*.xlsx"):
        fill(sheet, scoring(lambda row, _: 3 if word_in(row) == "fig" else 1))
    figures = json.loads(run(sqg_data, "ratings", "report", "--json").stdout)
    assert [means["coherence"]["mean"] for means in figures["means"].values()] == [1, 3]
    assert (figures["agreement"]["fluency"]["ordinal"], figures["unrated"]) == (1, 0)
    said = run(sqg_data, "ratings", "report").stdout
    assert "fluency: predictions - references" in said
    assert "Too few passages are rated (3)" in said
    assert "Everything is rated" in run(sqg_data, "ratings", "push").stdout


def test_what_raters_get_is_the_same_whichever_system_is_which(tmp_path, inputs, monkeypatch):
    """Two systems that ask alike are swapped, and renamed. No sheet or screen changes by a byte."""
    monkeypatch.setattr(uuid, "uuid4", lambda fixed=uuid.uuid4(): fixed)  # noqa: B008
    (first, second), dataset = inputs
    write_lines(
        second, [line | {"question": line["question"].upper(), "model": "x"} for line in read_lines(first)][::-1]
    )

    def received(folder, predictions):
        study, sheets = make_study(tmp_path / folder, (predictions, dataset), ["r1", "r2"])
        with Study.open(study) as opened:
            cards = Cards(opened)
            shown_screens = [screens.screen(cards, card) for card in cards.of(1)]
        return {sheet.name: sheet.read_bytes() for sheet in sheets}, shown_screens

    assert received("one", [first, second]) == received("other", {"ours": second, "theirs": first})


def test_a_screen_shows_the_earlier_questions_of_its_own_series(tmp_path):
    study, _ = make_study(tmp_path, make_inputs(tmp_path, passages=1, turns=3))
    with Study.open(study) as opened:
        cards = Cards(opened)
        *_, first, _, last = [screens.screen(cards, card)["data"] for card in cards.of(1)]
    word = word_in(last)
    assert first["history"] == "None"
    assert last["history"] == f"Q2. what is p0.2, {word}? — thing0x2\nQ1. what is p0.1, {word}? — thing0x1"


def test_a_workbook_names_no_system_anywhere(tmp_path, inputs):
    _, (sheet,) = make_study(tmp_path, inputs, via="xlsx", references=True)
    with zipfile.ZipFile(sheet) as workbook:
        content = b"".join(map(workbook.read, workbook.namelist()))
    assert b"plum" in content
    assert not [word for word in (b"copier", b"grapher", b"references", b"jsonl") if word in content]


def test_the_order_of_the_systems_is_new_for_each_rater_passage_and_study(tmp_path):
    inputs = make_inputs(tmp_path, passages=60, turns=1)
    studies = [make_study(tmp_path / name, inputs, ["r1", "r2"], passages=60)[1] for name in "ab"]
    rows = [task_rows(sheet) for sheets in studies for sheet in sheets]
    leaders = [tuple(map(word_in, each[::2])) for each in rows]
    assert len(set(leaders)) == 4
    assert 70 < Counter(word for each in leaders for word in each)["plum"] < 170  # six standard deviations
    assert [int(row["task"][1:-9]) for row in rows[0]] == list(range(1, 121))


def test_the_seed_alone_chooses_the_passages_and_each_series_is_in_order(tmp_path):
    inputs = make_inputs(tmp_path, passages=12, turns=3)
    samples = []
    for name, seed in {"a": 0, "b": 0, "c": 1}.items():
        study, (sheet,) = make_study(tmp_path / name, inputs, passages=4, seed=seed)
        samples.append(stored(study, "SELECT id FROM passages"))
        assert [row["answer"][-1] for row in task_rows(sheet)] == list("123" * 8)
    assert samples[0] == samples[1] != samples[2]


@pytest.mark.parametrize(
    ("question", "levelled"),
    [
        ("Who did  n't see Tom 's dog ?", "who didn't see tom's dog?"),
        ("Who didn’t see Tom’s dog?", "who didn't see tom's dog?"),
        ("Was it $ 5 ( or .5 % ) , then ?", "was it $5 (or .5%), then?"),
        ("Who said 'so'?", "who said 'so'?"),
        (" \n", "(no question)"),
    ],
)
def test_capitals_and_a_tokenisers_spaces_are_levelled(question, levelled):
    assert blinded(question, verbatim=False) == levelled


@pytest.mark.parametrize("via", ["csv", "xlsx"])
def test_hostile_text_stays_text_and_names_steer_no_path(tmp_path, via):
    files, dataset = make_inputs(tmp_path, passages=1, filler=' <script>alert("x")</script>')
    hostile = ["=cmd|' /C calc'!A0", "<script>\x1b[2J@SUM(1)"]
    write_lines(files[0], [line | {"question": text} for line, text in zip(read_lines(files[0]), hostile, strict=True)])
    predictions = {"../y\x1b[2J": files[0], "'); DROP TABLE ratings; --": files[1]}
    study, sheets = make_study(tmp_path, (predictions, dataset), ["../x", "x", "=cmd"], via=via, verbatim=True)

    assert sorted(sheets) == sorted((study / "sheets").iterdir())
    assert len(set(sheets)) == 3
    questions = {row["question"] for row in task_rows(sheets[0])}
    assert questions > {f"'{hostile[0]}" if via == "csv" else hostile[0], "<script>\\x1b[2J@SUM(1)"}
    if via == "xlsx":
        assert "f" not in {cell.data_type for row in load_workbook(sheets[0]).active for cell in row}
    fill(sheets[0], scoring(lambda *_: 2))
    said = run(sqg_data, "ratings", "report", study).stdout
    assert "../y\\x1b[2J" in said
    assert "\x1b" not in said


def test_advice_names_a_study_that_is_not_the_default(tmp_path, inputs):
    (files, dataset), study = inputs, tmp_path / "my study"
    created = run(sqg_data, "ratings", "create", *files, dataset, "-o", study, "--raters", "r1", "--via", "csv")
    assert f"ratings report '{study}'" in created.stdout
    assert f"ratings push '{study}'" in run(sqg_data, "ratings", "report", study).stdout
    fill(next((study / "sheets").iterdir()), scoring(lambda *_: 2))
    annotation.pull_ratings(study)
    assert f"ratings report '{study}'" in run(sqg_data, "ratings", "push", study).stdout


def test_a_passage_that_a_system_lacks_is_not_sampled(tmp_path, inputs):
    files, dataset = inputs
    write_lines(files[1], [line | {"gold_history": True} for line in read_lines(files[1])[1:]])
    result = run(sqg_data, "ratings", "create", *files, dataset, "-o", tmp_path / "study", "--via", "csv", "--json")
    assert "1 of 3 passages are not sampled" in result.stderr
    assert sorted(stored(tmp_path / "study", "SELECT id FROM passages")) == [("p1",), ("p2",)]
    assert json.loads(result.stdout)["systems"] == ["copier", "grapher (gold history)"]


@pytest.mark.parametrize(
    ("spoil", "options", "said"),
    [
        (lambda lines: [*lines, lines[0]], [], "copier.jsonl, line 7: passage 'p0' turn 1 has a question already"),
        (lambda lines: [{"passage_id": "p0", "turn_id": 1}], [], "copier.jsonl, line 1: question is missing"),
        (lambda lines: lines[::2], [], "has all its questions from every system"),
        (lambda lines: [], [], "copier.jsonl holds no predictions"),
        (list, ["--split", "train"], "line 1: passage 'p0' turn 1 is not in the train split"),
        (list, ["--raters", "Ann,ann"], "'ann' is a rater already"),
        (list, ["--raters", "Ann,"], "'' cannot be a person's name"),
        (list, ["--url", "http://me:secret@127.0.0.1"], "bare address"),
        (list, ["grapher.jsonl"], "grapher.jsonl is named twice"),
    ],
)
def test_bad_input_is_named_and_makes_no_study(tmp_path, inputs, monkeypatch, spoil, options, said):
    monkeypatch.chdir(tmp_path)
    files, _ = inputs
    write_lines(files[0], spoil(read_lines(files[0])))
    assert said in refusal(sqg_data, "ratings", "create", *files, *options)
    assert not list(tmp_path.glob("*sqg-ratings"))


def test_a_study_is_never_replaced_and_a_newer_or_foreign_one_is_refused(tmp_path, inputs, project):
    study, _ = make_study(tmp_path, inputs)
    assert "is not empty" in refusal(sqg_data, "ratings", "create", *inputs[0], inputs[1], "-o", study)
    with closing(sqlite3.connect(study / "study.sqlite")) as database:
        database.execute("PRAGMA user_version = 3")
    assert refusal(sqg_data, "ratings", "report", study).endswith(
        "study format version 3 is newer than version 2, the latest that this release reads. Upgrade sqg-toolkit."
    )
    (project / "project.sqlite").replace(study / "study.sqlite")
    assert "is not a rating study" in refusal(sqg_data, "ratings", "report", study)


def test_a_push_touches_no_sheet_but_replaces_a_lost_one_and_serves_a_newcomer(tmp_path, inputs):
    study, (kept, lost) = make_study(tmp_path, inputs, ["r1", "r2"])
    for sheet in (kept, lost):
        fill(sheet, scoring(lambda row, _: 2 if row["answer"] != "thing1x2" else ""))
    annotation.pull_ratings(study)
    content = kept.read_bytes()
    lost.unlink()
    handouts = annotation.push_ratings(study, new_raters=["r3"])
    assert [(each.person, each.tasks, each.new) for each in handouts] == [("r1", 2, 0), ("r2", 2, 2), ("r3", 12, 12)]
    assert kept.read_bytes() == content
    turns = [(row["task"][0], row["answer"]) for row in read_rows(lost) if row["turn"]]
    assert turns == [("r", "thing1x1"), ("T", "thing1x2")] * 2  # the rated turn is there to be read
