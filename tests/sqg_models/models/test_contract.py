"""What every model in `sqg models` must do. `test_learning.py` has each of them learn a task."""

import pytest
import torch

from sqg_models.contract import check_model, reads_references
from sqg_models.generation import ask_blind
from sqg_models.models import MODELS, model_class
from sqg_models.precision import mixed_precision
from tests.helpers import make_passage
from tests.sqg_models.tiny import PASSAGES, loss_of, tiny_model, tiny_settings

pytestmark = pytest.mark.parametrize("name", MODELS)


def test_it_passes_the_checks_that_a_users_model_must(name):
    check_model(name, tiny_settings(name))
    if "gold_history" in model_class(name).settings_type.model_fields:
        assert reads_references(tiny_model(name, gold_history=True))


def test_even_untrained_it_gives_one_question_for_each_answer(name):
    forty_sentences = " ".join(["Ann met Bob.", *["Nothing else happened."] * 38, "Zoë left at 5 p.m. 🐝"])
    passages = [
        make_passage(forty_sentences, [("?", "Zoë"), ("?", "Ann"), ("?", "Bob"), ("?", "Bob. Nothing"), ("?", "Ann")]),
        make_passage("No turn is left here.", []),
        make_passage("word " * 900 + "end", [("?", "end"), ("?", "word " * 300 + "word"), ("?", "wo")]),
    ]
    asked = ask_blind(tiny_model(name), passages)
    assert [len(questions) for questions in asked] == [5, 0, 3]
    for question in asked[0] + asked[2]:
        assert question.endswith("?")
        assert not any(special in question for special in ("[unk]", "[sep]", "[pad]", "[p]", "<"))


def test_mixed_precision_gives_nearly_the_same_loss(name):
    model = tiny_model(name, precision="bf16")
    with mixed_precision(model):
        mixed = loss_of(model, PASSAGES)
    full = loss_of(model, PASSAGES)
    assert mixed != full
    torch.testing.assert_close(mixed, full, rtol=0.03, atol=0)
