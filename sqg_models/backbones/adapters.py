"""LoRA (Hu et al. 2022): a frozen linear layer W learns the update B·A, of a low rank."""

from typing import Any

from peft import LoraConfig, inject_adapter_in_model
from peft.tuners.lora import LoraLayer
from torch import nn

from sqg_models.backbones.loading import LINEAR_LAYERS

# The update is scaled by this at every rank, so that one learning rate suits them all.
SCALE = 2


def add_adapter(model: Any, rank: int) -> None:
    """Freeze `model`, and give each linear layer but the output layer an adapter that changes nothing yet."""
    output_layer = model.get_output_embeddings()
    layers = {
        name: layer
        for name, layer in model.named_modules()
        if isinstance(layer, LINEAR_LAYERS) and layer is not output_layer
    }
    transposed = not any(isinstance(layer, nn.Linear) for layer in layers.values())
    config = LoraConfig(r=rank, lora_alpha=SCALE * rank, target_modules=list(layers), fan_in_fan_out=transposed)
    inject_adapter_in_model(config, model)
    for layer in model.modules():
        if isinstance(layer, LoraLayer):
            layer.cast_input_dtype_enabled = False  # under autocast, each input would go to float32 and back


def merge_adapter(model: nn.Module) -> None:
    """Fold any adapters into their layers, which leaves a plain model that computes the same."""
    for name, layer in list(model.named_modules()):
        if isinstance(layer, LoraLayer):
            layer.merge()
            model.set_submodule(name, layer.get_base_layer())
    vars(model).pop("peft_config", None)
