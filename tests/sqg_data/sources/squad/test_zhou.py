import json

import pytest

from sqg_data import Dataset, SqgError, build_from_squad

SENTENCE = "élise -lrb- 2\xa01/2 -rrb- ran . then st. ives slept ."
LINES = {
    "source.txt": SENTENCE,
    "target.txt": "who slept ?",
    "bio": "O O O O O O O B I O O",
    "case": "UP LOW LOW LOW LOW LOW UP UP UP LOW LOW",
}


def zhou_files(folder, ending="\n", **changed):
    """Files that hold one line twice. `changed` replaces the content of some, and None leaves one out."""
    for part, content in ({part: f"{line}{ending}" * 2 for part, line in LINES.items()} | changed).items():
        if content is not None:
            (folder / f"x.{part}").write_bytes(content.encode())
    return folder / "x.source.txt"


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\n\n"])
def test_every_line_is_one_sentence_with_its_tokens_as_they_are(whole, tmp_path, ending):
    passages, _ = whole(build_from_squad, zhou_files(tmp_path, ending, case=None))
    assert [(each.passage, len(each.sentences), each.turns[0].answer) for each in passages] == [
        (SENTENCE, 1, "st. ives")
    ] * 2


def test_capitals_come_from_the_case_file(whole, tmp_path):
    passages, _ = whole(build_from_squad, zhou_files(tmp_path), restore_capitals=True)
    assert passages[0].passage == "Élise -lrb- 2\xa01/2 -rrb- ran . Then St. Ives slept ."
    assert [file.name for file in Dataset(tmp_path / "whole").manifest.inputs] == [f"x.{part}" for part in LINES]


@pytest.mark.parametrize(
    ("changed", "message"),
    [
        ({"bio": None}, "needs x.bio beside it"),
        ({"target.txt": "who ?\n"}, "x.target.txt, line 2: empty or missing"),
        ({"bio": "B I\nB I\n"}, "x.bio, line 1: 2 tags for the sentence's 11 tokens"),
        ({"bio": "B O O O O O O B I O O\n" * 2}, "must mark one answer"),
        ({"bio": "X O O O O O O B I O O\n" * 2}, "'X' is not a tag"),
    ],
)
def test_files_that_do_not_match_are_named(whole, tmp_path, changed, message):
    with pytest.raises(SqgError, match=message):
        whole(build_from_squad, zhou_files(tmp_path, **changed))


def test_naming_a_companion_points_to_the_sentences(whole, tmp_path):
    with pytest.raises(SqgError, match=r"Name only that one: .*x\.source\.txt"):
        whole(build_from_squad, zhou_files(tmp_path).with_name("x.bio"))


def test_the_published_test_split_is_whole(whole, shared):
    folder = shared / "data" / "squad" / "zhou"
    passages, _ = whole(build_from_squad, folder / "dev.txt.shuffle.test.source.txt")
    questions = (folder / "dev.txt.shuffle.test.target.txt").read_text(encoding="utf-8").splitlines()
    assert len(questions) == 8964
    assert [turn.question for passage in passages for turn in passage.turns] == questions


def squad_file(folder, context):
    question = {"id": "1", "question": "Who?", "answers": [{"text": context[:3], "answer_start": 0}]}
    path = folder / "dev.json"
    path.write_text(json.dumps({"data": [{"title": "T", "paragraphs": [{"context": context, "qas": [question]}]}]}))
    return path


def test_the_written_form_comes_from_squad(whole, tmp_path):
    written = "“İzmir's NFL club” (est. 1990) paid £5."
    lines = {
        "source.txt": "`` izmir 's nfl club '' -lrb- est. 1990 -rrb- paid # 5 .\nnot in it .\n",
        "bio": "O O O O O O O O O O O B I O\nB O O O\n",
    }
    squad = squad_file(tmp_path, f"One before. {written} One after.")
    passages, _ = whole(build_from_squad, zhou_files(tmp_path, **lines), restore_from=squad)
    assert [(each.passage, each.turns[0].answer) for each in passages] == [(written, "£5"), ("not in it .", "not")]
    assert Dataset(tmp_path / "whole").manifest.inputs[-1].name == "dev.json"
