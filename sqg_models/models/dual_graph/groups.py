"""A passage as the dual-graph model reads it: sentences, and answers grouped by sentence (Chai & Wan, section 4.1)."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import torch
from torch import Tensor

from sqg_data.records import Passage
from sqg_models.inputs.batches import pad
from sqg_models.inputs.ragged import Ragged, concatenate_rows
from sqg_models.inputs.vocabulary import END, SEPARATOR, START, Vocabulary
from sqg_models.inputs.words import Excerpt, excerpt, words_of

LOWER_CASE, CAPITALISED, NUMBER = range(3)
WORD_SHAPES = 3

OPENS, GOES_BACK, STAYS, GOES_TO_NEXT, SKIPS_AHEAD = range(5)
MOVES = 5

_LENGTH_BUCKET = 8  # in words, for sorting sources by length


@dataclass(frozen=True, slots=True)
class Group:
    """A rationale: one sentence with the answers that begin in it, in turn order, and their questions."""

    sentence: int
    turns: list[int]
    """Positions in the passage's turns."""
    source: Excerpt
    shapes: list[int]
    moves: list[int]
    """For each turn, where its sentence lies from that of the turn before."""
    targets: list[list[str]]

    @property
    def target_tokens(self) -> int:
        return sum(len(target) + 1 for target in self.targets)


@dataclass(frozen=True, slots=True)
class PassageExample:
    sentences: list[list[int]]
    groups: list[Group]

    @property
    def length(self) -> tuple[int, int]:
        """Sources and targets are both padded, so passages sort by the source's bucket, then by the target's length."""
        source = max(len(group.source.words) for group in self.groups)
        return source // _LENGTH_BUCKET, max(group.target_tokens for group in self.groups)

    @property
    def questions(self) -> int:
        return sum(len(group.turns) for group in self.groups)

    @property
    def target_tokens(self) -> int:
        return sum(group.target_tokens for group in self.groups)


class Sentences(NamedTuple):
    """Every sentence of every passage."""

    words: Tensor  # (N,)
    layout: Ragged  # words in sentences
    passages: Ragged  # sentences in passages


class Rationales(NamedTuple):
    """The G groups of every passage, and their answers."""

    words: Tensor  # (N,)
    tags: Tensor  # (N,)
    shapes: Tensor  # (N,)
    layout: Ragged  # words in groups, (G, S)
    source_as_output: Tensor  # (G, S) the id that copying each word would emit
    answers: Ragged  # answers in groups
    answer_offsets: Tensor  # (answers, S) how many words before (-) or after (+) the answer; 0 for its own
    answer_moves: Tensor  # (answers,)
    passage: Tensor  # (G,) which passage of the batch
    sentence: Tensor  # (G,) the sentence's index k in its passage
    sentence_in_batch: Tensor  # (G,) its row in `Sentences.layout`

    @property
    def answer_words(self) -> Tensor:
        return self.answer_offsets == 0


class Targets(NamedTuple):
    """Each group's "question [sep] ... [sep] question [end]"."""

    previous: Tensor  # (N,) the word before each target
    words: Tensor  # (N,)
    layout: Ragged  # words in groups, (G, T)
    question: Tensor  # (N,) which question of its group the word is in
    position: Tensor  # (N,) where in that question


class GroupBatch(NamedTuple):
    sentences: Sentences
    rationales: Rationales
    targets: Targets


def group_answers(
    passage: Passage,
    vocabulary: Vocabulary,
    target_words: Callable[[str], list[str]],
    max_words: int,
    by_sentence: bool,
) -> PassageExample:
    """Without `by_sentence`, each answer is a group of its own."""
    members: defaultdict[int, list[int]] = defaultdict(list)
    for position, turn in enumerate(passage.turns):
        members[turn.sentence if by_sentence else position].append(position)
    moves = [OPENS, *(_move(turn.sentence - before.sentence) for before, turn in pairwise(passage.turns))]
    groups = []
    for positions in members.values():
        turns = [passage.turns[position] for position in positions]
        targets = [target_words(turn.question) for turn in turns]
        source = excerpt(passage, turns, max_words)
        shapes = list(map(_shape, source.forms))
        groups.append(Group(turns[0].sentence, positions, source, shapes, [moves[at] for at in positions], targets))
    sentences = [vocabulary.encode(words_of(span.of(passage.passage))[:max_words]) for span in passage.sentences]
    return PassageExample(sentences, groups)


def collate_groups(examples: Sequence[PassageExample], vocabulary: Vocabulary) -> GroupBatch:
    groups = [group for example in examples for group in example.groups]
    return GroupBatch(_sentences(examples), _rationales(examples, groups, vocabulary), _targets(groups, vocabulary))


def _shape(form: str) -> int:
    if form[0].isdigit():
        return NUMBER
    return CAPITALISED if form[0].isupper() else LOWER_CASE


def _move(sentences: int) -> int:
    return GOES_BACK if sentences < 0 else min(STAYS + sentences, SKIPS_AHEAD)


def _sentences(examples: Sequence[PassageExample]) -> Sentences:
    sentences = [sentence for example in examples for sentence in example.sentences]
    passages = Ragged.of([len(example.sentences) for example in examples])
    return Sentences(*concatenate_rows(sentences), passages)


def _rationales(examples: Sequence[PassageExample], groups: Sequence[Group], vocabulary: Vocabulary) -> Rationales:
    sources = [group.source for group in groups]
    words, layout = concatenate_rows([vocabulary.encode(source.words) for source in sources])
    edges = torch.tensor([(answer.start, answer.stop) for source in sources for answer in source.answers])
    columns = torch.arange(layout.mask.size(1))
    passage = torch.tensor([index for index, example in enumerate(examples) for _ in example.groups])
    sentence = torch.tensor([group.sentence for group in groups])
    sentences_before = torch.tensor([0, *(len(example.sentences) for example in examples)]).cumsum(0)
    return Rationales(
        words=words,
        tags=torch.tensor([tag for source in sources for tag in source.tags]),
        shapes=torch.tensor([shape for group in groups for shape in group.shapes]),
        layout=layout,
        source_as_output=pad([vocabulary.encode_for_output(source.words, source.words) for source in sources]),
        answers=Ragged.of([len(source.answers) for source in sources]),
        answer_offsets=columns - columns.clamp(edges[:, :1], edges[:, 1:] - 1),
        answer_moves=torch.tensor([move for group in groups for move in group.moves]),
        passage=passage,
        sentence=sentence,
        sentence_in_batch=sentences_before[passage] + sentence,
    )


def _targets(groups: Sequence[Group], vocabulary: Vocabulary) -> Targets:
    rows, places = [], []
    for group in groups:
        row = []
        for number, target in enumerate(group.targets):
            row += [*vocabulary.encode_for_output(target, group.source.words), SEPARATOR]
            places += [(number, position) for position in range(len(target) + 1)]
        rows.append(row[:-1])
    words, layout = concatenate_rows([[*row, END] for row in rows])
    previous = torch.tensor([word for row in rows for word in (START, *row)])
    question, position = torch.tensor(places).unbind(1)
    return Targets(previous, words, layout, question, position)
