import json
import re

import pandas as pd
import pytest

from cli import sqg_data
from sqg_data import Dataset, SqgError, build_from_coqa, build_from_table, export, validate
from sqg_data.records import SPLITS
from tests.helpers import CASES, refusal, run

TURNS = pd.read_json(CASES / "flat-records.jsonl", lines=True)
ANSWERS = ["Mara Lind", "Oxford", "Theo"]


@pytest.fixture
def build(tmp_path):
    """Build a file into the test split, and return the kept answers and standard error."""

    def build(file, *options, command="build-from-table"):
        said = run(sqg_data, command, "--test", file, "-o", tmp_path / "d", *options).stderr
        return [turn.answer for each in Dataset(tmp_path / "d").passages("test") for turn in each.turns], said

    return build


SAVERS = {
    "t.csv": lambda path: TURNS.to_csv(path),
    "t.tsv": lambda path: TURNS.to_csv(path, sep="\t", index=False, encoding="utf-8-sig", lineterminator="\r\n"),
    "t.xlsx": lambda path: TURNS.to_excel(path, startrow=2),
    "t.parquet": lambda path: TURNS.to_parquet(path),
    "t.jsonl.gz": lambda path: TURNS.to_json(path, orient="records", lines=True),
    "lists.json": lambda path: path.write_text(json.dumps(TURNS.to_dict("list"))),
    "wrapped.json": lambda path: path.write_text(
        json.dumps({"version": 1, "rows": TURNS.to_dict("records")}, indent=1)
    ),
    "nested.jsonl": lambda path: TURNS.assign(answer=[[{"text": each}] for each in ANSWERS]).to_json(
        path, orient="records", lines=True
    ),
    **{
        f"{orient}.json": lambda path, orient=orient: TURNS.to_json(path, orient=orient)
        for orient in ("records", "columns", "index", "split", "table")
    },
}


@pytest.mark.parametrize("name", SAVERS)
def test_every_format_gives_the_same_turns(build, tmp_path, name):
    SAVERS[name](tmp_path / name)
    answers, said = build(tmp_path / name)
    assert answers == ANSWERS
    assert "Warning" not in said
    assert "passage from 'context'" in said


@pytest.mark.parametrize("command", ["build-from-table", "build-from-coqa"])
@pytest.mark.parametrize(
    ("name", "warnings"),
    [
        (
            "answer-cell-holds-a-record.csv",
            ["row 2: the cells under 'answers' hold records", "nothing is kept.*records"],
        ),
        ("wrong-passage-column.csv", ["from 'story', and 'text' passed over.*passage=text", "nothing is kept.*titles"]),
        ("choice-a-read-as-answer.csv", ["multiple-choice table: 'A'"]),
        ("more-questions-in-a-row.csv", ["'question2', 'answer2', 'question3', 'answer3' are not read"]),
    ],
)
def test_a_doubtful_table_is_read_with_its_warnings(build, command, name, warnings):
    _, said = build(CASES / name, command=command)
    assert [warning for warning in warnings if not re.search(f"Warning: .*{warning}", said)] == []


def test_the_letters_of_options_are_not_answers(build):
    assert "the options' letters" in build(CASES / "choice-a-read-as-answer.csv", "--column", "answer=correct")[1]


@pytest.mark.parametrize(
    ("name", "column"), [("wrong-passage-column.csv", "passage=TEXT"), ("haystack-csv.csv", "answer=text")]
)
def test_named_columns_are_read_without_doubt(build, name, column):
    answers, said = build(CASES / name, "--column", column)
    assert answers == ANSWERS
    assert "Warning" not in said


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ([], "no column is titled 'answer'.*'context'].*--column answer=TITLE"),
        (["--column", "answer=reply"], "no column is titled 'reply'"),
        (["--column", "reply=text"], "no role 'reply'. Choose from passage"),
        (["--column", "answer="], "names no column"),
        (["--column", "answer"], "not ROLE=TITLE"),
    ],
)
def test_a_column_that_is_not_found_is_explained(tmp_path, options, message):
    line = refusal(sqg_data, "build-from-table", CASES / "haystack-csv.csv", "-o", tmp_path / "d", *options)
    assert re.search(message, line)


def test_ids_can_be_left_unread(whole, tmp_path):
    TURNS.to_csv(tmp_path / "t.csv", index_label="id")
    assert len(whole(build_from_table, tmp_path / "t.csv")[0]) == 3
    assert len(whole(build_from_table, tmp_path / "t.csv", columns={"id": ""})[0]) == 1


def test_a_list_of_several_answers_is_refused(whole, save):
    with pytest.raises(SqgError, match="item 1: the cells under 'answers' hold records or lists"):
        whole(build_from_table, save([{"text": "Al ran.", "question": "Who?", "answers": ["Al", "He"]}]))


def test_dates_in_a_workbook_are_kept_as_the_passage_writes_them(build):
    answers, _ = build(CASES / "xlsx-date-answers.xlsx")
    assert answers[0] == "3 May 2019"
    assert len(answers) == 2


