import json

import pytest

from cli import sqg
from sqg_data import Prediction
from sqg_data.predictions import write_predictions
from sqg_models import evaluate
from sqg_models.evaluation import aspects
from sqg_models.evaluation.aspects import PronounAccuracy, Share
from sqg_models.evaluation.joining import PredictedTurn
from tests.helpers import make_dataset, make_passage, refusal, run
from tests.sqg_models.tiny import PASSAGES

BEES = make_passage(
    "Mira keeps bees behind a barn. She sells honey on Fridays.",
    [("Who keeps bees?", "Mira"), ("What does she sell?", "honey"), ("When does she sell honey?", "on Fridays")],
)
# Only the second leads to its own answer.
ASKED = [Prediction("p", 1, "When does she sell honey?"), Prediction("p", 2, "What is sold?"), Prediction("p", 3, "")]


def turns(*pairs, passage_id="p"):
    return [PredictedTurn(passage_id, turn_id, *pair) for turn_id, pair in enumerate(pairs)]


@pytest.fixture
def files(tmp_path):
    write_predictions(tmp_path / "asked.jsonl", ASKED)
    return tmp_path / "asked.jsonl", make_dataset(tmp_path / "dataset", test=[BEES])


def test_a_repeat_is_of_the_same_words_in_the_same_passage():
    first = turns(("Who ran?", "Who?"), ("who ran", "Where?"), ("WHO RAN ?", "Who?"), ("Who ran off?", "Why?"))
    assert aspects.repeated(first + turns(("Who ran?", "Who?"), passage_id="q")) == Share(40, 20)


@pytest.mark.parametrize(
    ("question", "is_generic"),
    [
        ("What did he do next?", True),
        ("Why didn’t they?", True),
        ("why did n't they ?", True),
        ("What's that?", True),
        ("Why can't she?", True),
        ("How many?", True),
        ("", True),
        ("What did he buy?", False),
        ("Who is Zoë?", False),
        ("And in 1952?", False),
    ],
)
def test_a_generic_question_has_no_word_of_its_own(question, is_generic):
    assert aspects.generic(turns((question, "Who keeps bees?"))) == Share(100 * is_generic, 0)


def test_pronouns_are_judged_where_both_questions_have_one():
    judged = turns(
        ("What's his name?", "Who is he?"),
        ("What did she say?", "What did he tell her?"),
        ("What did he give them?", "What did he give?"),
        ("Where is it?", "Where are they?"),
    )
    unjudged = turns(("Where is he?", "Where is the hen?"), ("Who?", "Who is she?"), ("Why?", "Why is it?"), ("?", "?"))
    assert aspects.pronoun_accuracy(judged + unjudged) == PronounAccuracy(50, 4)
    assert aspects.pronoun_accuracy(unjudged) == PronounAccuracy(None, 0)
    assert aspects.with_pronoun(judged + unjudged) == Share(62.5, 75)


def test_only_each_passages_first_question_is_an_opening():
    asked = [("a", "Who is he?", "Who is Tom?"), ("a", "Why?", "Why is he?"), ("b", "What fell?", "What fell?")]
    series = [PredictedTurn(passage, number, *pair) for number, (passage, *pair) in enumerate(asked)]
    assert aspects.opening_with_pronoun(series) == Share(50, 0)


def test_the_shares_are_always_reported_and_recovery_on_request(files):
    result = json.loads(run(sqg, "evaluate", *files, "--no-meteor", "--json").stdout)
    assert result["generic"] == {"generated": pytest.approx(100 / 3), "reference": 0}
    assert result["recovery"] is None

    table = run(sqg, "evaluate", *files, "--no-meteor", "--qa", "--set", "qa_min_f1=0.5").stdout
    lines = [" ".join(line.split()) for line in table.splitlines()]
    assert {"Generic 33.33 0.00", "With a pronoun 33.33 66.67", "Answer recovered 33.33 100.00"} < set(lines)
    assert "qa_min_f1=0.5" in table
    assert 'QA floor: "What?"' in table


def test_a_partly_recovered_answer_counts_up_to_the_threshold(tmp_path):
    passage = make_passage("Mira keeps bees behind a barn.", [("Who keeps bees?", "Mira keeps bees")])
    dataset, asked = make_dataset(tmp_path / "dataset", test=[passage]), [Prediction("p", 1, "Who keeps bees?")]
    lenient, strict = (
        evaluate(asked, dataset, meteor=False, qa=True, qa_settings={"qa_min_f1": least}).recovery
        for least in (0.5, 0.6)
    )
    assert (lenient.f1.generated, lenient.recovered.generated, strict.recovered.generated) == (50, 100, 0)


def test_the_floor_is_what_a_system_that_only_asks_what_recovers(tiny_dataset):
    asked = [Prediction(passage.id, turn.turn_id, "What?") for passage in PASSAGES for turn in passage.turns]
    recovery = evaluate(asked, tiny_dataset, meteor=False, qa=True).recovery
    assert 0 < recovery.floor.recovered == recovery.recovered.generated < recovery.recovered.reference
    assert recovery.floor.f1 == recovery.f1.generated


def test_settings_of_the_qa_model_are_checked(files):
    assert "Add --qa" in refusal(sqg, "evaluate", *files, "--set", "qa_reach=50")
    assert "Did you mean 'qa_reach'" in refusal(sqg, "evaluate", *files, "--no-meteor", "--qa", "--set", "qa_rech=50")
