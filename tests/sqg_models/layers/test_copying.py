import torch
import torch.nn.functional as F

from sqg_models.inputs.vocabulary import PAD
from sqg_models.layers.copying import Pointer, likelihood_loss, next_word_log_probs


def test_a_repeated_source_word_collects_all_its_attention():
    pointer = Pointer(torch.tensor([0.2]), torch.tensor([[0.5, 0.3, 0.2]]), torch.tensor([[10, 7, 10]]))
    probs = next_word_log_probs(torch.zeros(1, 10), pointer).exp()[0]
    torch.testing.assert_close(probs[[6, 7, 10, 11]], torch.tensor([0.02, 0.02 + 0.8 * 0.3, 0.8 * 0.7, 0.0]))


def test_without_a_pointer_the_loss_is_smoothed_cross_entropy():
    torch.manual_seed(0)
    logits, targets = torch.randn(4, 9), torch.tensor([5, 8, PAD, 3])
    expected = F.cross_entropy(logits, targets, ignore_index=PAD, label_smoothing=0.1, reduction="sum")
    torch.testing.assert_close(likelihood_loss(logits, targets, smoothing=0.1), expected)
