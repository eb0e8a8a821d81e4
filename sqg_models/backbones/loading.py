"""A backbone with its tokenizer, by name and revision or from a folder."""

import os
import zlib
from pathlib import Path
from typing import Any, NamedTuple, Self

import torch
from pydantic import BaseModel
from transformers import AutoConfig, AutoTokenizer
from transformers.pytorch_utils import Conv1D

from sqg_models.backbones.architectures import auto_class
from sqg_models.hub import cached_snapshot, from_pretrained

LINEAR_LAYERS = (torch.nn.Linear, Conv1D)  # GPT-2's Conv1D is a linear layer, transposed


class Backbone(NamedTuple):
    model: Any
    tokenizer: Any


class BackboneOrigin(BaseModel):
    """Where a backbone can be loaded again, from any folder and at any later time, and how to know it."""

    name: str
    """A name on Hugging Face, or an absolute path."""
    revision: str | None
    model_type: str
    fingerprint: str

    @classmethod
    def of(cls, backbone: Backbone, name: str, revision: str | None) -> Self:
        """For the backbone that `load_backbone(name, revision)` has just given."""
        if os.path.isdir(name):  # noqa: PTH112 (Path.is_dir raises for a name that is too long)
            name, revision = str(Path(name).resolve()), None
        elif snapshot := cached_snapshot(name, revision):
            revision = snapshot.name
        model_type = backbone.model.config.model_type
        return cls(name=name, revision=revision, model_type=model_type, fingerprint=fingerprint(backbone))


def fingerprint(backbone: Backbone) -> str:
    """Of the linear layers' weights, whatever a version of transformers names them or ties them to."""
    layers = (layer for layer in backbone.model.modules() if isinstance(layer, LINEAR_LAYERS))
    checksums = sorted({zlib.crc32(layer.weight.detach().contiguous().numpy().data) for layer in layers})
    return f"{zlib.crc32(ascii(checksums).encode()):08x}"


def load_backbone(name: str, revision: str | None = None, *, setting: str = "backbone", **config: object) -> Backbone:
    """The published weights in float32, on the CPU. `config` overrides the model's, and errors advise `setting`."""
    kind = auto_class(from_pretrained(AutoConfig, name, setting, revision))
    model = from_pretrained(kind, name, setting, revision, config, dtype=torch.float32)
    return Backbone(model, from_pretrained(AutoTokenizer, name, setting, revision))
