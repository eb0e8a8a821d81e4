"""What the models share that write each question alone, from the sentence of its answer."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Generic, NamedTuple, TypeVar

import torch
from torch import Tensor

from sqg_data.records import Passage
from sqg_models.decoding.search import Memory, State, search
from sqg_models.inputs.batches import pad, sorted_batches
from sqg_models.inputs.vocabulary import END, PAD, START
from sqg_models.inputs.words import Excerpt, excerpt
from sqg_models.inputs.writing import QuestionWriter
from sqg_models.models.base import B
from sqg_models.models.word_model import S, WordModel


@dataclass(frozen=True, slots=True)
class TurnExample:
    source: Excerpt
    target: list[str]
    questions: int = 1

    @property
    def length(self) -> int:
        return len(self.source.words)

    @property
    def target_tokens(self) -> int:
        return len(self.target) + 1


class TurnBatch(NamedTuple):
    source: Tensor  # (B, S)
    source_as_output: Tensor  # (B, S) the id that copying each word would emit
    answer_tags: Tensor  # (B, S)
    previous: Tensor  # (B, T) START and the question
    targets: Tensor  # (B, T) the question and END

    @property
    def mask(self) -> Tensor:
        return self.source != PAD


T = TypeVar("T", bound=TurnExample)


class TurnByTurn(WordModel[S, T, B], Generic[S, T, B, Memory, State]):
    """For models whose examples T and batches B add to a turn's words."""

    @abstractmethod
    def encode(self, batch: B) -> tuple[Memory, State]:
        """What the decoder reads, and its first state."""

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

    def turn_batch(self, examples: Sequence[TurnExample]) -> TurnBatch:
        as_output = self.vocabulary.encode_for_output
        sources = [example.source.words for example in examples]
        targets = [as_output(example.target, example.source.words) for example in examples]
        return TurnBatch(
            source=pad([self.vocabulary.encode(words) for words in sources]),
            source_as_output=pad([as_output(words, words) for words in sources]),
            answer_tags=pad([example.source.tags for example in examples]),
            previous=pad([[START, *target] for target in targets]),
            targets=pad([[*target, END] for target in targets]),
        )

    def ask(self, passages: Sequence[Passage]) -> list[list[str]]:
        examples = self.examples(passages)
        words: dict[int, list[str]] = {}
        for indices in sorted_batches(examples, self.settings.generation_batch_size):
            memory, state = self.encode(self.batch([examples[index] for index in indices]))
            one_each = torch.ones(len(indices), dtype=torch.long, device=self.device)
            for index, (ids,) in zip(indices, search(self.step, memory, state, one_each, self.settings), strict=True):
                words[index] = self.vocabulary.decode(ids, examples[index].source.words)

        in_order = (words[index] for index in range(len(examples)))
        writers = (QuestionWriter(passage.passage, self.vocabulary) for passage in passages)
        return [[writer.write(next(in_order)) for _ in p.turns] for p, writer in zip(passages, writers, strict=True)]


class TurnModel(TurnByTurn[S, TurnExample, TurnBatch, Memory, State]):
    """For models that read a turn's words and no more."""

    def examples(self, passages: Sequence[Passage]) -> list[TurnExample]:
        return self.turn_examples(passages)

    def collate(self, examples: Sequence[TurnExample]) -> TurnBatch:
        return self.turn_batch(examples)
