"""A backbone with its tokenizer, by name and revision or from a folder."""

import os
from pathlib import Path
from typing import Any, NamedTuple

import torch
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

from sqg_models.hub import cached_snapshot, from_pretrained


class Backbone(NamedTuple):
    model: Any
    tokenizer: Any


class Source(NamedTuple):
    """A name on Hugging Face with a commit, or a folder."""

    name: str
    revision: str | None = None


def source_of(name: str, revision: str | None) -> Source:
    """Where the backbone that was just loaded can be found again, from any folder and at any later time."""
    if os.path.isdir(name):  # noqa: PTH112 (Path.is_dir raises for a name that is too long)
        return Source(str(Path(name).resolve()))
    return Source(name, snapshot.name if (snapshot := cached_snapshot(name, revision)) else revision)


def load_backbone(name: str, revision: str | None = None, *, setting: str = "backbone", **config: object) -> Backbone:
    """The published weights in float32, on the CPU. `config` overrides the model's, and errors advise `setting`."""
    model = from_pretrained(AutoModelForSeq2SeqLM, name, setting, revision, config, dtype=torch.float32)
    return Backbone(model, from_pretrained(AutoTokenizer, name, setting, revision))
