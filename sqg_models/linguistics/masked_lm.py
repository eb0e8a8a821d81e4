"""A masked language model that scores a few candidate words for a masked position."""

import json
from collections.abc import Iterator, Sequence
from functools import lru_cache

import torch
from torch import Tensor

from sqg_data.errors import SqgError
from sqg_models.linguistics.batching import map_by_length
from sqg_models.linguistics.result_cache import open_cache, weights_sample

DISTILBERT = "distilbert/distilbert-base-uncased"
TEXTS_PER_BATCH = 16
TEXTS_PER_SAVE = 256  # as much work as an interruption can lose

PRONOUNS = ("he", "she", "it", "they", "him", "her", "them", "his", "its", "their")


class MaskedLM:
    def __init__(self, name: str, device: torch.device) -> None:
        from transformers import AutoModelForMaskedLM, AutoTokenizer  # slow to import

        from sqg_models.hub import from_pretrained

        with torch.random.fork_rng(devices=[]):  # a run must not depend on whether it had to load this
            self._model = from_pretrained(AutoModelForMaskedLM, name, "pronoun_model").to(device)
        self._tokenizer = from_pretrained(AutoTokenizer, name, "pronoun_model", truncation_side="left")
        self.mask: str = self._tokenizer.mask_token
        if any(len(pieces) != 1 for pieces in self._pieces(PRONOUNS)):
            raise SqgError(f"pronoun_model '{name}' does not know English pronouns as whole words. Name another.")

    def words(self, text: str) -> list[str]:
        """The words of a user's text, without any literal mask token."""
        return text.replace(self.mask, " ").split()

    @torch.inference_mode()
    def choice_probabilities(self, texts: Sequence[str], choices: Sequence[Sequence[str]]) -> list[list[float]]:
        """For each text, the probabilities of its choices at its first mask. A word counts by its first piece."""
        pairs = list(zip(texts, choices, strict=True))
        return map_by_length(self._probabilities, pairs, TEXTS_PER_BATCH, lambda pair: len(pair[0]))

    def cached_choice_probabilities(self, texts: Sequence[str], choices: Sequence[Sequence[str]]) -> list[list[float]]:
        """Like `choice_probabilities`, with the results cached on disk."""
        keys = [json.dumps(question) for question in zip(texts, choices, strict=True)]

        def compute(batch: Sequence[str]) -> list[list[float]]:
            return self.choice_probabilities(*zip(*map(json.loads, batch), strict=True))

        by_length = sorted(keys, key=lambda key: (len(key), key))
        with open_cache(self._model.config.model_type, weights_sample(self._model)) as cache:
            known = dict(cache.results(by_length, compute, TEXTS_PER_SAVE, "Resolving pronouns"))
        return [known[key] for key in keys]

    def _probabilities(self, pairs: list[tuple[str, Sequence[str]]]) -> Iterator[list[float]]:
        for (_, choices), logits in zip(pairs, self._logits([text for text, _ in pairs]), strict=True):
            rows = [pieces[0] if pieces else self._tokenizer.unk_token_id for pieces in self._pieces(choices)]
            yield logits[rows].softmax(-1).tolist()

    def _logits(self, texts: list[str]) -> Tensor:
        """(B, vocabulary) at each text's first mask, on the CPU."""
        batch = self._tokenizer(texts, padding=True, truncation=True, return_tensors="pt").to(self._model.device)
        first_mask = (batch.input_ids == self._tokenizer.mask_token_id).int().argmax(1)  # (B,)
        # Scoring the whole vocabulary at every other position too would take a third of the time.
        with self._model.get_output_embeddings().register_forward_pre_hook(
            lambda _, inputs: inputs[0].take_along_dim(first_mask[:, None, None], dim=1)
        ):
            logits: Tensor = self._model(**batch).logits[:, 0]
        return logits.float().cpu()

    def _pieces(self, words: Sequence[str]) -> list[list[int]]:
        pieces: list[list[int]] = self._tokenizer([f" {word}" for word in words], add_special_tokens=False).input_ids
        return pieces


load_masked_lm = lru_cache(maxsize=1)(MaskedLM)
