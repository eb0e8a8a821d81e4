"""A turn together with the turns before it, as the models that read the conversation take it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from torch import Tensor

from sqg_data.records import Passage, Turn
from sqg_models.inputs.batches import decoder_inputs_and_targets, pad
from sqg_models.inputs.turns import TurnExample, longest_answer
from sqg_models.inputs.vocabulary import PAD, SPECIAL_WORDS, START, Vocabulary
from sqg_models.inputs.words import words_of

MAX_ANSWER_WORDS = 10


class Link(NamedTuple):
    """A pronoun of the question, and the mention in the history that it stands for."""

    step: int
    """The pronoun's position in the question."""
    utterance: int
    mention: range
    """Positions in that utterance."""
    confidence: float


@dataclass(frozen=True, slots=True, kw_only=True)
class HistoryExample(TurnExample):
    passage: Passage
    turn: Turn
    history: list[list[str]]
    """From `utterances`."""
    copyable: list[str]
    """The source's words and then, if the model copies from it, the history's."""
    links: Sequence[Link] = ()


class HistoryBatch(NamedTuple):
    source: Tensor  # (B, S)
    source_as_output: Tensor  # (B, S) the id that copying each word would emit
    answer_tags: Tensor  # (B, S)
    history: Tensor  # (B, K, W) the oldest utterance first; a row with fewer ends in utterances of padding
    history_as_output: Tensor  # (B, K, W)
    previous: Tensor  # (B, T) START and the question
    targets: Tensor  # (B, T) the question and END
    longest_answer: int  # in words
    examples: Sequence[HistoryExample]  # for the losses that need more than words

    @property
    def mask(self) -> Tensor:
        return self.source != PAD

    @property
    def history_mask(self) -> Tensor:
        return self.history != PAD


def utterances(turns: Sequence[Turn], questions: Sequence[Sequence[str]]) -> list[list[str]]:
    """Each turn as "question ? answer". An empty history is one START token, so that attention has a position."""
    history = [
        [*question, "?", *words_of(turn.answer)[:MAX_ANSWER_WORDS]]
        for turn, question in zip(turns, questions, strict=True)
    ]
    return history or [[SPECIAL_WORDS[START]]]


def collate_history(examples: Sequence[HistoryExample], vocabulary: Vocabulary) -> HistoryBatch:
    as_output = vocabulary.encode_for_output
    most_turns = max(len(example.history) for example in examples)
    grid = [(each, words) for each in examples for words in each.history + [[]] * (most_turns - len(each.history))]
    shape = (len(examples), most_turns, -1)
    previous, targets = decoder_inputs_and_targets([as_output(each.target, each.copyable) for each in examples])
    return HistoryBatch(
        source=pad([vocabulary.encode(example.source.words) for example in examples]),
        source_as_output=pad([as_output(example.source.words, example.copyable) for example in examples]),
        answer_tags=pad([example.source.tags for example in examples]),
        history=pad([vocabulary.encode(words) for _, words in grid]).view(shape),
        history_as_output=pad([as_output(words, example.copyable) for example, words in grid]).view(shape),
        previous=previous,
        targets=targets,
        longest_answer=longest_answer(examples),
        examples=examples,
    )
