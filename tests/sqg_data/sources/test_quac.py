import pytest

from cli import sqg_data
from sqg_data import Dataset, SqgError, build_from_quac
from tests.helpers import run

TEXT = "Tom took aspirin. It helped him."
CONTEXT = f"{TEXT} CANNOTANSWER"


def span(text):
    return {"text": text, "answer_start": CONTEXT.index(text)}


def quac(*turns):
    qas = [{"question": question, "answers": [span(answer)], **extra} for question, answer, extra in turns]
    return {"data": [{"title": "Tom", "paragraphs": [{"id": "C_1", "context": CONTEXT, "qas": qas}]}]}


def test_which_turns_stay(whole, save):
    file = save(
        quac(
            ("Who took it?", "Tom took aspirin.", {"orig_answer": span("Tom")}),
            ("Did it help?", "It helped him.", {"yesno": "y"}),
            ("Where did Tom buy the aspirin?", "CANNOTANSWER", {"yesno": "x"}),
            ("Did Tom take anything?", "aspirin", {}),
        )
    )
    (passage,), decisions = whole(build_from_quac, file)
    assert (passage.id, passage.passage) == ("C_1", TEXT)
    assert [(turn.turn_id, turn.answer) for turn in passage.turns] == [(1, "Tom"), (4, "aspirin")]
    assert [decision.reason for decision in decisions] == [None, "yes_no", "unanswerable", None]


def test_a_question_that_lost_its_context_is_flagged_even_without_rewriting(save, tmp_path):
    file = save(quac(("Was he taking any medication?", "took aspirin", {"yesno": "y"}), ("What kind?", "aspirin", {})))
    run(sqg_data, "build-from-quac", "--test", file, "--no-rewrite", "-o", tmp_path / "d")
    *_, last = Dataset(tmp_path / "d").decisions()
    assert (last.needs_rewrite, last.question) == (True, "What kind?")


def test_the_marker_goes_whatever_space_is_around_it(whole, save):
    file = save({"data": [{"paragraphs": [{"context": f"{TEXT}\xa0CANNOTANSWER\n", "qas": []}]}]})
    assert whole(build_from_quac, file)[0][0].passage == TEXT


def test_canard_is_refused_by_name(whole, save):
    with pytest.raises(SqgError, match=r"is CANARD.*no passages"):
        whole(build_from_quac, save([{"History": [], "QuAC_dialog_id": "C_1", "Question": "Who?", "Rewrite": "Who?"}]))


@pytest.mark.parametrize(("name", "kept"), [("train-subset.json.gz", 2062), ("official-sample.json", 5)])
def test_real_files(whole, shared, name, kept):
    passages, _ = whole(build_from_quac, shared / "data" / "quac" / name)
    assert sum(len(passage.turns) for passage in passages) == kept
    assert not any("CANNOTANSWER" in passage.passage for passage in passages)
