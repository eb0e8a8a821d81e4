import pytest
import torch

from sqg_data import SqgError
from sqg_models.inputs.words import question_words
from sqg_models.linguistics.masked_lm import PRONOUNS
from sqg_models.models.dual_graph.pronouns import coarsen, fill_placeholders
from tests.helpers import make_passage

DISTILBERT = "distilbert/distilbert-base-uncased"
SISTER = make_passage(
    "My sister is a nurse. She lost her keys in the garden.",
    [("Who is a nurse?", "My sister"), ("Where did she lose her keys?", "in the garden")],
)
FARMERS = make_passage("The farmers were tired. They sold their horses.", [("What did they sell?", "horses")])


def refill(passages, model=DISTILBERT):
    coarse = [[coarsen(question_words(turn.question)) for turn in passage.turns] for passage in passages]
    filled = fill_placeholders(passages, coarse, model, torch.device("cpu"))
    return [" ".join(words) for questions in filled for words in questions]


def test_pronouns_come_from_the_passage():
    assert refill([SISTER, FARMERS]) == ["who is a nurse", "where did she lose her keys", "what did they sell"]


def test_earlier_turns_decide_between_two_people():
    text = "A boy lived next to a girl. There was cake for tea."
    about = [
        make_passage(text, [("Who was hungry?", who), ("What was his wish?", "cake")]) for who in ("A boy", "a girl")
    ]
    assert refill(about)[1::2] == ["what was his wish", "what was her wish"]


def test_a_mask_in_the_users_text_stays_text_and_long_text_is_cut():
    text = f"{'x-' * 2000}. [MASK] of Zorro is a film. The farmers sold their horses."
    (question,) = refill([make_passage(text, [("What did they sell?", "horses")])])
    assert question == "what did they sell"


def test_without_a_model_no_placeholder_is_left():
    assert refill([FARMERS], model=None)[0].split()[2] in PRONOUNS


def test_a_model_that_cannot_be_loaded_names_the_setting(tmp_path):
    with pytest.raises(SqgError, match="pronoun_model"):
        refill([FARMERS], model=str(tmp_path))
