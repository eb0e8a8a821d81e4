"""The base of the models that condition each question on the conversation's history.

They train on the gold history, and generate from their own earlier questions (Chai & Wan, section 5.1).
"""

from abc import abstractmethod
from collections.abc import Sequence
from itertools import chain
from typing import ClassVar, Generic, Self, TypeVar

import torch
from pydantic import PositiveInt
from torch import Tensor

from sqg_data.errors import SqgError
from sqg_data.records import Passage, Turn
from sqg_models.decoding.beam_search import Memory, State, search
from sqg_models.inputs.batches import sorted_batches
from sqg_models.inputs.history import HistoryBatch, HistoryExample, collate_history, utterances
from sqg_models.inputs.words import Excerpt, Questions, excerpt
from sqg_models.models.bases.word_model import WordModel, WordSettings


class HistorySettings(WordSettings):
    history_turns: PositiveInt | None = 3
    """How many earlier turns the model reads. None reads them all."""
    gold_history: bool = False
    """In generating, read the reference questions of earlier turns instead of the model's own. Scores disclose it."""

    generation_only: ClassVar[tuple[str, ...]] = ("gold_history",)

    @property
    def reads_references(self) -> bool:
        return self.gold_history

    def for_validation(self) -> Self:
        """The best checkpoint is selected on the model's own history."""
        return super().for_validation().model_copy(update={"gold_history": False})

    def history_window(self, index: int) -> slice:
        """The turns that the one at `index` reads."""
        return slice(max(index - self.history_turns, 0) if self.history_turns else 0, index)


S = TypeVar("S", bound=HistorySettings)


class HistoryModel(WordModel[S, HistoryExample, HistoryBatch], Generic[S, Memory, State]):
    copies_history: ClassVar[bool] = False
    """Whether the decoder can copy the history's words, as well as the source's."""

    @abstractmethod
    def encode(self, batch: HistoryBatch) -> tuple[Memory, State]:
        """The encoder's outputs, and the decoder's initial state. It must not depend on the batch's questions."""

    @abstractmethod
    def step(self, previous: Tensor, memory: Memory, state: State) -> tuple[Tensor, State]:
        """From the previous words (B,), the next word's log-probabilities (B, V + copyable) and the next state."""

    def source_of(self, passage: Passage, turn: Turn) -> Excerpt:
        """What the model reads of the passage."""
        return excerpt(passage, [turn], self.settings.max_source_words)

    def history_of(self, turns: Sequence[Turn], questions: Questions) -> list[list[str]]:
        """What the model reads of some earlier turns, for which `questions` were asked."""
        return utterances(turns, questions)

    def examples(self, passages: Sequence[Passage]) -> list[HistoryExample]:
        return [
            self._example(passage, index, questions, target)
            for passage, questions in zip(passages, map(self._references, passages), strict=True)
            for index, target in enumerate(questions)
        ]

    def collate(self, examples: Sequence[HistoryExample]) -> HistoryBatch:
        return collate_history(examples, self.vocabulary)

    def ask(self, passages: Sequence[Passage]) -> list[list[str]]:
        """Turn by turn, batched over the passages."""
        asked: list[Questions] = [[] for _ in passages]
        history = self._gold_history(passages) if self.settings.gold_history else asked
        for index in range(max((len(passage.turns) for passage in passages), default=0)):
            rows = [row for row, passage in enumerate(passages) if index < len(passage.turns)]
            examples = [self._example(passages[row], index, history[row], target=[]) for row in rows]
            for indices in sorted_batches(examples, self.settings.generation_batch_size):
                for at, words in zip(indices, self._search([examples[at] for at in indices]), strict=True):
                    asked[rows[at]].append(words)

        return self.detokenize(passages, asked)

    def _example(self, passage: Passage, index: int, questions: Questions, target: list[str]) -> HistoryExample:
        turn, window = passage.turns[index], self.settings.history_window(index)
        source = self.source_of(passage, turn)
        history = self.history_of(passage.turns[window], questions[window])
        copyable = list(chain(source.words, *history)) if self.copies_history else source.words
        return HistoryExample(source, target, passage=passage, turn=turn, history=history, copyable=copyable)

    def _search(self, examples: Sequence[HistoryExample]) -> Questions:
        one_each = torch.ones(len(examples), dtype=torch.long, device=self.device)
        found = search(self.step, *self.encode(self.batch(examples)), one_each, self.settings)
        return [self.vocabulary.decode(ids, each.copyable) for each, (ids,) in zip(examples, found, strict=True)]

    def _references(self, passage: Passage) -> Questions:
        return [self.target_words(self.settings, turn.question) for turn in passage.turns]

    def _gold_history(self, passages: Sequence[Passage]) -> list[Questions]:
        if not any(turn.question for passage in passages for turn in passage.turns):
            raise SqgError("gold_history needs reference questions, and there are none. Add --set gold_history=false.")
        return list(map(self._references, passages))
