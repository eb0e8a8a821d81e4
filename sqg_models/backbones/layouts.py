"""How a backbone reads a prompt and writes its target: with an encoder and a decoder, or as one running text."""

import warnings
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from sqg_models.backbones.architectures import is_decoder_only
from sqg_models.backbones.loading import Backbone

IGNORE_INDEX = -100  # the label that transformers leaves out of the loss


class Layout(ABC):
    """Prompts and their masks are (B, S). Targets are (B, T), padded on the right with IGNORE_INDEX."""

    def __init__(self, backbone: Backbone) -> None:
        self.model, self.tokenizer = backbone

    @abstractmethod
    def special_tokens(self) -> dict[str, Any]:
        """As a GenerationConfig takes them."""

    @abstractmethod
    def target_ids(self, texts: list[str], max_length: int) -> list[list[int]]: ...

    @abstractmethod
    def pad_prompts(self, prompts: Sequence[list[int]]) -> tuple[Tensor, Tensor]:
        """The prompts, and a mask that is False on their padding."""

    @abstractmethod
    def loss(self, prompts: Tensor, mask: Tensor, targets: Tensor) -> Tensor:
        """The targets' negative log-likelihood, summed over the batch."""

    @abstractmethod
    def generate(self, prompts: Tensor, mask: Tensor, **options: object) -> Any:
        """What `generate` of transformers gives with these options. Its sequences hold nothing of the prompts."""

    def _with_mask(self, padded: Tensor) -> tuple[Tensor, Tensor]:
        mask = padded != IGNORE_INDEX
        return padded.masked_fill(~mask, self.tokenizer.pad_token_id or 0), mask


class EncoderDecoderLayout(Layout):
    def special_tokens(self) -> dict[str, Any]:
        names = ("decoder_start_token_id", "eos_token_id", "pad_token_id")
        return {name: getattr(self.model.config, name) for name in names}

    def target_ids(self, texts: list[str], max_length: int) -> list[list[int]]:
        ids: list[list[int]] = self.tokenizer(text_target=texts, truncation=True, max_length=max_length).input_ids
        return ids

    def pad_prompts(self, prompts: Sequence[list[int]]) -> tuple[Tensor, Tensor]:
        return self._with_mask(pad(prompts))

    def loss(self, prompts: Tensor, mask: Tensor, targets: Tensor) -> Tensor:
        mean: Tensor = self.model(prompts, attention_mask=mask, labels=targets, use_cache=False).loss
        return mean * (targets != IGNORE_INDEX).sum()

    def generate(self, prompts: Tensor, mask: Tensor, **options: object) -> Any:
        return self.model.generate(prompts, attention_mask=mask, **options)


class DecoderOnlyLayout(Layout):
    """The text is the prompt, CUE, a space, the target and the end token. Only what follows CUE is learned.

    Prompts are padded on the left, so that all targets start in the same column.
    """

    CUE = "\nquestion:"

    def special_tokens(self) -> dict[str, Any]:
        return dict.fromkeys(("eos_token_id", "pad_token_id"), self.tokenizer.eos_token_id)

    def target_ids(self, texts: list[str], max_length: int) -> list[list[int]]:
        rows = self.tokenizer([f" {text}" for text in texts], add_special_tokens=False).input_ids
        return [[*row[: max_length - 1], self.tokenizer.eos_token_id] for row in rows]

    def pad_prompts(self, prompts: Sequence[list[int]]) -> tuple[Tensor, Tensor]:
        cue = self.tokenizer.encode(self.CUE, add_special_tokens=False)
        return self._with_mask(pad([prompt + cue for prompt in prompts], side="left"))

    def loss(self, prompts: Tensor, mask: Tensor, targets: Tensor) -> Tensor:
        previous = targets[:, :-1]
        text = torch.cat([prompts, previous.clamp(min=0)], dim=1)  # (B, S + T - 1)
        mask = torch.cat([mask, previous != IGNORE_INDEX], dim=1)
        positions = (mask.cumsum(1) - 1).clamp(min=0)
        logits = self.model(
            text, attention_mask=mask, position_ids=positions, logits_to_keep=targets.size(1), use_cache=False
        ).logits.float()  # (B, T, V)
        return F.cross_entropy(logits.flatten(0, 1), targets.flatten(), ignore_index=IGNORE_INDEX, reduction="sum")

    def generate(self, prompts: Tensor, mask: Tensor, **options: object) -> Any:
        # Given ids, the search would count the prompt's n-grams as already said, and forbid quoting the passage.
        embedded = self.model.get_input_embeddings()(prompts)
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Passing `no_repeat_ngram_size` with `inputs_embeds`")  # which says so
            return self.model.generate(inputs_embeds=embedded, attention_mask=mask.long(), **options)


def layout_of(backbone: Backbone) -> Layout:
    return DecoderOnlyLayout(backbone) if is_decoder_only(backbone.model.config) else EncoderDecoderLayout(backbone)


def pad(rows: Sequence[list[int]], side: str = "right") -> Tensor:
    tensors = [torch.tensor(row, dtype=torch.long) for row in rows]
    return pad_sequence(tensors, batch_first=True, padding_value=IGNORE_INDEX, padding_side=side)
