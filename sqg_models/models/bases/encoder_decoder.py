"""The public base of a user's word-level model, which leaves only the network to write."""

from abc import abstractmethod
from typing import Any, ClassVar, NamedTuple

import torch
from torch import Tensor

from sqg_models.inputs.turns import TurnBatch
from sqg_models.layers.attention import masked_softmax
from sqg_models.layers.copying import Pointer, likelihood_loss, next_word_log_probs
from sqg_models.models.bases.generator import Settings
from sqg_models.models.bases.turn_model import TurnModel
from sqg_models.models.bases.word_model import S, WordSettings


class _Sentence(NamedTuple):
    memory: Any
    mask: Tensor  # (B, S)
    source_as_output: Tensor  # (B, S)


class EncoderDecoder(TurnModel[S, _Sentence, Any]):
    """Subclass this for a model that writes each question from its answer's sentence, word by word.

    Write `__init__(settings, vocabulary)`, `read` and `write`. The vocabulary, the embeddings, the loss and the beam
    search are those of the baselines. Keep the layer that scores the `vocabulary.question_size` words as `output`,
    so that `--init` can carry it over to another vocabulary.
    """

    settings_type: ClassVar[type[Settings]] = WordSettings

    @abstractmethod
    def read(self, words: Tensor, answer_tags: Tensor, mask: Tensor) -> tuple[Any, Any]:
        """Encode a batch of sentences.

        Args:
            words: Their embeddings, (B, S, embedding_size).
            answer_tags: (B, S): 1 on the answer's first word, 2 on its others, and 0 elsewhere.
            mask: (B, S): False on the padding, which is on the right.

        Returns:
            The memory, and the decoder's first state. Each is a tensor or a nested tuple of tensors, batch first.
        """

    @abstractmethod
    def write(self, previous: Tensor, memory: Any, state: Any) -> tuple[Tensor, Any]:
        """Score the word that follows each of T words: a whole question in training, and one word in the search.

        Args:
            previous: Their embeddings, (B, T, embedding_size).
            memory: As `read` gave it.
            state: As `read` gave it, or the call before.

        Returns:
            Logits (B, T, V) over the question words, and the state after the last word. A model that copies gives
            (B, T, V + S), where the last S are for the sentence's words, under the same softmax (Gu et al. 2016).
        """

    def encode(self, batch: TurnBatch) -> tuple[_Sentence, Any]:
        memory, state = self.read(self.embedding(batch.source), batch.answer_tags, batch.mask)
        return _Sentence(memory, batch.mask, batch.source_as_output), state

    def forward(self, batch: TurnBatch, progress: float) -> dict[str, Tensor]:
        logits, pointer, _ = self._predict(batch.previous, *self.encode(batch))
        return {"likelihood": likelihood_loss(logits, batch.targets, pointer, self.settings.label_smoothing)}

    def step(self, previous: Tensor, memory: _Sentence, state: Any) -> tuple[Tensor, Any]:
        logits, pointer, state = self._predict(previous[:, None], memory, state)
        return next_word_log_probs(logits[:, 0], pointer.at(0) if pointer else None), state

    def _predict(self, previous: Tensor, sentence: _Sentence, state: Any) -> tuple[Tensor, Pointer | None, Any]:
        scores, state = self.write(self.embed_previous(previous), sentence.memory, state)
        size, mask = self.vocabulary.question_size, sentence.mask[:, None]  # (B, 1, S)
        shapes = [(*previous.shape, size), (*previous.shape, size + mask.size(-1))]
        if scores.shape not in shapes:
            raise ValueError(f"`write` gave logits of the shape {tuple(scores.shape)}, not {shapes[0]} or {shapes[1]}")
        if scores.size(-1) == size:
            return scores, None, state
        # One softmax over both parts is a softmax over each, mixed by the share of the first.
        logits, copying = scores[..., :size].float(), scores[..., size:].float().masked_fill(~mask, -torch.inf)
        generate = torch.sigmoid(logits.logsumexp(-1) - copying.logsumexp(-1))  # (B, T)
        return logits, Pointer(generate, masked_softmax(copying, mask), sentence.source_as_output[:, None]), state
