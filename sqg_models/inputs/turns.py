"""One turn as a model takes it: the words around its answer, and the words of its question."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from torch import Tensor

from sqg_models.inputs.batches import decoder_inputs_and_targets, pad
from sqg_models.inputs.vocabulary import PAD, Vocabulary
from sqg_models.inputs.words import Excerpt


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
    longest_answer: int  # in words

    @property
    def mask(self) -> Tensor:
        return self.source != PAD


def collate_turns(examples: Sequence[TurnExample], vocabulary: Vocabulary) -> TurnBatch:
    as_output = vocabulary.encode_for_output
    sources = [example.source.words for example in examples]
    previous, targets = decoder_inputs_and_targets([as_output(each.target, each.source.words) for each in examples])
    return TurnBatch(
        source=pad([vocabulary.encode(words) for words in sources]),
        source_as_output=pad([as_output(words, words) for words in sources]),
        answer_tags=pad([example.source.tags for example in examples]),
        previous=previous,
        targets=targets,
        longest_answer=longest_answer(examples),
    )


def longest_answer(examples: Sequence[TurnExample]) -> int:
    return max(sum(map(len, example.source.answers)) for example in examples)
