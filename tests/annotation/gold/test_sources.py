import pandas as pd
import pytest

import annotation
import sqg_data
from annotation.project.gold.pool import Pool
from annotation.project.gold.table import gold_in_table
from annotation.project.state.records import Answer, Stage
from annotation.project.state.store import Project
from sqg_data import SqgError
from tests.annotation.gold.crates import add_crates, crate_rows, is_gold
from tests.annotation.simulation import task_rows, write_rows

TEXT = "Mira keeps her bees in the old red barn by the river. Tom keeps a barn too."


def test_a_table_reads_alike_as_people_save_it(tmp_path):
    rows = list(crate_rows(2))
    write_rows(tmp_path / "clean.csv", rows)
    frame = pd.DataFrame(rows).rename(columns=str.title)
    frame["Vote"] = frame["Vote"].str.upper()
    frame.loc[frame["Passage"].duplicated(), "Passage"] = ""
    (tmp_path / "saved.csv").write_text(f"Our gold\n\n{frame.to_csv(sep=';', index=False)}", encoding="utf-8-sig")
    frame.to_excel(tmp_path / "saved.xlsx", index=False)
    frame.assign(Vote=frame["Vote"] == "KEEP").to_json(tmp_path / "saved.jsonl", orient="records", lines=True)
    rows[2]["passage"] = rows[2]["passage"].replace(". ", ".\n")
    write_rows(tmp_path / "wrapped.csv", rows)
    for name in ("saved.csv", "saved.xlsx", "saved.jsonl", "wrapped.csv"):
        assert gold_in_table(tmp_path / name) == gold_in_table(tmp_path / "clean.csv")


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ({"vote": "perhaps"}, "not understood"),
        ({"span": ""}, "has no span"),
        ({"span": "walrus"}, "not in the passage"),
        ({"span": "straw"}, "5 times"),
        ({"vote": "delete"}, "yet has a span"),
        ({"question": ""}, "question is empty"),
    ],
)
def test_a_bad_row_is_named_and_nothing_is_added(project, cells, message):
    rows = list(crate_rows(2))
    rows[7] |= cells
    write_rows(table := project.with_name("bad.csv"), rows)
    with pytest.raises(SqgError, match=f"bad.csv, row 9: .*{message}"):
        annotation.add_gold(project, table)
    assert annotation.check_annotators(project).gold_passages == 0


def test_adding_again_corrects_answers_and_repeats_nothing(project):
    assert [add_crates(project, count).new for count in (2, 2, 3)] == [2, 0, 1]
    rows = list(crate_rows(1))
    rows[0] |= {"vote": "delete", "span": ""}
    write_rows(table := project.with_name("corrected.csv"), rows)
    assert annotation.add_gold(project, table).corrected == 1
    with Project.open(project) as opened:
        assert [gold.truths[0].keep for gold in Pool(opened).passages.values()] == [False, True, True]
    write_rows(table, rows[1:])
    with pytest.raises(SqgError, match="other questions"):
        annotation.add_gold(project, table)


def test_gold_quotes_evidence_where_real_work_does(tmp_path):
    sqg_data.build_from_coqa(demo=True, output=tmp_path / "dataset")
    annotation.create_project(project := tmp_path / "project", tmp_path / "dataset", ["a1"], votes=1)
    add_crates(project, 1)
    annotation.hide_gold(project, 0.01)
    rows = list(filter(is_gold, task_rows(annotation.push(project, via="csv")[0].place)))
    assert "[One box in it holds tool0x3 under some old straw.]" in rows[2]["text"]
    assert all("[" in row["text"] for row in rows)


@pytest.mark.parametrize(
    ("words", "question", "is_right"),
    [
        ("the old red barn", "Where does Mira keep bees?", True),
        ("in the old red barn", "Where are Mira's?", True),
        ("red barn", "Where does Mira keep them?", True),
        ("barn", "Where does Mira keep bees?", False),
        ("bees in the old red barn by the river", "Where does Mira keep bees?", False),
        ("the old red barn", "Where?", False),
        ("the old red barn", "Where is it?", False),
    ],
)
def test_marking_allows_for_taste_and_not_for_errors(tmp_path, words, question, is_right):
    turn = {"question": "Where?", "answer": "a barn", "vote": "keep", "span": "the old red barn"}
    write_rows(tmp_path / "gold.csv", [{"passage": TEXT, **turn, "rewrite": "Where does Mira keep bees?"}])
    (gold,) = gold_in_table(tmp_path / "gold.csv")
    start = TEXT.index(words)
    assert gold.is_right(Stage.SPAN, 0, Answer(True, start, start + len(words), question)) == is_right


def test_the_same_words_are_right_in_either_place(tmp_path):
    turn = {"question": "Where?", "answer": "a barn", "vote": "keep", "span": "Tom keeps [a barn] too"}
    write_rows(tmp_path / "gold.csv", [{"passage": TEXT, **turn}])
    (gold,) = gold_in_table(tmp_path / "gold.csv")
    answers = [Answer(True, TEXT.index(words), TEXT.index(words) + len(words)) for words in ("barn", "red barn")]
    assert [gold.is_right(Stage.SPAN, 0, each) for each in answers] == [True, False]


def test_no_passage_is_both_gold_and_an_example(project, capsys):
    write_rows(examples := project.with_name("examples.csv"), list(crate_rows(1)))
    annotation.set_guidelines(project, examples=examples)
    annotation.set_guidelines(project, reset=True)
    assert add_crates(project, 3).total == 2
    assert "left out 1 passage" in capsys.readouterr().err
    with pytest.raises(SqgError, match=r"Crate 1.* is gold"):
        annotation.set_guidelines(project, examples=project.with_name("gold.csv"))
