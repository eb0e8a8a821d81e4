"""`Asker` around a model that shows what it was given, and with the real QA model."""

from itertools import repeat
from types import SimpleNamespace

import pytest
from transformers import DistilBertConfig, DistilBertModel

from sqg_data import SqgError
from sqg_models import Asked, Asker
from sqg_models.asking import asker
from sqg_models.asking.passages import LONGEST, MAX_TEXT_CHARACTERS, split_into_chunks
from sqg_models.linguistics.qa_reader import Reader, answer_f1

TEXT = "Mira Holt keeps bees in Norway. She sold 40 jars in 2019."


class Scripted:
    """Asks the question listed for an answer, or else repeats the answer as its passage has it."""

    settings = SimpleNamespace(generation_batch_size=32)

    def __init__(self, questions):
        self.questions = questions
        self.passages = []

    def ask(self, passages):
        self.passages += passages
        return [
            [self.questions.get(turn.answer, f"{each.passage[turn.start : turn.end]}?") for turn in each.turns]
            for each in passages
        ]


@pytest.fixture
def scripted(monkeypatch):
    def make(questions=(), **options):
        model = Scripted(dict(questions))
        monkeypatch.setattr(asker, "load_for_asking", lambda *_: model)
        return Asker("run", **options), model

    return make


def test_a_long_text_is_asked_in_passages_and_answers_keep_their_order(scripted):
    text = "\ufeff" + "\r\n".join(f"Boat {number} left the harbour at dawn." for number in range(2000))
    boundary = split_into_chunks(text)[0].end
    asking, model = scripted()
    turns = asking.ask(text, ["Boat 1999", "Boat 0", (boundary - 5, boundary + 6), "Boat 1998"]).turns
    assert [turn.answer for turn in turns] == ["Boat 1999", "Boat 0", "dawn.\r\nBoat", "Boat 1998"]
    assert all(turn.question == f"{text[turn.start : turn.end]}?" for turn in turns)
    assert len(model.passages) == 2
    assert all(len(passage.passage) <= 2 * LONGEST for passage in model.passages)

    picked = asking.ask(text, count=100).turns
    assert len(picked) == 100
    assert all(turn.question == f"{text[turn.start : turn.end]}?" for turn in picked)


def test_texts_are_asked_lazily_and_together_as_they_would_be_alone(scripted):
    asking, model = scripted()
    results = list(asking.ask_each([TEXT, "", "... !", TEXT, TEXT], [2, None, 3, 0, None]))
    empty = Asked((), ())
    assert results == [asking.ask(TEXT, count=2), empty, empty, empty, asking.ask(TEXT)]

    model.passages.clear()
    assert next(asking.ask_each(repeat(TEXT))) == results[-1]
    assert 1 < len(model.passages) < 1000


def test_one_string_is_one_answer_and_no_answers_are_none(scripted):
    asking, _ = scripted()
    assert [turn.answer for turn in asking.ask(TEXT, "bees").turns] == ["bees"]
    assert asking.ask(TEXT, []).turns == ()


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("\ufeff \r\n", {}, "empty"),
        ("... !", {}, "no phrase"),
        ("a\ud800", {}, "surrogate pair at offset 1"),
        pytest.param("a" * (MAX_TEXT_CHARACTERS + 1), {}, "limit of 5,000,000", id="long"),
        (TEXT, {"count": 0}, "at least 1"),
        (TEXT, {"count": 1, "answers": ["bees"]}, "one or the other"),
    ],
)
def test_bad_input_is_explained(scripted, text, options, message):
    with pytest.raises(SqgError, match=message):
        scripted()[0].ask(text, **options)


def test_the_check_drops_questions_that_miss_and_tries_spares(scripted):
    questions = {
        "Mira Holt": "What does she keep?",
        "bees": "What does she keep?",
        "Norway": "",
        "40 jars": "How many jars did she sell?",
    }
    asking, _ = scripted(questions, check=True)
    given = asking.ask(TEXT, ["40 jars", "Mira Holt", "Norway", "bees"])
    assert [turn.answer for turn in given.turns] == ["40 jars", "bees"]
    assert [turn.answer for turn in given.dropped] == ["Mira Holt", "Norway"]

    picked = asking.ask(TEXT, count=2)
    assert len(picked.turns) == 2
    assert "Mira Holt" in [turn.answer for turn in picked.dropped]
    assert picked.turns[0].end <= picked.turns[1].start


def test_the_reader_answers_each_question_from_its_own_context():
    questions = ["When did she sell jars?", "Who?", "Where does she keep bees?"]
    contexts = [TEXT + " Nothing else happened." * 8, "🐝 It was Zoë.", TEXT]
    found = Reader().answer(questions, contexts)
    assert [span.of(context) for span, context in zip(found, contexts, strict=True)] == ["2019", "Zoë", "Norway"]


def test_a_model_without_a_trained_qa_head_is_refused(scripted, tmp_path):
    DistilBertModel(DistilBertConfig(vocab_size=9, dim=4, n_layers=1, n_heads=1, hidden_dim=4)).save_pretrained(
        tmp_path
    )
    with pytest.raises(SqgError, match="not trained to answer questions"):
        scripted(check=True, settings={"qa_model": str(tmp_path)})


@pytest.mark.parametrize(
    ("found", "intended", "f1"),
    [("The well-known Bee!", "wellknown bee", 1), ("bee bee hive", "bee", 0.5), ("two", "2", 0), ("a", ".", 1)],
)
def test_f1_is_coqas(found, intended, f1):
    assert answer_f1(found, intended) == f1
