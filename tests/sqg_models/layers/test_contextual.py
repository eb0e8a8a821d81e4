import pytest
import torch
from transformers import AutoModel, AutoTokenizer

from sqg_data.errors import SqgError
from sqg_models.layers.contextual import LayerMix
from tests.sqg_models.tiny import tiny_backbone

MODEL = "sentence-transformers/all-MiniLM-L6-v2"


def test_a_word_is_the_mean_of_its_pieces_in_the_chosen_layers():
    mix = LayerMix(MODEL).train()
    mix.layer_scores.data[[2, 5]] = 50.0
    vectors = mix(mix.tokenize([["Hi"], ["Ann", "photosynthesises", "daily"]]), words=3)

    pieces = AutoTokenizer.from_pretrained(MODEL)("Ann photosynthesises daily", return_tensors="pt")
    layers = AutoModel.from_pretrained(MODEL)(**pieces, output_hidden_states=True).hidden_states
    _, ann, *long_word, daily, _ = (layers[2][0] + layers[5][0]) / 2
    assert len(long_word) > 1
    expected = torch.stack([ann, sum(long_word) / len(long_word), daily])
    torch.testing.assert_close(vectors[1], expected, atol=1e-4, rtol=1e-4)
    assert not vectors[0, 1:].any()


def test_words_without_pieces_or_beyond_the_models_reach_are_zero():
    mix = LayerMix(MODEL)
    (vectors,) = mix(mix.tokenize([["\u200b", *["word"] * 520]]), words=521)
    assert vectors.any(-1).tolist() == [False] + [True] * 510 + [False] * 10


def test_a_model_that_is_no_encoder_is_refused():
    with pytest.raises(SqgError, match="not an encoder like BERT"):
        LayerMix(tiny_backbone())
