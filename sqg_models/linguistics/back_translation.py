"""Paraphrases, by translating to German and back with a model that takes instructions, such as Flan-T5."""

from collections.abc import Sequence

import torch
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

from sqg_models.hub import from_pretrained
from sqg_models.linguistics.result_cache import open_cache, weights_sample

DEFAULT_TRANSLATOR = "google/flan-t5-small"
TEXTS_PER_BATCH = 64
MOST_GROWTH = 2  # in tokens, from a text to its translation
_SETTING = "translation_model"


class BackTranslator:
    def __init__(self, name: str, device: torch.device) -> None:
        with torch.random.fork_rng(devices=[]):  # a run must not depend on whether it had to load this
            self._model = from_pretrained(AutoModelForSeq2SeqLM, name, _SETTING).to(device).eval()
        self._tokenizer = from_pretrained(AutoTokenizer, name, _SETTING)

    def paraphrase(self, texts: Sequence[str]) -> list[str]:
        """Each text is translated once, and kept in the cache."""
        by_length = sorted(texts, key=lambda text: (len(text), text))
        with open_cache("back-translation", weights_sample(self._model)) as cache:
            known = dict(cache.results(by_length, self._round_trip, TEXTS_PER_BATCH, "Paraphrasing"))
        return [known[text] for text in texts]

    def _round_trip(self, texts: Sequence[str]) -> list[str]:
        return self._translate(self._translate(texts, "English to German"), "German to English")

    @torch.inference_mode()
    def _translate(self, texts: Sequence[str], direction: str) -> list[str]:
        prompts = [f"Translate {direction}: {text}" for text in texts]
        inputs = self._tokenizer(prompts, padding=True, truncation=True, return_tensors="pt").to(self._model.device)
        most = MOST_GROWTH * inputs.input_ids.size(1)
        written = self._model.generate(inputs.input_ids, attention_mask=inputs.attention_mask, max_new_tokens=most)
        translations: list[str] = self._tokenizer.batch_decode(written, skip_special_tokens=True)
        return translations
