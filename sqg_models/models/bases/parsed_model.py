"""The base of IGND and its baselines: a sentence with its tags and dependency tree, and a decoder that copies."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

import torch
from pydantic import Field, NonNegativeInt, PositiveInt
from torch import Tensor, nn

from sqg_data.records import Passage
from sqg_models.decoding.beam_search import Memory, State
from sqg_models.decoding.teacher_forcing import Steps
from sqg_models.inputs.syntax_features import CASES, ENTITIES, PARTS_OF_SPEECH, Tags, Trees, parse_excerpts
from sqg_models.inputs.turns import TurnBatch, TurnExample, collate_turns
from sqg_models.inputs.vocabulary import SPECIAL_WORDS, Vocabulary
from sqg_models.inputs.words import ANSWER_TAGS
from sqg_models.layers.contextual import Pieces
from sqg_models.layers.copying import Pointer
from sqg_models.layers.graph_plans import Graph, Kinds, Versions
from sqg_models.layers.tags import TagEmbedding
from sqg_models.linguistics.spacy_pipelines import DEFAULT_PIPELINE
from sqg_models.linguistics.syntax import Syntax
from sqg_models.models.bases.generator import B
from sqg_models.models.bases.turn_model import SingleTurnBase
from sqg_models.models.bases.word_model import WordSettings


class ParsedSettings(WordSettings):
    spacy_model: str = DEFAULT_PIPELINE
    """The spaCy pipeline that tags and parses, by name or folder."""
    hidden_size: int = Field(default=128, ge=2)
    """Size of the decoder's state, and of the encoder's two directions together."""
    attention_size: PositiveInt = 128
    """Size of the attention's hidden layer."""
    answer_tag_size: NonNegativeInt = 16
    """Size of the embedding that marks the answer's words; 0 leaves it out."""
    pos_size: NonNegativeInt = 16
    """Size of a part of speech's embedding; 0 leaves it out."""
    ner_size: NonNegativeInt = 16
    """Size of a named-entity tag's embedding; 0 leaves it out."""
    case_size: NonNegativeInt = 16
    """Size of the embedding of a word's case; 0 leaves it out."""


@dataclass(frozen=True, slots=True, kw_only=True)
class ParsedExample(TurnExample):
    syntax: Syntax


class ParsedBatch(NamedTuple):
    turn: TurnBatch
    tags: Tags
    trees: Trees
    graph: Graph  # the same trees
    steps: Steps
    pieces: Pieces | None = None  # for a model with a contextual_model
    kinds: Kinds | None = None  # for one with a RelationGGNN
    versions: Versions | None = None  # for one whose graph changes as it decodes


class TeacherForced(NamedTuple):
    """The decoder's predictions for N target tokens under teacher forcing."""

    steps: Steps
    targets: Tensor  # (N,)
    logits: Tensor  # (N, V)
    pointer: Pointer  # of N rows


P = TypeVar("P", bound=ParsedSettings)
X = TypeVar("X", bound=ParsedExample)


class ParsedBase(SingleTurnBase[P, X, B, Memory, State]):
    """For models that need more than a parsed sentence, and so define their own examples X and batches B."""

    @abstractmethod
    def __init__(self, settings: P, vocabulary: Vocabulary) -> None:
        super().__init__(settings, vocabulary)
        sizes = (settings.answer_tag_size, settings.pos_size, settings.ner_size, settings.case_size)
        counts = (ANSWER_TAGS, len(PARTS_OF_SPEECH), len(ENTITIES), len(CASES))
        self.features = nn.ModuleList(map(TagEmbedding, counts, sizes))
        self.features_size = sum(sizes)

    def parsed_examples(self, passages: Sequence[Passage]) -> list[ParsedExample]:
        turns = self.turn_examples(passages)
        parses = parse_excerpts([turn.source for turn in turns], self.settings.spacy_model)
        return [ParsedExample(turn.source, turn.target, syntax=p) for turn, p in zip(turns, parses, strict=True)]

    def collate_parsed(self, examples: Sequence[ParsedExample]) -> ParsedBatch:
        parses = [example.syntax for example in examples]
        turn, trees = collate_turns(examples, self.vocabulary), Trees.of(parses)
        return ParsedBatch(turn, Tags.of(parses), trees, Graph.of(trees, turn.mask), Steps.of(turn.targets))

    def embed_features(self, batch: ParsedBatch) -> Tensor:
        """(B, S, features_size): each word's answer tag, part of speech, entity tag and case."""
        ids = (batch.turn.answer_tags, *batch.tags)
        return torch.cat([embedding(tags) for embedding, tags in zip(self.features, ids, strict=True)], dim=-1)

    def embed_generated(self, ids: Tensor, source: Tensor) -> Tensor:
        """Embed the decoder's words (B, T). A word that can only be copied takes its id from `source` (B, S)."""
        position = ids - self.vocabulary.question_size
        embedded: Tensor = self.embedding(torch.where(position < 0, ids, source.gather(1, position.clamp(min=0))))
        return embedded

    def is_rare(self, ids: Tensor, common_words: int) -> Tensor:
        """Whether each output id lies beyond the `common_words` commonest question words."""
        return ids >= min(len(SPECIAL_WORDS) + common_words, self.vocabulary.question_size)


class ParsedModel(ParsedBase[P, ParsedExample, ParsedBatch, Memory, State]):
    """For models that read a parsed sentence and no more. `sqg analyze` takes any of them."""

    @abstractmethod
    def teacher_force(self, batch: ParsedBatch) -> TeacherForced:
        """Decode the batch's reference questions."""

    def examples(self, passages: Sequence[Passage]) -> list[ParsedExample]:
        return self.parsed_examples(passages)

    def collate(self, examples: Sequence[ParsedExample]) -> ParsedBatch:
        return self.collate_parsed(examples)
