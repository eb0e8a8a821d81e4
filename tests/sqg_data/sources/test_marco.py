import pytest

from cli import sqg_data
from sqg_data import SqgError, build_from_marco
from tests.helpers import run

SELECTED = "Ants walk 3.5 miles. Flies live 5 days. Bees live 5 weeks. No bee lives in The Alps."
OTHER = "Bees live in Peru."


def query(*answers):
    passages = [{"is_selected": 0, "passage_text": OTHER}, {"is_selected": 1, "passage_text": SELECTED}]
    return {"query_id": 7, "query": "how long do bees live", "passages": passages, "answers": list(answers)}


@pytest.mark.parametrize(
    ("answers", "sentence", "span"),
    [
        (["5"], "Bees live 5 weeks.", "5"),
        (["the  alps."], "No bee lives in The Alps.", "The Alps"),
        (["A month", "5 days"], "Flies live 5 days.", "5 days"),
    ],
)
def test_the_passage_is_the_sentence_that_holds_the_answer(whole, save, answers, sentence, span):
    (passage,), _ = whole(build_from_marco, save([query(*answers)]))
    assert (passage.id, passage.passage, passage.turns[0].answer) == ("7", sentence, span)


@pytest.mark.parametrize(
    ("answers", "reason"),
    [
        (["No"], "yes_no"),
        ([], "unanswerable"),
        (["No Answer Present."], "unanswerable"),
        (["3"], "not_a_span"),
        (["Peru"], "not_a_span"),
    ],
)
def test_deletions(whole, save, answers, reason):
    _, (decision,) = whole(build_from_marco, save([query(*answers)]))
    assert decision.reason == reason


def test_every_layout_gives_one_result(whole, save):
    official = query("5")
    hub = official | {"passages": {"is_selected": [0, 1], "passage_text": [OTHER, SELECTED]}}
    columns = {name: {"0": value} for name, value in official.items()}
    assert whole(build_from_marco, save(official)) == whole(build_from_marco, save(hub))
    assert whole(build_from_marco, save(official)) == whole(build_from_marco, save(columns))


@pytest.mark.parametrize(
    ("passages", "message"),
    [([], "has no passage"), ({"is_selected": [1], "passage_text": []}, "passages: its lists differ in length")],
)
def test_faults_are_named(whole, save, passages, message):
    with pytest.raises(SqgError, match=message):
        whole(build_from_marco, save([query("5") | {"passages": passages}]))


def test_the_card_gives_the_terms(save, tmp_path):
    run(sqg_data, "build-from-marco", save([query("5")]), "-o", tmp_path / "d")
    assert "non-commercial" in (tmp_path / "d" / "README.md").read_text()


def test_the_real_sample(whole, shared):
    passages, decisions = whole(build_from_marco, shared / "data" / "marco" / "sample.json")
    assert len(passages) == 200
    assert sum(decision.keep for decision in decisions) >= 120


def test_a_withheld_selection_means_that_every_passage_is_searched(whole, save):
    hub = query("Peru") | {"passages": {"is_selected": [-1, -1], "passage_text": [OTHER, SELECTED]}}
    assert whole(build_from_marco, save([hub]))[0][0].passage == OTHER


def test_a_document_past_the_limit_is_told_of_the_parquet_files(whole, save, monkeypatch):
    monkeypatch.setattr("sqg_data.io.json_files.MAX_DOCUMENT_CHARACTERS", 100)
    with pytest.raises(SqgError, match=r"limit of 100 characters.*Parquet files of Hugging Face's microsoft/ms_marco"):
        whole(build_from_marco, save({name: {"0": value} for name, value in query("5").items()}))
