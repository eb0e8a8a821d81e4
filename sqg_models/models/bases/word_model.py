"""The base of the word-level models: a vocabulary, its embeddings and an output layer."""

from abc import abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import ClassVar, Self, TypeVar

import numpy as np
import torch
from pydantic import Field, NonNegativeFloat, PositiveInt
from torch import Tensor, nn

from sqg_data.errors import SqgError
from sqg_data.records import Passage
from sqg_models.inputs.detokenize import Detokenizer, usual_forms
from sqg_models.inputs.vocabulary import PAD, UNKNOWN, Vocabulary, frequent_words
from sqg_models.inputs.word_vectors import Vector, read_word_vectors
from sqg_models.inputs.words import Questions, question_words, words_of
from sqg_models.models.bases.generator import B, E, QuestionGenerator, Settings


class WordSettings(Settings):
    """The settings of a model with a vocabulary of words. Each model adds its own."""

    embedding_size: PositiveInt = 128
    """Size of a word's embedding. With GloVe or spaCy vectors it is theirs."""
    word_vectors: str | None = None
    """Initial embeddings: a GloVe text file, a spaCy model, or hf:NAME for a Hugging Face model's own."""
    freeze_word_vectors: bool = False
    """Do not train the embeddings that word_vectors gave."""
    vocabulary_size: PositiveInt = 20_000
    """Maximum size of the source vocabulary."""
    question_vocabulary_size: PositiveInt = 10_000
    """Maximum size of the target vocabulary: the words that the model can write without copying."""
    min_word_count: PositiveInt = 2
    """A word is known if it occurs in this many training passages, or in this many passages' questions."""
    max_source_words: PositiveInt = 80
    """A longer sentence is truncated around its answers."""
    dropout: float = Field(default=0.3, ge=0, lt=1)
    """Dropout rate."""
    label_smoothing: float = Field(default=0.0, ge=0, lt=1)
    """Share of each target's probability that is spread over the question words."""

    derived: ClassVar[tuple[str, ...]] = ("embedding_size",)


class ConsistencySettings(WordSettings):
    """For the models that take their loss from `consistent_losses`."""

    consistency_weight: NonNegativeFloat = 0.0
    """R-Drop: run each batch twice, and add this much of the two predictions' divergence. It doubles a step's time."""

    def passes(self, training: bool) -> int:
        return 2 if training and self.consistency_weight else 1


S = TypeVar("S", bound=WordSettings)


class WordModel(QuestionGenerator[S, E, B]):
    embedding: nn.Embedding
    output: nn.Linear
    """Gives a logit for each question word. Subclasses build it, since its input size is theirs."""
    layers_by_word: ClassVar[tuple[str, ...]] = ("embedding", "output")
    """The layers that have a row for each word."""

    @abstractmethod
    def __init__(self, settings: S, vocabulary: Vocabulary) -> None:
        super().__init__(settings)
        self.vocabulary = vocabulary
        self.embedding = nn.Embedding(len(vocabulary), settings.embedding_size, padding_idx=PAD)
        self.embedding.weight.requires_grad = not (settings.word_vectors and settings.freeze_word_vectors)

    @classmethod
    def create(cls, settings: S, passages: Sequence[Passage], parent: Self | None = None) -> Self:
        asked = ([word for turn in p.turns for word in cls.target_words(settings, turn.question)] for p in passages)
        target_side = frequent_words(asked, settings.min_word_count, settings.question_vocabulary_size)
        source_side = frequent_words(
            (words_of(p.passage) for p in passages), settings.min_word_count, settings.vocabulary_size
        )
        if not target_side:
            raise SqgError(
                f"No question word occurs in {settings.min_word_count} training passages. "
                "Train on more passages, or --set min_word_count=1."
            )
        if parent is not None:
            target_side += parent.vocabulary.question_words
            source_side += parent.vocabulary.words

        vectors: dict[str, Vector] = {}
        if settings.word_vectors:
            known = {*target_side, *source_side}
            spare = settings.vocabulary_size - len(known)
            vectors = read_word_vectors(settings.word_vectors, known, spare, settings.embedding_size)
            source_side += vectors
            settings = settings.model_copy(update={"embedding_size": len(next(iter(vectors.values())))})

        forms = usual_forms(text for p in passages for text in (p.passage, *(turn.question for turn in p.turns)))
        capitalised = [
            forms[word] for word in dict.fromkeys(target_side + source_side) if forms.get(word, word) != word
        ]
        model = cls(settings, Vocabulary(target_side, source_side, capitalised))
        if vectors:
            model._start_from_vectors(vectors)
        if parent is not None:
            model._start_from(parent)
        return model

    @classmethod
    def restore(cls, settings: S, folder: Path) -> Self:
        return cls(settings, Vocabulary.load(folder))

    def save_assets(self, folder: Path) -> None:
        self.vocabulary.save(folder)

    @classmethod
    def target_words(cls, settings: S, question: str) -> list[str]:
        """The words that the decoder learns to write for `question`."""
        return question_words(question)[: settings.max_question_length]

    def detokenize(self, passages: Sequence[Passage], questions: Sequence[Questions]) -> list[list[str]]:
        """Each passage's questions, from lower-case words to normal text."""
        return [
            list(map(Detokenizer(passage.passage, self.vocabulary).detokenize, own))
            for passage, own in zip(passages, questions, strict=True)
        ]

    def embed_previous(self, words: Tensor) -> Tensor:
        """Embed the decoder's previous words (...). Words that can only be copied are fed back as unknown."""
        embedded: Tensor = self.embedding(words.masked_fill(words >= self.vocabulary.question_size, UNKNOWN))
        return embedded

    @torch.no_grad()
    def _start_from_vectors(self, vectors: dict[str, Vector]) -> None:
        table = torch.from_numpy(np.stack(list(vectors.values())))
        # Scaled to unit variance, like the random rows of the words that have no vector.
        self.embedding.weight[self.vocabulary.encode(vectors)] = table / table.std().clamp(min=1e-6)

    @torch.no_grad()
    def _start_from(self, parent: Self) -> None:
        """Copy the parent's weights. The rows of `layers_by_word` move to each word's new id."""
        new_ids = self.vocabulary.encode(parent.vocabulary.words)
        inherited = dict(parent.named_parameters())
        for name, parameter in self.named_parameters():
            if name not in inherited:
                continue
            weights = inherited[name]
            by_word = name.partition(".")[0] in self.layers_by_word
            if weights.shape[by_word:] != parameter.shape[by_word:]:
                raise SqgError(f"--init: these settings change the size of '{name}'. Keep the sizes of that run.")
            parameter[new_ids[: len(weights)] if by_word else ...] = weights
