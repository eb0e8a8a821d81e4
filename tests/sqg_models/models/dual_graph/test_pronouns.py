import json

import pytest
import torch

from recipes.pronouns.examples import Style, from_questions, from_rewrites, from_running_text
from recipes.pronouns.train import Source, fit
from sqg_data import SqgError
from sqg_models.inputs.words import question_words
from sqg_models.linguistics.masked_lm import PRONOUNS
from sqg_models.models.dual_graph.pronouns.classifier import InputEmbeddings, PronounClassifier
from sqg_models.models.dual_graph.pronouns.filling import CLASSIFIER, fill_placeholders
from sqg_models.models.dual_graph.pronouns.gaps import PLACEHOLDER, coarsen
from tests.helpers import make_passage

DISTILBERT = "distilbert/distilbert-base-uncased"
SISTER = make_passage(
    "My sister is a nurse. She lost her keys in the garden.",
    [("Who is a nurse?", "My sister"), ("Where did she lose her keys?", "in the garden")],
)
FARMERS = make_passage("The farmers were tired. They sold their horses.", [("What did they sell?", "horses")])


either_model = pytest.mark.parametrize("model", [CLASSIFIER, DISTILBERT])


def refill(passages, model):
    coarse = [[coarsen(question_words(turn.question)) for turn in passage.turns] for passage in passages]
    filled = fill_placeholders(passages, coarse, model, torch.device("cpu"))
    return [" ".join(words) for questions in filled for words in questions]


@either_model
def test_pronouns_come_from_the_passage(model):
    assert refill([SISTER, FARMERS], model) == ["who is a nurse", "where did she lose her keys", "what did they sell"]


@either_model
def test_earlier_turns_decide_between_two_people(model):
    text = "A boy lived next to a girl. There was cake for tea."
    about = [
        make_passage(text, [("Who was hungry?", who), ("What was his wish?", "cake")]) for who in ("A boy", "a girl")
    ]
    assert refill(about, model)[1::2] == ["what was his wish", "what was her wish"]


@either_model
def test_a_mask_in_the_users_text_stays_text_and_long_text_is_cut(model):
    text = f"{'x-' * 2000}. [MASK] of Zorro is a film. The farmers sold their horses."
    (question,) = refill([make_passage(text, [("What did they sell?", "horses")])], model)
    assert question == "what did they sell"


@pytest.mark.parametrize("text", ["x", "\u200b bees \ufffd", "[p] [p]", "!"])
def test_odd_text_still_gets_a_pronoun(text):
    (question,) = refill([make_passage(text, [("It?", text.split()[-1])])], CLASSIFIER)
    assert question in PRONOUNS


def test_without_a_model_no_placeholder_is_left():
    assert refill([FARMERS], model=None)[0].split()[2] in PRONOUNS


def test_a_model_that_cannot_be_loaded_names_the_setting(tmp_path):
    with pytest.raises(SqgError, match="pronoun_model"):
        refill([FARMERS], model=str(tmp_path))


def test_no_example_shows_the_pronoun_that_it_asks_for(tmp_path):
    rewrites = tmp_path / "canard.jsonl"
    rewrites.write_text(json.dumps({"question": "Did she sell them?", "rewrite": "Did Ada sell them?"}) + "\n")
    asked = list(from_rewrites(rewrites))
    assert [PRONOUNS[example.pronoun] for example in asked] == ["she", "them"]
    assert asked[1].gap.words == ["did", "ada", "sell", PLACEHOLDER, "?"]

    they, their = from_running_text([FARMERS])
    assert (PRONOUNS[they.pronoun], PRONOUNS[their.pronoun]) == ("they", "their")
    assert they.gap.words == ["the", "farmers", "were", "tired", "."]
    assert their.gap.neighbours == [PLACEHOLDER, "sold", "horses", "."]


def test_the_recipe_learns_its_examples_whatever_their_batch_mates():
    examples = list(from_questions([SISTER, FARMERS], Style.COQA))
    classifier = PronounClassifier(InputEmbeddings(), fit([Source(examples, 3)], steps=40))
    gaps = [example.gap for example in examples]
    assert classifier.choose(gaps) == [classifier.choose([gap])[0] for gap in gaps] == ["she", "her", "they"]
