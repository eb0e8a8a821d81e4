import json

import pandas as pd
import pytest

from cli import sqg_data
from sqg_data import Dataset, SqgError, build_from_squad, validate
from sqg_data.records import SPLITS
from tests.helpers import CASES, refusal, run

TEXT = "Mia keeps 🐝 bees. Her bees live in Leeds. They make no honey."


def asked(question, answer, start=None):
    start = TEXT.rindex(answer) if start is None else start
    return {"question": question, "answers": [{"text": answer, "answer_start": start}]}


def squad(*questions, context=TEXT):
    return {"data": [{"title": "Bees", "paragraphs": [{"context": context, "qas": list(questions)}]}]}


def test_spans_are_kept_as_given_and_impossible_questions_go(whole, save):
    impossible = {"question": "Why?", "answers": [], "is_impossible": True, "plausible_answers": [{"text": "Mia"}]}
    file = save(squad(asked("What?", "bees"), impossible, asked("How much honey?", "no"), asked("Who?", "Al", 0)))
    (passage,), decisions = whole(build_from_squad, file)
    assert [(turn.turn_id, turn.start, turn.answer) for turn in passage.turns] == [(1, 22, "bees"), (3, 52, "no")]
    assert [decision.reason for decision in decisions] == [None, "unanswerable", None, "not_a_span"]


def test_a_wrong_offset_moves_to_the_nearest_occurrence(whole, save, capsys):
    (passage,), _ = whole(build_from_squad, save(squad(asked("What?", "bees", 23))))
    assert passage.turns[0].start == 22
    assert "paragraphs[0], question 1: the answer text is not at its offsets" in capsys.readouterr().err


def test_sentence_level_gives_each_question_its_sentence(whole, save):
    unanswerable = {"id": "q3", "question": "Why no honey?", "answers": []}
    file = save(squad(asked("Where?", "Leeds"), asked("And?", "Leeds. They"), unanswerable))
    passages, _ = whole(build_from_squad, file, level="sentence")
    assert [(each.passage, [turn.answer for turn in each.turns]) for each in passages] == [
        ("Her bees live in Leeds.", ["Leeds"]),
        ("Her bees live in Leeds. They make no honey.", ["Leeds. They"]),
        ("They make no honey.", []),
    ]
    assert [len(each.sentences) for each in passages] == [1, 1, 1]
    assert passages[2].id == "q3"


@pytest.mark.parametrize("name", ["rows.parquet", "rows.jsonl"])
def test_shuffled_hub_rows_give_the_official_result(whole, save, tmp_path, name):
    official = squad(asked("Who?", "Mia"), asked("Where?", "Leeds"))
    official["data"] += squad({"question": "Why?", "answers": []}, context="Al ran.")["data"]
    rows = pd.DataFrame(
        [
            ("Bees", TEXT, "Who?", {"text": ["Mia"], "answer_start": [0]}),
            ("Bees", "Al ran.", "Why?", {"text": [], "answer_start": []}),
            ("Bees", TEXT, "Where?", {"text": ["Leeds"], "answer_start": [35]}),
        ],
        columns=["title", "context", "question", "answers"],
    )
    rows.to_parquet(tmp_path / "rows.parquet")
    rows.to_json(tmp_path / "rows.jsonl", orient="records", lines=True)
    assert whole(build_from_squad, tmp_path / name) == whole(build_from_squad, save(official))


def test_articles_are_held_out_whole_and_a_text_they_share_is_in_one_split(save, tmp_path):
    def article(title):
        texts = [f"{title} part {number}." for number in range(5)] + ["See also."]
        return {"title": title, "paragraphs": [{"context": text, "qas": []} for text in texts]}

    file = save({"data": [article(f"T{number}") for number in range(40)]})
    dataset = build_from_squad(file, output=tmp_path / "d", validation_share=0.3).dataset
    titles = [{each.passage.split()[0] for each in dataset.passages(split)} - {"See"} for split in SPLITS]
    assert all(titles)
    assert sum(map(len, titles)) == 40
    assert validate(dataset) == []


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ({"data": []}, "input.json holds no passages"),
        ({"data": [{"story": "Al ran."}]}, r"data\[0\]: paragraphs is missing. Expected SQuAD's"),
        (squad(context=" "), r"paragraphs\[0\]: the context is empty"),
        (squad(asked("Who?", "Mia", "first")), r"qas\[0\].answers\[0\].answer_start is 'first'"),
        (squad(*[{**asked("Who?", "Mia"), "turn_id": 4}] * 2), "the same turn_id"),
    ],
)
def test_faults_are_named(whole, save, content, message):
    with pytest.raises(SqgError, match=message):
        whole(build_from_squad, save(content))


def test_the_command(save, tmp_path):
    file = save(squad(asked("Where?", "Leeds")))
    result = run(sqg_data, "build-from-squad", "--test", file, "--level", "sentence", "-o", tmp_path / "d", "--json")
    assert json.loads(result.stdout)["test"]["average_words"]["passage"] == 5
    assert Dataset(tmp_path / "d").manifest.settings["level"] == "sentence"
    assert "CC BY-SA 4.0" in (tmp_path / "d" / "README.md").read_text()
    assert "no file to build from" in refusal(sqg_data, "build-from-squad")


def test_squad_dev(whole, shared):
    passages, _ = whole(build_from_squad, shared / "data" / "squad" / "dev-v1.1.json.gz")
    assert (len(passages), sum(len(passage.turns) for passage in passages)) == (2067, 10570)


@pytest.mark.parametrize(
    ("name", "outcomes"),
    [
        ("squad-near-layouts.json", ["Mara Lind", "Oxford", "Theo"]),
        ("squad-answer-typography.json", ["Mara’s", "ﬂour", "Notting-\nham"]),
        ("answer-placed-inside-a-word.json", ["not_a_span"]),
        ("quac-layout-in-squad-command.json", ["Mara Lind", "unanswerable"]),
    ],
)
def test_files_that_other_tools_write(whole, name, outcomes):
    (passage,), decisions = whole(build_from_squad, CASES / name)
    assert [each.reason or passage.passage[each.start : each.end] for each in decisions] == outcomes


@pytest.mark.parametrize(
    "answers", [[{"text": "Mia", "answer_start": 0}], {"text": "Mia", "answer_start": 0}, {"text": ["Mia"]}, ["Mia"]]
)
def test_answers_in_near_layouts(whole, save, answers):
    questions = [{"question": "Who?", "answers": answers}, {"question": "Why?", "is_impossible": True}]
    for content in (squad(*questions), [each | {"context": TEXT} for each in questions]):
        _, decisions = whole(build_from_squad, save(content))
        assert [(each.end, each.reason) for each in decisions] == [(3, None), (None, "unanswerable")]


def test_an_empty_question_is_left_out_by_place(whole, capsys):
    (passage,), _ = whole(build_from_squad, CASES / "empty-question-kept.json")
    assert [turn.question for turn in passage.turns] == ["Where?"]
    assert f"kept.json, passage 1 ({passage.id}), turn 1: the question is empty" in capsys.readouterr().err
