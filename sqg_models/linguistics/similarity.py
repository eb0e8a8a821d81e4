"""How alike two sentences are in meaning, by the cosine of their embeddings (Reimers and Gurevych 2019)."""

from collections.abc import Sequence

import torch
import torch.nn.functional as F
from torch import Tensor
from transformers import AutoModel, AutoTokenizer

from sqg_models.hub import from_pretrained

MINI_LM = "sentence-transformers/all-MiniLM-L6-v2"
_SETTING = "similarity_model"


class SentenceEncoder:
    def __init__(self, name: str, device: torch.device) -> None:
        with torch.random.fork_rng(devices=[]):  # a run must not depend on whether it had to load this
            self._model = from_pretrained(AutoModel, name, _SETTING).to(device).eval()
        self._tokenizer = from_pretrained(AutoTokenizer, name, _SETTING)

    @torch.inference_mode()
    def cosines(self, sentences: Sequence[str], others: Sequence[str]) -> list[float]:
        """For each sentence, with the other at its position."""
        return F.cosine_similarity(self._embed(sentences), self._embed(others)).tolist()

    def _embed(self, sentences: Sequence[str]) -> Tensor:
        """(B, D): the sum of each sentence's states, which has the direction of their mean."""
        inputs = self._tokenizer(list(sentences), padding=True, truncation=True, return_tensors="pt")
        states = self._model(**inputs.to(self._model.device)).last_hidden_state.float()
        summed: Tensor = (states * inputs.attention_mask[..., None]).sum(1)
        return summed