@pytest.mark.parametrize(
    ("cell", "written"),
    [
        ("2019-05-03", "May 3rd, 2019"),
        ("2019-05-03 00:00:00", "3/5/2019"),
        ("03-May-19", "3 May 2019"),
        ("5/3/2019", "3rd of May 2019"),
        ("2019-09-01", "Sept. 2019"),
        ("2024-05-03", "3 May"),
        ("2019/05/03", "3 May 2019"),
        ("43588", "3 May 2019"),
    ],
)
def test_other_dates_that_a_spreadsheet_rewrote(build, write, cell, written):
    file = write(
        "t.csv", f'passage,question,answer\n"It closed on 13 May 2001, and opened {written} again.",When?,{cell}'
    )
    assert build(file)[0] == [written]


def test_quotes_that_are_only_text(build, write, tmp_path):
    file = CASES / "plain-tsv-with-quotes.tsv"
    assert re.search("row 2: .*--no-quoting", refusal(sqg_data, "build-from-table", file, "-o", tmp_path / "d"))
    assert build(file, "--no-quoting")[0] == ["Mara"]
    assert next(Dataset(tmp_path / "d").passages("test")).passage.startswith('"Run," said')
    stray = write("t.tsv", 'passage\tquestion\tanswer\n"Al ran.\tWho?\tAl\nBo is 6 ft 2"\tWho?\tBo\n')
    assert "row 2: a quoted cell runs on into the rows below it" in build(stray)[1]
    assert build(stray, "--no-quoting")[0] == ["Al", "Bo"]


def test_spans_can_be_kept_as_they_stand(build, write):
    text = '"Oil the steak, not the pan. Use no salt. Turn it twice. Rest it, and turn it over."'
    turns = [
        'Should I oil the pan?,"Oil the steak, not the pan."',
        "Is it salted?,no",
        "What is turned?,the steaks",
        "Can I rest it?,it",
    ]
    file = write("t.csv", "\n".join(["passage,question,answer", *(f"{text},{turn}" for turn in turns)]))
    answers, said = build(file)
    assert "Oil the steak, not the pan." not in answers
    assert "1 of 4 turns. To keep such answers, use build-from-table --keep-spans" in said
    assert build(file, "--keep-spans")[0] == ["Oil the steak, not the pan.", "the steak", "it"]


def table_of(write, splits, name="t.csv"):
    """Each (number, split) is a row about the passage of that number."""
    rows = [f"p{n}-{index},Al has {n} bees.,Who?,Al,{split}" for index, (n, split) in enumerate(splits)]
    return write(name, "\n".join(["id,passage,question,answer,Split", *rows]))


def numbers(report):
    assert validate(report.dataset) == []
    return [sorted(int(each.passage.split()[2]) for each in report.dataset.passages(split)) for split in SPLITS]


@pytest.mark.parametrize("builder", [build_from_table, build_from_coqa])
def test_a_split_column_is_obeyed(builder, write, tmp_path):
    names = ["train"] * 30 + ["dev", "VAL", "validation"] + [" Test"] * 30
    report = builder(table_of(write, enumerate(names)), output=tmp_path / "d")
    assert numbers(report) == [list(range(30)), [30, 31, 32], list(range(33, 63))]
    assert report.warnings == ()


def test_the_test_option_wins_and_marked_rows_are_never_trained_on(write, tmp_path):
    file, test = table_of(write, [(1, "train"), (2, "test")]), table_of(write, [(3, "train")], "test.csv")
    report = build_from_table(file, test=test, output=tmp_path / "d")
    assert numbers(report) == [[1], [], [2, 3]]
    assert "beside the --test files" in report.warnings[0]


def test_a_text_in_two_splits_stays_held_out_whatever_the_order(write, tmp_path):
    files = [
        table_of(write, [(1, "train"), (2, "train"), (3, "train")]),
        table_of(write, [(1, "test"), (2, "dev")], "u.csv"),
    ]
    report = build_from_table(files, output=tmp_path / "d")
    assert numbers(report) == [[3], [2], [1]]
    assert len(report.warnings) == 2


def test_rows_without_a_known_split_join_none_that_is_named(write, tmp_path, capsys):
    file = table_of(write, [(0, "test"), (1, "holdout"), *((n, "") for n in range(2, 60))])
    train, validation, test = numbers(build_from_table(file, output=tmp_path / "d"))
    assert (test, len(train) + len(validation), bool(validation)) == ([0], 59, True)
    assert "row 3: the split 'holdout' is not known" in capsys.readouterr().err


def test_a_conversation_with_a_test_row_is_test(write, tmp_path, capsys):
    file = write("t.csv", "passage,question,answer,split\nAl has 1 bee.,Who?,Al,train\n,What?,bee,test\n")
    assert numbers(build_from_table(file, output=tmp_path / "d")) == [[], [], [1]]
    assert "rows name different splits" in capsys.readouterr().err


@pytest.mark.parametrize("layout", ["jsonl", "coqa"])
def test_an_export_is_still_divided_afresh(write, tmp_path, layout):
    dataset = build_from_table(table_of(write, [(n, "test") for n in range(20)]), output=tmp_path / "d").dataset
    again = build_from_coqa(export(dataset, tmp_path / "export.json", format=layout), output=tmp_path / "e")
    assert again.dataset.count("train") > 10
