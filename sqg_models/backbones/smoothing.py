"""SmoothQuant (Xiao et al. 2023) for T5, which makes a model fit for int8 without changing what it computes.

CTranslate2 rounds each token's activations to 255 levels, spaced by the largest. In T5 a few channels are far larger
than the rest, which then share a handful of levels. Dividing each channel by a factor where it is produced, and
multiplying the weights that read it by the same factor, shares the range between activations and weights.
"""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from sqg_models.backbones.loading import Backbone

MIGRATION_STRENGTH = 0.5  # the paper's alpha
_SMALLEST_RANGE = 1e-2  # of a channel, relative to the median: a channel that the samples left idle is not inflated


class _Link(NamedTuple):
    """Row c of `producer` scales channel c of the input of every one of `consumers`, and nothing else."""

    producer: Tensor  # (C,) or (C, D)
    consumers: Sequence[nn.Linear]


@torch.no_grad()
def smooth(backbone: Backbone, samples: Sequence[tuple[str, str]]) -> None:
    """Rescale a T5's weights in place, by its activations on `samples` of input and output. Others stay as they are."""
    if backbone.model.config.model_type != "t5":
        return
    links = list(_links(backbone.model))
    for link, activations in zip(links, _input_ranges(backbone, links, samples), strict=True):
        weights = torch.stack([layer.weight.abs().amax(0) for layer in link.consumers]).amax(0)  # (C,)
        factors = _floored(activations) ** MIGRATION_STRENGTH / _floored(weights) ** (1 - MIGRATION_STRENGTH)  # eq. 4
        factors /= factors.median()
        link.producer.div_(factors if link.producer.dim() == 1 else factors[:, None])
        for layer in link.consumers:
            layer.weight.mul_(factors)


def _links(model: Any) -> Iterator[_Link]:
    for block in (*model.encoder.block, *model.decoder.block):
        first, feed_forward = block.layer[0], block.layer[-1]
        attention, dense = first.SelfAttention, feed_forward.DenseReluDense
        inputs = [dense.wi_0, dense.wi_1] if model.config.is_gated_act else [dense.wi]
        yield _Link(attention.v.weight, [attention.o])
        yield _Link(first.layer_norm.weight, [attention.q, attention.k, attention.v])
        if model.config.is_gated_act or model.config.dense_act_fn == "relu":  # only then does a factor pass through
            yield _Link(inputs[-1].weight, [dense.wo])
        yield _Link(feed_forward.layer_norm.weight, inputs)

    cross = [block.layer[1] for block in model.decoder.block]
    for layer in cross:
        yield _Link(layer.EncDecAttention.v.weight, [layer.EncDecAttention.o])
        yield _Link(layer.layer_norm.weight, [layer.EncDecAttention.q])
    memory_readers = [each for layer in cross for each in (layer.EncDecAttention.k, layer.EncDecAttention.v)]
    yield _Link(model.encoder.final_layer_norm.weight, memory_readers)
    if model.lm_head.weight is not model.shared.weight:
        yield _Link(model.decoder.final_layer_norm.weight, [model.lm_head])


def _input_ranges(backbone: Backbone, links: Sequence[_Link], samples: Sequence[tuple[str, str]]) -> list[Tensor]:
    """For each link, the largest magnitude that each channel takes: (C,)."""
    ranges = {link.consumers[0]: torch.zeros(link.consumers[0].in_features) for link in links}

    def record(layer: Any, inputs: tuple[Tensor, ...]) -> None:
        ranges[layer] = torch.maximum(ranges[layer], inputs[0].abs().amax((0, 1)))

    hooks = [layer.register_forward_pre_hook(record) for layer in ranges]
    for text, target in samples:  # one at a time, so that no padding is measured
        backbone.model(**backbone.tokenizer(text, text_target=target, return_tensors="pt"), use_cache=False)
    for hook in hooks:
        hook.remove()
    return list(ranges.values())


def _floored(ranges: Tensor) -> Tensor:
    typical = ranges[ranges > 0].median().nan_to_num(1.0)
    return ranges.clamp(min=_SMALLEST_RANGE * typical)
