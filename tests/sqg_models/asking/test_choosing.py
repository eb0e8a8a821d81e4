"""Choosing among candidates with a builtin's defaults: a scripted generator, with the real picker and QA model."""

from functools import cache
from types import SimpleNamespace

import pytest

from sqg_data import SqgError
from sqg_models import Asker
from sqg_models.asking import asker
from sqg_models.runs import builtins

TEXT = "Łukasz Holt keeps bees in Norway. The farm sold 40 jars of honey in 2019."
WHERE, WHEN = "Where does Łukasz Holt keep bees?", "When did the farm sell honey?"
CANDIDATES = {
    ("Norway", False): ["Where does he keep bees?", "Who keeps bees on the farm?", "Where does ukasz holt keep bees?"],
    ("2019", False): ["When?", "What happened in 2019?"],
    ("2019", True): [WHEN],
}


class OneQuestion:
    settings = SimpleNamespace(standalone=False, generation_batch_size=32)

    def __init__(self):
        self.answers = []

    def ask(self, passages):
        self.answers += [turn.answer for passage in passages for turn in passage.turns]
        return [[WHEN if turn.answer == "2019" else "Is it?" for turn in passage.turns] for passage in passages]


class SeveralQuestions(OneQuestion):
    def propose(self, turns, count, *, alone=False):
        found = (CANDIDATES.get((passage.turns[index].answer, alone), ["Is it?"]) for passage, index in turns)
        return [{question: 0.65 if question == WHEN else 0.8 for question in each} for each in found]


@pytest.fixture(scope="module", autouse=True)
def _models_load_once():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(builtins, "BUILTINS", ("builtin",))
        for name in ("Reader", "LearnedFinder"):
            patch.setattr(asker, name, cache(getattr(asker, name)))
        yield


@pytest.fixture
def asker_of(monkeypatch):
    def make(model, *run, **options):
        monkeypatch.setattr(asker, "load_for_asking", lambda *_: model)
        return Asker(*run, **options)

    return make


def pairs(turns):
    return [(turn.question, turn.answer) for turn in turns]


def test_failed_picks_are_replaced_and_the_first_sound_candidate_is_kept(asker_of):
    asked = asker_of(SeveralQuestions(), settings={"rounds": 10}).ask(TEXT, count=2)
    assert pairs(asked.turns) == [(WHERE, "Norway"), (WHEN, "2019")]
    assert {turn.question for turn in asked.dropped} <= {"Is it?"}


def test_a_doubtful_candidate_is_dropped_unless_its_answer_was_given(asker_of):
    asking = asker_of(SeveralQuestions(), settings={"rounds": 10, "min_confidence": 0.7})
    assert pairs(asking.ask(TEXT, count=2).turns) == [(WHERE, "Norway")]
    assert pairs(asking.ask(TEXT, ["2019"]).turns) == [(WHEN, "2019")]  # the only one that passes the screen


@pytest.mark.parametrize(("check", "kept"), [(False, 3), (None, 3), (True, 2)])
def test_a_given_answer_is_dropped_only_under_an_explicit_check(asker_of, check, kept):
    asked = asker_of(SeveralQuestions(), check=check).ask(TEXT, ["Norway", "2019", "bees"])
    assert pairs(asked.turns + asked.dropped) == [(WHERE, "Norway"), (WHEN, "2019"), ("Is it?", "bees")]
    assert len(asked.turns) == kept


def test_a_chat_model_is_vetted_too_and_asked_once_about_each_answer(asker_of):
    model = OneQuestion()
    asked = asker_of(model, "api:any", settings={"rounds": 10}).ask(TEXT, count=2)
    assert pairs(asked.turns) == [(WHEN, "2019")]
    assert len(model.answers) == len(set(model.answers)) > 2


def test_a_runs_folder_is_vetted_only_if_a_setting_asks(asker_of):
    assert len(asker_of(OneQuestion(), "run").ask(TEXT, count=2).turns) == 2
    assert {turn.question for turn in asker_of(OneQuestion(), "run", settings={"screen": True}).ask(TEXT).turns} <= {
        WHEN
    }
    with pytest.raises(SqgError, match="'candidates'"):
        asker_of(OneQuestion(), "run", settings={"candidates": 2})
