"""What every model in `sqg models` must do."""

import pytest
import torch

import sqg_models
from sqg_data.predictions import read_predictions
from sqg_models.generation import ask_blind
from sqg_models.models import MODELS, model_class
from sqg_models.settings.base import resolve
from sqg_models.training.precision import mixed_precision
from tests.helpers import make_passage
from tests.sqg_models.tiny import PASSAGES, loss_of, questions_of, tiny_model, tiny_settings, with_questions

pytestmark = pytest.mark.parametrize("name", MODELS)


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
def test_learns_a_tiny_corpus_and_reloads(name, device, tiny_dataset, tmp_path):
    if torch.cuda.is_available() != (device == "cuda"):
        pytest.skip(f"training does not choose the {device} device on this machine")
    settings = tiny_settings(name, epochs=120, validate_every=120)
    sqg_models.train(tiny_dataset, model=name, output=tmp_path / "run", settings=settings)
    for beam_size in (1, 3):
        output = tmp_path / "asked.jsonl"
        sqg_models.generate(tmp_path / "run", tiny_dataset, output=output, settings={"beam_size": beam_size})
        asked = [prediction.question for prediction in read_predictions(output)]
        assert asked == [question for questions in questions_of(PASSAGES) for question in questions]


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


def test_reference_questions_change_no_prediction(name):
    model = tiny_model(name)
    assert ask_blind(model, PASSAGES) == ask_blind(model, [with_questions(p, "Who else?") for p in PASSAGES])


def test_mixed_precision_gives_nearly_the_same_loss(name):
    model = tiny_model(name, precision="bf16")
    with mixed_precision(model), torch.backends.mkldnn.flags(enabled=False, allow_tf32=None):
        mixed = loss_of(model, PASSAGES)
    full = loss_of(model, PASSAGES)
    assert mixed != full
    torch.testing.assert_close(mixed, full, rtol=0.03, atol=0)


def test_presets_are_valid_and_settings_are_explained(name):
    kind = model_class(name)
    for preset in kind.presets.values():
        resolve(kind.settings_type, {**kind.presets["default"], **preset})
    assert [key for key, setting in kind.describe_settings().items() if not setting["description"]] == []
