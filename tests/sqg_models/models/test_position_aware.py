import pytest
import torch

from sqg_models.inputs.vocabulary import START, UNKNOWN
from sqg_models.models.position_aware import COPY, FARTHEST, FROM_INTERROGATIVES, INTERROGATIVES, distances_from_answer
from tests.sqg_models.tiny import PASSAGES, tiny_model


def first_word_probabilities(model, mode):
    with torch.no_grad():
        model.switch.bias[mode] = 50
        memory, state = model.encode(model.collate(model.examples(PASSAGES[:1])))
        return model.step(torch.full((3,), START), memory, state)[0].exp()


def test_distance_counts_from_the_nearer_end_of_the_answer():
    distances = distances_from_answer(torch.tensor([[0, 0, 1, 2, 0, 0] + [0] * 30]))
    assert distances[0, :6].tolist() == [2, 1, 0, 0, 1, 2]
    assert distances.max() == FARTHEST


def test_the_third_mode_writes_only_interrogatives():
    model = tiny_model("position-aware")
    ids = {model.vocabulary.ids.get(word, UNKNOWN) for word in INTERROGATIVES}
    assert first_word_probabilities(model, FROM_INTERROGATIVES)[:, sorted(ids)].sum(1) == pytest.approx([1, 1, 1])


def test_copying_follows_the_attention_that_reads_distances():
    model = tiny_model("position-aware")
    before = first_word_probabilities(model, COPY)
    model.attention.score.weight.data.normal_()
    torch.testing.assert_close(first_word_probabilities(model, COPY), before)
    model.distances.weight.data.normal_()
    assert not torch.allclose(first_word_probabilities(model, COPY), before)
