"""What every model in `sqg models` must do. `test_learning.py` has each of them learn a task."""

import pytest
import torch

from sqg_models.generation import ask_blind
from sqg_models.models import MODELS, model_class
from sqg_models.precision import mixed_precision
from sqg_models.settings.base import resolve
from tests.helpers import make_passage
from tests.sqg_models.tiny import PASSAGES, loss_of, tiny_model, with_questions

pytestmark = pytest.mark.parametrize("name", MODELS)


def test_padding_and_batch_mates_change_nothing(name):
    model = tiny_model(name)
    alone = sum(model(model.collate([example]), 1.0)["likelihood"] for example in model.examples(PASSAGES))
    torch.testing.assert_close(loss_of(model, PASSAGES), alone, rtol=1e-5, atol=1e-4)
    assert ask_blind(model, PASSAGES) == [ask_blind(model, [passage])[0] for passage in PASSAGES]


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


def trace_of_asking(model, passages):
    """The questions, and the norm of each linear layer's every output: a small leak changes no untrained question."""
    norms = []
    for layer in model.modules():
        if isinstance(layer, torch.nn.Linear):
            layer.register_forward_hook(lambda _layer, _inputs, output: norms.append(output.norm().item()))
    with torch.inference_mode():
        return model.ask(passages), norms


def reads_references(name, **changes):
    """The model is handed them here. `generate` blanks them, which would hide a leak from this test."""
    others = [with_questions(passage, "Who else?") for passage in PASSAGES]
    questions, norms = trace_of_asking(tiny_model(name, **changes), PASSAGES)
    other_questions, other_norms = trace_of_asking(tiny_model(name, **changes), others)
    return questions != other_questions or norms != pytest.approx(other_norms, rel=1e-5)  # rows may be sorted otherwise


def test_reference_questions_reach_predictions_only_with_gold_history(name):
    assert not reads_references(name)
    if "gold_history" in model_class(name).settings_type.model_fields:
        assert reads_references(name, gold_history=True)


def test_mixed_precision_gives_nearly_the_same_loss(name):
    model = tiny_model(name, precision="bf16")
    with mixed_precision(model):
        mixed = loss_of(model, PASSAGES)
    full = loss_of(model, PASSAGES)
    assert mixed != full
    torch.testing.assert_close(mixed, full, rtol=0.03, atol=0)


def test_presets_are_valid_and_settings_are_explained(name):
    kind = model_class(name)
    for preset in kind.presets.values():
        resolve(kind.settings_type, {**kind.presets["default"], **preset})
    assert [key for key, setting in kind.describe_settings().items() if not setting["description"]] == []
