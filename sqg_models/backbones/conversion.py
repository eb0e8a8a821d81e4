"""A backbone as a CTranslate2 model, which decodes several times faster on a CPU. Needs the `fast` extra."""

import math
import shutil
import tempfile
from collections.abc import Mapping, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import torch

from sqg_models.backbones.architectures import is_decoder_only
from sqg_models.backbones.loading import Backbone
from sqg_models.backbones.smoothing import smooth
from sqg_models.hardware import cpu_threads

# Each thread takes up to this many prompts at a time, which beats splitting each matrix product over threads.
_PROMPTS_PER_THREAD = 16


class NotConvertibleError(Exception):
    """CTranslate2 does not support this backbone's architecture or tokenizer."""


def has_ctranslate2() -> bool:
    return find_spec("ctranslate2") is not None


def convert(backbone: Backbone, folder: Path, *, int8_samples: Sequence[tuple[str, str]] = ()) -> None:
    """Write `backbone`, whose adapters are merged, to the new `folder`: in float32, or in int8 if given samples.

    The samples are typical inputs with their outputs. They rescale the backbone's weights in place; see `smoothing`.
    """
    from ctranslate2.converters import TransformersConverter

    class FromMemory(TransformersConverter):  # type: ignore[misc]
        def load_model(self, *_: object, **__: object) -> Any:
            return backbone.model

        def load_tokenizer(self, *_: object, **__: object) -> Any:
            return backbone.tokenizer

    if is_decoder_only(backbone.model.config):
        raise NotConvertibleError("only encoder-decoders are converted")
    if int8_samples:
        smooth(backbone, int8_samples)
    with tempfile.TemporaryDirectory() as config_folder:
        backbone.model.config.save_pretrained(config_folder)
        try:
            FromMemory(config_folder).convert(str(folder), quantization="int8" if int8_samples else None)
            # Some models convert without complaint, and then cannot be loaded or decoded.
            ConvertedModel(folder, backbone.tokenizer).generate([backbone.tokenizer.encode("a")], max_decoding_length=1)
        except (AttributeError, LookupError, RuntimeError, ValueError) as error:
            shutil.rmtree(folder, ignore_errors=True)
            raise NotConvertibleError(f"CTranslate2 cannot run this {type(backbone.model).__name__}") from error


class ConvertedModel:
    """A model that `convert` wrote, loaded on the CPU."""

    def __init__(self, folder: Path, tokenizer: Any) -> None:
        from ctranslate2 import Translator

        self.tokenizer = tokenizer
        torch_threads = torch.get_num_threads()
        self.translator = Translator(str(folder), inter_threads=cpu_threads(), intra_threads=1)
        torch.set_num_threads(torch_threads)  # the two share OpenMP, so intra_threads has just become torch's limit too

    @property
    def is_int8(self) -> bool:
        return bool(self.translator.compute_type.startswith("int8"))

    def generate(self, prompts: Sequence[list[int]], **search: object) -> list[list[int]]:
        """The best output's token ids for each prompt's. `search` has the options of `Translator.translate_batch`."""
        return [self.tokenizer.convert_tokens_to_ids(each.hypotheses[0]) for each in self._translate(prompts, search)]

    def generate_several(
        self, prompts: Sequence[list[int]], count: int, **search: object
    ) -> list[list[tuple[list[int], float]]]:
        """As `generate`, but the `count` best outputs for each prompt, with their scores. The beam must be so wide."""
        return [
            list(zip(map(self.tokenizer.convert_tokens_to_ids, result.hypotheses), result.scores, strict=True))
            for result in self._translate(prompts, {**search, "num_hypotheses": count, "return_scores": True})
        ]

    def _translate(self, prompts: Sequence[list[int]], search: Mapping[str, object]) -> Any:
        return self.translator.translate_batch(
            [self.tokenizer.convert_ids_to_tokens(prompt) for prompt in prompts],
            max_batch_size=min(_PROMPTS_PER_THREAD, math.ceil(len(prompts) / self.translator.num_translators)),
            max_input_length=0,
            **search,
        )
