"""The base of Graph2Seq and IGND: BERT features, a bi-GGNN over the dependency tree, and a pointer-generator."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import ClassVar, TypeVar

import torch
from pydantic import Field
from torch import Tensor, nn

from sqg_models.decoding.beam_search import Memory, State
from sqg_models.inputs.vocabulary import Vocabulary
from sqg_models.layers.contextual import LayerMix
from sqg_models.layers.copying import Pointer
from sqg_models.layers.dropout import VariationalDropout
from sqg_models.layers.ggnn import BiGGNN
from sqg_models.layers.pointer_decoder import DecoderState, PointerDecoder
from sqg_models.models.bases.parsed_model import ParsedBatch, ParsedExample, ParsedModel, ParsedSettings
from sqg_models.models.bases.presets import SQUAD_PRESET

GRAPH_SQUAD_PRESET = SQUAD_PRESET | {
    "contextual_model": "sentence-transformers/all-MiniLM-L6-v2",
    "hidden_size": 160,
    "embedding_dropout": 0.15,
    "dropout": 0.15,
}
# Section 3.3 of Fei et al., who built on Graph2Seq's code.
GRAPH_PAPER_PRESET = {
    "embedding_size": 300,
    "vocabulary_size": 70_000,
    "question_vocabulary_size": 70_000,
    "min_word_count": 1,
    "max_source_words": 200,
    "contextual_model": "google-bert/bert-large-uncased",
    "case_size": 3,
    "pos_size": 12,
    "ner_size": 8,
    "hidden_size": 300,
    "attention_size": 300,
    "embedding_dropout": 0.4,
    "learning_rate": 1e-3,
    "schedule": "plateau",
    "warmup": 0.0,
    "plateau_patience": 3,
    "select_by": "bleu_4",
    "epochs": 100,
    "patience": 10,
    "max_gradient_norm": 10.0,
    "batch_size": 60,
    "no_repeat_ngram": 0,
}


class GraphSettings(ParsedSettings):
    contextual_model: str | None = None
    """A model like BERT, by Hugging Face name or folder. It is frozen, and a learned mix of its layers is read."""
    embedding_dropout: float = Field(default=0.3, ge=0, lt=1)
    """Dropout rate of the word vectors; `dropout` is that of the recurrent layers' outputs."""
    hops: int = Field(default=4, ge=1, le=32)
    """Rounds of message passing over the dependency tree."""

    generation_only: ClassVar[tuple[str, ...]] = ("contextual_model",)  # to name a copy of the same model


G = TypeVar("G", bound=GraphSettings)


class GraphModel(ParsedModel[G, Memory, State]):
    decoder: PointerDecoder

    @abstractmethod
    def __init__(self, settings: G, vocabulary: Vocabulary) -> None:
        super().__init__(settings, vocabulary)
        size = settings.hidden_size
        self.contextual = LayerMix(settings.contextual_model) if settings.contextual_model else None
        self.vectors_size = settings.embedding_size + (self.contextual.size if self.contextual else 0)
        self.embedding_dropout = VariationalDropout(settings.embedding_dropout)
        self.rnn_dropout = VariationalDropout(settings.dropout)
        self.encoder_graph = BiGGNN(size, settings.hops)
        self.pooling = nn.Linear(size, size, bias=False)
        self.output_dropout = nn.Dropout(settings.dropout)
        self.output = nn.Linear(size, vocabulary.question_size)

    def collate(self, examples: Sequence[ParsedExample]) -> ParsedBatch:
        pieces = self.contextual.tokenize([example.source.forms for example in examples]) if self.contextual else None
        return super().collate(examples)._replace(pieces=pieces)

    def embed_words(self, batch: ParsedBatch) -> Tensor:
        """(B, S, vectors_size): each word's own vector, then its contextual one."""
        vectors = self.embedding(batch.turn.source)
        if self.contextual and batch.pieces:
            vectors = torch.cat([vectors, self.contextual(batch.pieces, vectors.size(1))], dim=-1)
        dropped: Tensor = self.embedding_dropout(vectors)
        return dropped

    def pool(self, nodes: Tensor, mask: Tensor) -> Tensor:
        """(B, S, D) -> the graph's state (B, D). Equation 19 of Fei et al."""
        pooled: Tensor = self.pooling(nodes).masked_fill(~mask[..., None], float("-inf")).amax(1)
        return pooled

    def predict(self, word: Tensor, state: DecoderState, source_as_output: Tensor) -> tuple[Tensor, Pointer]:
        readout, generate = self.decoder.read(word, state)
        return self.output(self.output_dropout(readout)), Pointer(generate, state.attention, source_as_output)
