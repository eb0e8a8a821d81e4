import pytest
import torch
from transformers import AutoTokenizer, T5Config, T5ForConditionalGeneration

from sqg_models.backbones.loading import Backbone
from sqg_models.backbones.smoothing import smooth
from tests.sqg_models.tiny import tiny_backbone

SAMPLES = [("Mira keeps bees behind a barn.", "What does Mira keep?"), ("Nine boats sank.", "How many?")]


def t5(activation="gated-gelu", *, tied=False):
    torch.manual_seed(0)
    sizes = {"d_model": 32, "d_kv": 8, "d_ff": 64, "num_layers": 2, "num_heads": 4}
    model = T5ForConditionalGeneration(T5Config(**sizes, feed_forward_proj=activation, decoder_start_token_id=0))
    if not tied:
        model.lm_head.weight = torch.nn.Parameter(torch.randn_like(model.lm_head.weight))
    return Backbone(model.eval(), AutoTokenizer.from_pretrained(tiny_backbone()))


def logits(backbone, text="A baker found the dog.", target="Who found it?"):
    with torch.no_grad():
        return backbone.model(**backbone.tokenizer(text, text_target=target, return_tensors="pt")).logits


@pytest.mark.parametrize("tied", [False, True])
@pytest.mark.parametrize("activation", ["gated-gelu", "relu", "gelu"])
def test_smoothing_changes_the_weights_but_not_the_function(activation, tied):
    backbone = t5(activation, tied=tied)
    query = backbone.model.encoder.block[0].layer[0].SelfAttention.q
    before, weights = logits(backbone), query.weight.clone()
    smooth(backbone, SAMPLES)
    assert not torch.allclose(query.weight, weights, rtol=0.01)
    torch.testing.assert_close(logits(backbone), before, rtol=1e-3, atol=1e-3)


def test_an_outlying_channel_is_brought_towards_the_others():
    backbone, seen = t5(), []
    layer = backbone.model.encoder.block[0].layer[0]
    layer.layer_norm.weight.data[3] = 400
    layer.SelfAttention.q.register_forward_pre_hook(lambda _, inputs: seen.append(inputs[0].abs().amax((0, 1))))
    logits(backbone)
    smooth(backbone, SAMPLES)
    logits(backbone)
    before, after = (ranges.max() / ranges.median() for ranges in (seen[0], seen[-1]))
    assert after < before / 10
