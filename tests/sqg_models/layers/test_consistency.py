import pytest
import torch
from torch.distributions import Categorical, kl_divergence

from sqg_models.inputs.vocabulary import PAD
from sqg_models.layers.consistency import consistent_losses
from sqg_models.layers.copying import Pointer, likelihood_loss
from tests.sqg_models.tiny import PASSAGES, tiny_model


def test_it_adds_the_symmetric_divergence_of_all_but_padding():
    torch.manual_seed(0)
    first, second, targets = torch.randn(3, 9), torch.randn(3, 9), torch.tensor([7, 8, PAD])
    losses = consistent_losses([(first, None), (second, None)], targets, smoothing=0.0, weight=3.0)
    p, q = Categorical(logits=first[:2]), Categorical(logits=second[:2])
    torch.testing.assert_close(losses["consistency"], 3 * (kl_divergence(p, q) + kl_divergence(q, p)).sum() / 2)
    mean = (likelihood_loss(first, targets) + likelihood_loss(second, targets)) / 2
    torch.testing.assert_close(losses["likelihood"], mean)


def test_two_pointers_disagree_only_if_they_are_on_different_words():
    def divergence(source):
        pointers = [Pointer(torch.tensor([0.5]), attention[None], torch.tensor([source])) for attention in torch.eye(2)]
        passes = [(torch.zeros(1, 9), pointer) for pointer in pointers]
        return consistent_losses(passes, torch.tensor([8]), smoothing=0.0, weight=1.0)["consistency"]

    assert divergence([9, 9]) == 0 < divergence([9, 10])


@pytest.mark.parametrize("name", ["copynet", "dual-graph"])
def test_a_model_runs_twice_in_training_and_once_in_validation(name):
    model = tiny_model(name, dropout=0.3, consistency_weight=1.0)
    batch = model.collate(model.examples(PASSAGES))
    assert list(model.eval()(batch, 0.0)) == ["likelihood"]
    assert model.train()(batch, 0.0)["consistency"] > 0
