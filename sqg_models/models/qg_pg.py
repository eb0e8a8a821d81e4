"""QG-pg: Jia et al. (2020), "How to Ask Good Questions? Try to Leverage Paraphrases"."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, NamedTuple

import torch
import torch.nn.functional as F
from pydantic import NonNegativeFloat
from torch import Tensor, nn

from sqg_data.records import Passage
from sqg_models.inputs.vocabulary import END, PAD, START, UNKNOWN, Vocabulary
from sqg_models.inputs.words import words_of
from sqg_models.layers.copying import log_likelihoods
from sqg_models.layers.pointer_decoder import Attended, DecoderState, PointerDecoder
from sqg_models.layers.recurrent import BiRNN
from sqg_models.linguistics.back_translation import DEFAULT_TRANSLATOR, BackTranslator
from sqg_models.models.bases.parsed_model import ParsedBatch, ParsedExample, ParsedSettings
from sqg_models.models.bases.pointer_generator import PointerGenerator, Wanted


class QGPGSettings(ParsedSettings):
    translation_model: str = DEFAULT_TRANSLATOR
    """A model like Flan-T5, which paraphrases by translating to German and back: a Hugging Face name or a folder."""
    min_loss: bool = True
    """Learn from the reference question or from its paraphrase, whichever the model finds likelier."""
    paraphrase_weight: NonNegativeFloat = 0.3
    """Weight of the second decoder's loss, for paraphrasing the sentence; 0 leaves that task out."""
    sharing_weight: NonNegativeFloat = 1e-6
    """Weight, for each word, of the squared distance between the two decoders' LSTMs."""
    language_model_weight: NonNegativeFloat = 0.6
    """Weight of the loss for predicting the words on each side of every word of the sentence."""

    generation_only: ClassVar[tuple[str, ...]] = ("translation_model",)  # to name a copy of the same model


@dataclass(frozen=True, slots=True, kw_only=True)
class Example(ParsedExample):
    sentence_paraphrase: list[str]
    question_paraphrase: list[str]


class Batch(NamedTuple):
    parsed: ParsedBatch
    sentence_paraphrases: Wanted
    question_paraphrases: Wanted


class QGPG(PointerGenerator[QGPGSettings, Example, Batch]):
    settings_type = QGPGSettings
    layers_by_word = (*PointerGenerator.layers_by_word, "paraphrase_output", "next_word", "previous_word")

    def __init__(self, settings: QGPGSettings, vocabulary: Vocabulary) -> None:
        size, word_size, words = settings.hidden_size, settings.embedding_size, vocabulary.question_size
        super().__init__(settings, vocabulary, extra_size=size)
        self.language_model = BiRNN(nn.LSTM, word_size, size)
        self.next_word, self.previous_word = nn.Linear(size // 2, words), nn.Linear(size - size // 2, words)
        self.paraphrase_decoder = PointerDecoder(word_size, size, size, settings.attention_size)
        self.paraphrase_output = nn.Linear(size, words)

    def examples(self, passages: Sequence[Passage]) -> list[Example]:
        settings, parsed = self.settings, self.parsed_examples(passages)
        questions = [turn.question for passage in passages for turn in passage.turns]
        sentences = [" ".join(example.source.forms) for example in parsed]
        if any(questions):  # they are blank in generating, which needs no paraphrase
            questions = self._translator.paraphrase(questions) if settings.min_loss else questions
            sentences = self._translator.paraphrase(sentences) if settings.paraphrase_weight else sentences
        return [
            Example(
                example.source,
                example.target,
                syntax=example.syntax,
                sentence_paraphrase=words_of(sentence)[: settings.max_source_words],
                question_paraphrase=self.target_words(settings, question) or example.target,
            )
            for example, sentence, question in zip(parsed, sentences, questions, strict=True)
        ]

    def collate(self, examples: Sequence[Example]) -> Batch:
        as_output = self.vocabulary.encode_for_output
        return Batch(
            self.collate_parsed(examples),
            Wanted.of([as_output(each.sentence_paraphrase, each.source.words) for each in examples]),
            Wanted.of([as_output(each.question_paraphrase, each.source.words) for each in examples]),
        )

    def encode(self, batch: Batch) -> tuple[Attended, DecoderState]:
        return self.begin(batch.parsed.turn, *self.read(batch.parsed, self._language_states(batch.parsed)))

    def forward(self, batch: Batch, progress: float) -> dict[str, Tensor]:
        settings, turn = self.settings, batch.parsed.turn
        language_states = self._language_states(batch.parsed)
        encoded = self.read(batch.parsed, language_states)
        # The weights are for means, and the trainer divides by the questions' tokens. Sentences have far more.
        tokens = Wanted.references(batch.parsed).lengths  # (B,)
        language_model = self._language_model_losses(language_states, turn.source)
        losses = {
            "likelihood": self._question_loss(batch, *self.begin(turn, *encoded)),
            "language_model": settings.language_model_weight * (tokens * language_model).sum(),
        }
        if settings.paraphrase_weight:
            decoder = self.paraphrase_decoder
            memory, start = self.begin(turn, *encoded, decoder)
            decoded = self.decode(batch.sentence_paraphrases, memory, start, (decoder, self.paraphrase_output))
            paraphrase = -decoded.log_likelihoods(settings.label_smoothing) / batch.sentence_paraphrases.lengths
            losses["paraphrase"] = settings.paraphrase_weight * (tokens * paraphrase).sum()
            pairs = zip(self.decoder.lstm.parameters(), decoder.lstm.parameters(), strict=True)
            distance = torch.stack([(ours - theirs).square().sum() for ours, theirs in pairs]).sum()
            losses["sharing"] = settings.sharing_weight * tokens.sum() * distance  # soft sharing
        return losses

    @cached_property
    def _translator(self) -> BackTranslator:
        """Not a module, so its weights are neither trained nor saved."""
        return BackTranslator(self.settings.translation_model, self.device)

    def _question_loss(self, batch: Batch, memory: Attended, start: DecoderState) -> Tensor:
        """Validation takes the reference's, so that it compares with other models'."""
        choices = [Wanted.references(batch.parsed)]
        if self.training and self.settings.min_loss:
            choices.append(batch.question_paraphrases)
        smoothing = self.settings.label_smoothing
        losses = torch.stack([-self.decode(each, memory, start).log_likelihoods(smoothing) for each in choices])
        lengths = torch.stack([each.lengths for each in choices])  # (choices, B)
        return losses.gather(0, (losses / lengths).argmin(0, keepdim=True)).sum()

    def _language_states(self, batch: ParsedBatch) -> Tensor:
        states: Tensor = self.language_model(self.dropout(self.embedding(batch.turn.source)), batch.turn.mask)[0]
        return states

    def _language_model_losses(self, states: Tensor, source: Tensor) -> Tensor:
        """Each direction of `states` (B, S, D) predicts the word that it is about to read. Gives each row's mean."""
        padding = source == PAD
        words = source.masked_fill(source >= self.vocabulary.question_size, UNKNOWN).masked_fill(padding, END)
        following, preceding = F.pad(words[:, 1:], (0, 1), value=END), F.pad(words[:, :-1], (1, 0), value=START)
        ahead, behind = states.tensor_split([self.settings.hidden_size // 2], dim=-1)
        forwards = log_likelihoods(self.next_word(ahead), following)  # (B, S)
        backwards = log_likelihoods(self.previous_word(behind), preceding)
        return -(forwards + backwards).masked_fill(padding, 0).sum(1) / (~padding).sum(1)
