import math
from dataclasses import replace

import pytest
import torch

from sqg_models.generation import ask_blind
from sqg_models.linguistics import back_translation
from sqg_models.linguistics.back_translation import DEFAULT_TRANSLATOR, BackTranslator
from tests.sqg_models.tiny import PASSAGES, tiny_model


def losses(model, example, **changes):
    return model(model.collate([replace(example, **changes)]), 0.0)


@pytest.fixture
def model_and_example():
    example = tiny_model("qg-pg").examples(PASSAGES)[0]
    return tiny_model("qg-pg", min_loss=True, paraphrase_weight=0.3), example


def test_training_takes_the_likelier_of_a_question_and_its_paraphrase(model_and_example):
    model, example = model_and_example
    likely, unlikely = ["who", "who"], ["why", "why"]
    model.output.bias.data[model.vocabulary.ids["who"]] = 5
    of_likely, of_unlikely = (losses(model, example, target=each)["likelihood"] for each in (likely, unlikely))
    assert losses(model, example, target=unlikely, question_paraphrase=likely)["likelihood"] == of_unlikely > of_likely
    for target, paraphrase in ((likely, unlikely), (unlikely, likely)):
        found = losses(model.train(), example, target=target, question_paraphrase=paraphrase)["likelihood"]
        torch.testing.assert_close(found, of_likely)


def test_the_second_decoder_shares_the_encoder_and_is_drawn_towards_the_first(model_and_example):
    model, example = model_and_example
    found = losses(model, example)
    layers = [model.encoder.forwards[0].weight_ih_l0, model.decoder.lstm.weight_ih]
    encoder, question_decoder = torch.autograd.grad(found["paraphrase"], layers, allow_unused=True)
    assert encoder.any()
    assert question_decoder is None
    model.paraphrase_decoder.lstm.load_state_dict(model.decoder.lstm.state_dict())
    assert losses(model, example)["sharing"] == 0 < found["sharing"]


def test_a_longer_sentence_gives_the_other_tasks_no_more_weight(model_and_example):
    model, example = model_and_example
    for layer in (model.next_word, model.previous_word):
        for weights in layer.parameters():
            weights.data.zero_()
    per_word = 2 * math.log(model.vocabulary.question_size)  # both directions now guess evenly
    assert losses(model, example)["language_model"].item() == pytest.approx(0.6 * example.target_tokens * per_word)
    short, long = (losses(model, example, sentence_paraphrase=["who"] * words)["paraphrase"] for words in (5, 20))
    assert long.item() == pytest.approx(short.item(), rel=0.2)


def test_the_language_model_cannot_see_the_word_that_it_predicts(model_and_example):
    model, example = model_and_example
    seen = []
    model.next_word.register_forward_hook(lambda _, inputs, logits: seen.append(logits[0]))
    for words in (["mira", "keep", "bees", "."], ["mira", "keep", "honey", "."]):
        losses(model, example, source=replace(example.source, words=words))
    assert [torch.equal(*pair) for pair in zip(*seen, strict=True)] == [True, True, False, False]


def test_generating_loads_no_translator():
    assert ask_blind(tiny_model("qg-pg", min_loss=True, translation_model="absent"), PASSAGES)


@pytest.mark.parametrize("has_fast_extra", [True, False])
def test_a_real_round_trip_gives_english_about_the_same_things(has_fast_extra, monkeypatch):
    monkeypatch.setattr(back_translation, "has_ctranslate2", lambda: has_fast_extra)
    texts = ["The children played in the garden all day.", "Where does your brother live?"]
    sentence, question = BackTranslator(DEFAULT_TRANSLATOR, torch.device("cpu")).paraphrase(texts)
    assert "garden" in sentence
    assert "brother" in question
