"""Contextual word embeddings from a frozen model such as BERT: a learned scalar mix of its layers."""

from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from sqg_data.errors import SqgError

_SETTING = "contextual_model"
_NO_WORD = -1


class Pieces(NamedTuple):
    ids: Tensor  # (B, P)
    mask: Tensor  # (B, P)
    word: Tensor  # (B, P) the position of the word that each piece is part of; -1 for [CLS], [SEP] and padding


class _Frozen(NamedTuple):
    """A tuple hides the model from torch, which keeps it out of the optimiser, the run's weights and training mode."""

    tokenizer: Any
    model: Any


class LayerMix(nn.Module):
    def __init__(self, name: str) -> None:
        super().__init__()
        self._frozen = _load(name)
        config = self._frozen.model.config
        self.size: int = config.hidden_size
        self.layer_scores = nn.Parameter(torch.zeros(config.num_hidden_layers + 1))  # the first is the input layer's

    def tokenize(self, sentences: Sequence[list[str]]) -> Pieces:
        """The sentences as subword pieces, truncated to the model's maximum length."""
        tokenizer, model = self._frozen
        limit = min(tokenizer.model_max_length, model.config.max_position_embeddings)
        encoded = tokenizer(list(sentences), is_split_into_words=True, padding=True, truncation=True, max_length=limit)
        words = [[_NO_WORD if word is None else word for word in row.word_ids] for row in encoded.encodings]
        return Pieces(torch.tensor(encoded["input_ids"]), torch.tensor(encoded["attention_mask"]), torch.tensor(words))

    def forward(self, pieces: Pieces, words: int) -> Tensor:
        """(B, words, size). A word is the mean of its pieces, or zero if it has none."""
        model = self._frozen.model
        if model.device != pieces.ids.device:
            with torch.inference_mode(False):  # tensors made in inference mode cannot be used in training
                model.to(pieces.ids.device)
        with torch.no_grad():
            layers = model(input_ids=pieces.ids, attention_mask=pieces.mask, output_hidden_states=True).hidden_states
        mixed = torch.tensordot(self.layer_scores.softmax(0), torch.stack(layers).float(), dims=1)  # (B, P, size)
        part_of = pieces.word[:, None] == torch.arange(words, device=mixed.device)[:, None]  # (B, words, P)
        vectors: Tensor = (part_of / part_of.sum(-1, keepdim=True).clamp(min=1)) @ mixed
        return vectors


@cache
def _load(name: str) -> _Frozen:
    from transformers import AutoModel, AutoTokenizer  # slow to import

    from sqg_models.hub import from_pretrained

    tokenizer = from_pretrained(AutoTokenizer, name, _SETTING, add_prefix_space=True)
    with torch.random.fork_rng(devices=[]):  # so that initial weights do not depend on this cache
        model = from_pretrained(AutoModel, name, _SETTING)
    if model.config.is_encoder_decoder or tokenizer.pad_token is None or not tokenizer.is_fast:
        raise SqgError(f"{_SETTING} '{name}' is not an encoder like BERT. Name one, as google-bert/bert-base-uncased.")
    return _Frozen(tokenizer, model.eval().requires_grad_(False))
