"""What the scorer reads about each word: a frozen encoder's state, its tag, and its part in the passage."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor
from transformers import AutoModel, AutoTokenizer

from sqg_models.asking.learned.phrases import Words
from sqg_models.asking.pos_tagging import Tag
from sqg_models.hub import from_pretrained
from sqg_models.linguistics.batching import map_by_length

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
ENCODER_REVISION = "1110a243fdf4706b3f48f1d95db1a4f5529b4d41"
ENCODER_LAYERS = 3  # of its 6, at half the cost
STATE_SIZE = 384
TRAIT_COUNT = 8
_MAX_PIECES = 256
_SENTENCES_AT_ONCE = 8
_TAG_INDEX: dict[str, int] = {each: index for index, each in enumerate(Tag)}


class Features(NamedTuple):
    """A passage of S words and P phrases."""

    states: Tensor  # (S, STATE_SIZE), in 16 bits
    tags: Tensor  # (S,)
    traits: Tensor  # (S, TRAIT_COUNT)
    phrases: Tensor  # (P, 2): the first word and the last


class WordEncoder:
    """The lower layers of MiniLM, which read one sentence at a time."""

    def __init__(self, copy: str | None = None) -> None:
        name, revision = (copy, None) if copy else (ENCODER, ENCODER_REVISION)
        changes = {"num_hidden_layers": ENCODER_LAYERS}
        self._model = from_pretrained(AutoModel, name, "picker_encoder", revision, changes).eval()
        self._tokenizer = from_pretrained(AutoTokenizer, name, "picker_encoder", revision)

    def features(self, passages: Sequence[Words]) -> list[Features]:
        """For passages that each have a phrase."""
        sentences = [words.texts[each.start : each.stop] for words in passages for each in words.sentences]
        states = iter(map_by_length(self._encode, sentences, _SENTENCES_AT_ONCE, len))
        return [
            Features(
                torch.cat([next(states) for _ in words.sentences]),
                torch.tensor([_TAG_INDEX[each] for each in words.tags]),
                _traits(words),
                torch.tensor([(phrase[0], phrase[-1]) for phrase in words.phrases]),
            )
            for words in passages
        ]

    @torch.no_grad()
    def _encode(self, sentences: list[list[str]]) -> list[Tensor]:
        """Each word's state is the mean of its pieces', or zero if it has none."""
        inputs = self._tokenizer(
            sentences, is_split_into_words=True, truncation=True, max_length=_MAX_PIECES, padding=True
        )
        ids, mask = torch.tensor(inputs.input_ids), torch.tensor(inputs.attention_mask)
        pieces = self._model(ids, attention_mask=mask).last_hidden_state  # (B, T, D)
        owners = torch.tensor([[-1 if word is None else word for word in inputs.word_ids(b)] for b in range(len(ids))])
        belongs = owners[:, None, :] == torch.arange(max(map(len, sentences)))[:, None]  # (B, S, T)
        means = belongs.float() @ pieces / belongs.sum(2, keepdim=True).clamp(min=1)  # (B, S, D)
        return [row[: len(sentence)].half() for row, sentence in zip(means, sentences, strict=True)]


def _traits(words: Words) -> Tensor:
    """What an uncased encoder of single sentences cannot see."""
    totals = Counter(map(str.lower, words.texts))
    so_far: Counter[str] = Counter()
    rows = []
    for number, sentence in enumerate(words.sentences):
        for index in sentence:
            word = words.texts[index]
            spelling = (word[0].isupper(), word.isupper(), index == sentence.start)
            mentions = (not so_far[word.lower()], math.log1p(so_far[word.lower()]), math.log(totals[word.lower()]))
            rows.append((*spelling, *mentions, math.log1p(number) / 2, index / len(words.texts)))
            so_far[word.lower()] += 1
    return torch.tensor(rows)
