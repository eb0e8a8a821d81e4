"""QPP & QAP: Zhang and Bansal (2019), "Addressing Semantic Drift in Question Generation for Semi-Supervised QA"."""

from collections.abc import Sequence
from functools import cached_property
from typing import ClassVar, NamedTuple

import torch
from pydantic import Field
from torch import Tensor

from sqg_data.records import Passage
from sqg_models.decoding.sampling import sampled_and_greedy
from sqg_models.hardware import to_device
from sqg_models.inputs.detokenize import Detokenizer
from sqg_models.inputs.vocabulary import Vocabulary
from sqg_models.inputs.words import Questions
from sqg_models.layers.attention import GatedSelfAttention
from sqg_models.layers.contextual import LayerMix
from sqg_models.layers.dropout import without_dropout
from sqg_models.layers.pointer_decoder import Attended, DecoderState
from sqg_models.linguistics.qa_reader import DEFAULT_READER, Reader
from sqg_models.linguistics.similarity import MINI_LM, SentenceEncoder
from sqg_models.models.bases.generator import Presets
from sqg_models.models.bases.parsed_model import ParsedBatch, ParsedExample, ParsedSettings
from sqg_models.models.bases.pointer_generator import PointerGenerator, Wanted
from sqg_models.models.bases.presets import RECURRENT_PRESETS


class QppQapSettings(ParsedSettings):
    contextual_model: str | None = None
    """A model like BERT, by Hugging Face name or folder. It is frozen, and a learned mix of its layers is read."""
    reinforcement_share: float = Field(default=0.05, ge=0, le=1)
    """The last share of the training, in which sampled questions are rewarded."""
    qpp_share: float = Field(default=0.25, ge=0, le=1)
    """In that stage, the share of steps that reward a paraphrase of the reference (QPP). The others reward QAP."""
    qpp_weight: float = Field(default=0.99, ge=0, le=1)
    """In a QPP step, the weight of the reward's loss. The likelihood has the rest."""
    qap_weight: float = Field(default=0.97, ge=0, le=1)
    """The same, in a step that rewards the QA model's probability of the true answer."""
    similarity_model: str = MINI_LM
    """The sentence encoder whose cosine is QPP: a Hugging Face name or a folder."""
    qa_model: str = DEFAULT_READER
    """The extractive QA model that gives QAP: a Hugging Face name or a folder."""

    # The rewards' models are loaded late, so a run that failed to find one must be able to resume with another.
    generation_only: ClassVar[tuple[str, ...]] = ("contextual_model", "similarity_model", "qa_model")


class Batch(NamedTuple):
    parsed: ParsedBatch
    examples: Sequence[ParsedExample]


class QppQap(PointerGenerator[QppQapSettings, ParsedExample, Batch]):
    settings_type = QppQapSettings
    presets: ClassVar[Presets] = RECURRENT_PRESETS | {
        "squad": RECURRENT_PRESETS["squad"] | {"contextual_model": MINI_LM}
    }

    def __init__(self, settings: QppQapSettings, vocabulary: Vocabulary) -> None:
        contextual = LayerMix(settings.contextual_model) if settings.contextual_model else None
        super().__init__(settings, vocabulary, extra_size=contextual.size if contextual else 0)
        self.contextual = contextual
        self.self_attention = GatedSelfAttention(settings.hidden_size)

    def examples(self, passages: Sequence[Passage]) -> list[ParsedExample]:
        return self.parsed_examples(passages)

    def collate(self, examples: Sequence[ParsedExample]) -> Batch:
        pieces = self.contextual.tokenize([example.source.forms for example in examples]) if self.contextual else None
        return Batch(self.collate_parsed(examples)._replace(pieces=pieces), examples)

    def encode(self, batch: Batch) -> tuple[Attended, DecoderState]:
        turn, pieces = batch.parsed.turn, batch.parsed.pieces
        extra = [self.dropout(self.contextual(pieces, turn.source.size(1)))] if self.contextual and pieces else []
        states, summary = self.read(batch.parsed, *extra)
        return self.begin(turn, self.self_attention(states, turn.mask), summary)

    def forward(self, batch: Batch, progress: float) -> dict[str, Tensor]:
        settings = self.settings
        memory, start = self.encode(batch)
        likelihood = self.decode(Wanted.references(batch.parsed), memory, start).loss(settings.label_smoothing)
        if not (self.training and settings.reinforcement_share and progress >= 1 - settings.reinforcement_share):
            return {"likelihood": likelihood}

        is_qpp = bool(torch.rand(()) < settings.qpp_share)
        reward, weight = (self.qpp, settings.qpp_weight) if is_qpp else (self.qap, settings.qap_weight)
        one_each = torch.ones(len(batch.examples), dtype=torch.long, device=self.device)
        with without_dropout(self):  # a question must be scored by the policy that drew it
            sampled, greedy = sampled_and_greedy(self.step, memory, start, one_each, settings)
            log_likelihoods = self.decode(to_device(Wanted.of(sampled), self.device), memory, start).log_likelihoods()
        twice = [*batch.examples, *batch.examples]
        words = [
            self.vocabulary.decode(ids, each.source.words) for ids, each in zip(sampled + greedy, twice, strict=True)
        ]
        earned, baseline = to_device(torch.tensor(reward(twice, words)), self.device).chunk(2)
        reinforcement = -((earned - baseline) * log_likelihoods).sum()
        return {"likelihood": (1 - weight) * likelihood, "reinforcement": weight * reinforcement}

    def qpp(self, examples: Sequence[ParsedExample], questions: Questions) -> list[float]:
        """How nearly each question means what its reference does."""
        references = self._written(examples, [example.target for example in examples])
        return self._sentence_encoder.cosines(self._written(examples, questions), references)

    def qap(self, examples: Sequence[ParsedExample], questions: Questions) -> list[float]:
        """The probability that the QA model, asked each question, gives to its answer."""
        texts, answers = [each.source.text for each in examples], [each.source.span for each in examples]
        return self._reader.probabilities(self._written(examples, questions), texts, answers)

    def _written(self, examples: Sequence[ParsedExample], questions: Questions) -> list[str]:
        pairs = zip(examples, questions, strict=True)
        return [Detokenizer(example.source.text, self.vocabulary).detokenize(words) for example, words in pairs]

    # Neither is a module, so their weights are neither trained nor saved.
    @cached_property
    def _sentence_encoder(self) -> SentenceEncoder:
        return SentenceEncoder(self.settings.similarity_model, self.device)

    @cached_property
    def _reader(self) -> Reader:
        return Reader(self.settings.qa_model, self.device)
