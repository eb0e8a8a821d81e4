"""The base of the single-turn models, which write each question independently, from its answer's sentence."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Generic, TypeVar

import torch
from torch import Tensor

from sqg_data.records import Passage
from sqg_models.decoding.beam_search import Memory, State, search
from sqg_models.inputs.batches import sorted_batches
from sqg_models.inputs.turns import TurnBatch, TurnExample, collate_turns
from sqg_models.inputs.words import excerpt
from sqg_models.models.bases.generator import B
from sqg_models.models.bases.word_model import S, WordModel

# The settings of Du et al. (2017), which Du and Cardie (2018) keep.
DU_2017_PRESET = {
    "embedding_size": 300,
    "freeze_word_vectors": True,
    "hidden_size": 600,
    "vocabulary_size": 45_000,
    "question_vocabulary_size": 28_000,
    "min_word_count": 1,
    "optimizer": "sgd",
    "learning_rate": 1.0,
    "schedule": "plateau",
    "warmup": 0.0,
    "epochs": 15,
    "batch_size": 64,
    "select_by": "loss",
    "beam_size": 3,
    "no_repeat_ngram": 0,
}

T = TypeVar("T", bound=TurnExample)


class SingleTurnBase(WordModel[S, T, B], Generic[S, T, B, Memory, State]):
    """For models that need more than a turn's words, and so define their own examples T and batches B."""

    @abstractmethod
    def encode(self, batch: B) -> tuple[Memory, State]:
        """The encoder's outputs, and the decoder's initial state."""

    @abstractmethod
    def step(self, previous: Tensor, memory: Memory, state: State) -> tuple[Tensor, State]:
        """From the previous words (B,), the next word's log-probabilities (B, V + S) and the next state."""

    def turn_examples(self, passages: Sequence[Passage]) -> list[TurnExample]:
        return [
            TurnExample(
                excerpt(passage, [turn], self.settings.max_source_words),
                self.target_words(self.settings, turn.question),
            )
            for passage in passages
            for turn in passage.turns
        ]

    def ask(self, passages: Sequence[Passage]) -> list[list[str]]:
        examples = self.examples(passages)
        words: dict[int, list[str]] = {}
        for indices in sorted_batches(examples, self.settings.generation_batch_size):
            memory, state = self.encode(self.batch([examples[index] for index in indices]))
            one_each = torch.ones(len(indices), dtype=torch.long, device=self.device)
            for index, (ids,) in zip(indices, search(self.step, memory, state, one_each, self.settings), strict=True):
                words[index] = self.vocabulary.decode(ids, examples[index].source.words)

        in_order = (words[index] for index in range(len(examples)))
        return self.detokenize(passages, [[next(in_order) for _ in passage.turns] for passage in passages])


class TurnModel(SingleTurnBase[S, TurnExample, TurnBatch, Memory, State]):
    """For models that read a turn's words and no more."""

    def examples(self, passages: Sequence[Passage]) -> list[TurnExample]:
        return self.turn_examples(passages)

    def collate(self, examples: Sequence[TurnExample]) -> TurnBatch:
        return collate_turns(examples, self.vocabulary)
