"""Paraphrases, by translating to German and back with a model that takes instructions, such as Flan-T5."""

from collections.abc import Sequence
from copy import deepcopy
from functools import cached_property

import torch

from sqg_data.progress import note
from sqg_models.backbones.cache import CacheError, converted_model
from sqg_models.backbones.conversion import ConvertedModel, NotConvertibleError, has_ctranslate2
from sqg_models.backbones.loading import fingerprint, load_backbone
from sqg_models.linguistics.result_cache import open_cache

DEFAULT_TRANSLATOR = "google/flan-t5-small"
TEXTS_PER_BATCH = 64
MOST_GROWTH = 2  # in tokens, from a text to its translation
NO_REPEAT_NGRAM = 4  # a small model would otherwise loop in one translation of ten

# Typical inputs and outputs, by which the model is made fit for int8.
_SAMPLES = (
    ("Translate English to German: When did the old bridge reopen?", "Wann wurde die alte Brücke wieder eröffnet?"),
    ("Translate German to English: Wer hat das Lied geschrieben?", "Who wrote the song?"),
    (
        "Translate English to German: In 1912 , about 40 % of the town 's workers ( most of them miners ) left .",
        "Im Jahr 1912 gingen etwa 40 % der Arbeiter der Stadt (die meisten von ihnen Bergleute).",
    ),
    (
        "Translate German to English: Der Fluss, der im Norden entspringt, ist 310 km lang und mündet in die Ostsee.",
        "The river, which rises in the north, is 310 km long and flows into the Baltic Sea.",
    ),
)


class BackTranslator:
    """On a CPU with the `fast` extra, a T5 runs in int8, so some paraphrases differ from those of transformers."""

    def __init__(self, name: str, device: torch.device) -> None:
        self._name, self._device = name, device
        with torch.random.fork_rng(devices=[]):  # a run must not depend on whether it had to load this
            self._backbone = load_backbone(name, setting="translation_model")
        self._fingerprint = fingerprint(self._backbone)
        is_t5 = self._backbone.model.config.model_type == "t5"
        self._wants_int8 = is_t5 and device.type == "cpu" and has_ctranslate2()

    def paraphrase(self, texts: Sequence[str]) -> list[str]:
        """Each text is translated once, and kept in the cache."""
        by_length = sorted(texts, key=lambda text: (len(text), text))
        with open_cache("back-translation", [self._fingerprint, self._wants_int8]) as cache:
            known = dict(cache.results(by_length, self._round_trip, TEXTS_PER_BATCH, "Paraphrasing"))
        return [known[text] for text in texts]

    def _round_trip(self, texts: Sequence[str]) -> list[str]:
        return self._translate(self._translate(texts, "English to German"), "German to English")

    def _translate(self, texts: Sequence[str], direction: str) -> list[str]:
        model, tokenizer = self._backbone
        prompts = tokenizer([f"Translate {direction}: {text}" for text in texts], truncation=True)
        most = MOST_GROWTH * max(map(len, prompts.input_ids))
        if self._converted:
            written = self._converted.generate(
                prompts.input_ids, beam_size=1, max_decoding_length=most, no_repeat_ngram_size=NO_REPEAT_NGRAM
            )
        else:
            inputs = tokenizer.pad(prompts, return_tensors="pt").to(self._device)
            model.to(self._device)
            written = model.generate(
                inputs.input_ids,
                attention_mask=inputs.attention_mask,
                max_new_tokens=most,
                no_repeat_ngram_size=NO_REPEAT_NGRAM,
            )
        translations: list[str] = tokenizer.batch_decode(written, skip_special_tokens=True)
        return translations

    @cached_property
    def _converted(self) -> ConvertedModel | None:
        if not self._wants_int8:
            return None
        try:
            with torch.random.fork_rng(devices=[]):
                return converted_model(
                    self._name, self._fingerprint, lambda: deepcopy(self._backbone), int8_samples=_SAMPLES
                )
        except (CacheError, NotConvertibleError) as error:
            note(f"Paraphrasing through transformers, which is slower: {error}")
            return None
