"""CorefNet: Gao et al. (2019), "Interconnected Question Generation with Coreference Alignment and Conversation Flow
Modeling", without the flow losses that would make it CFNet."""

from collections.abc import Sequence
from dataclasses import replace
from typing import ClassVar, NamedTuple, Self

import torch
from pydantic import Field, NonNegativeFloat, PositiveInt
from torch import Tensor, nn

from sqg_data.records import Passage, Span, Turn
from sqg_models.hardware import to_device
from sqg_models.inputs.history import HistoryBatch, HistoryExample
from sqg_models.inputs.vocabulary import Vocabulary
from sqg_models.inputs.words import Excerpt, excerpt
from sqg_models.layers.attention import GatedSelfAttention, masked_softmax
from sqg_models.layers.copying import Pointer, likelihood_loss, log_likelihoods, next_word_log_probs
from sqg_models.layers.fused_decoder import FusedDecoder
from sqg_models.layers.recurrent import LSTMState
from sqg_models.layers.utterances import UtteranceEncoder
from sqg_models.linguistics.antecedents import ResolverSettings
from sqg_models.models.bases.generator import Presets
from sqg_models.models.bases.history_model import HistoryModel, HistorySettings
from sqg_models.models.corefnet.links import link_pronouns


class CorefNetSettings(ResolverSettings, HistorySettings):
    hidden_size: int = Field(default=128, ge=2)
    """Size of the decoder's state, and of each encoder's two directions together."""
    layers: PositiveInt = 1
    """LSTM layers in the passage's encoder and in the decoder."""
    answer_tag_size: PositiveInt = 32
    """Size of the embedding that marks the answer's words."""
    max_source_words: PositiveInt = 150
    """A longer passage is truncated around the answer."""
    alignment_weight: NonNegativeFloat = 1.0
    """Weight of the coreference alignment loss; with 0, no pronoun is resolved."""

    def for_validation(self) -> Self:
        """Validation reports the likelihood alone, so it needs no links."""
        return super().for_validation().model_copy(update={"alignment_weight": 0.0})


class Memory(NamedTuple):
    passage: Tensor  # (B, S, D)
    history: Tensor  # (B, K * W, D)
    turns: Tensor  # (B, K, D)
    mask: Tensor  # (B, S + K * W) the passage's words, then the history's
    as_output: Tensor  # (B, S + K * W)


class Steps(NamedTuple):
    logits: Tensor  # (B, T, V)
    pointer: Pointer
    history_scores: Tensor  # (B, T, K * W)


class CorefNet(HistoryModel[CorefNetSettings, Memory, LSTMState]):
    settings_type = CorefNetSettings
    copies_history = True
    presets: ClassVar[Presets] = {
        "default": {"epochs": 6, "batch_size": 32, "learning_rate": 3e-3},
        "paper": {
            "embedding_size": 300,
            "hidden_size": 600,
            "layers": 2,
            "max_source_words": 1000,
            "vocabulary_size": 50_000,
            "question_vocabulary_size": 50_000,
            "min_word_count": 1,
            "optimizer": "adagrad",
            "learning_rate": 0.1,
            "schedule": "constant",
            "warmup": 0.0,
            "epochs": 100,
            "max_steps": 20_000,
            "no_repeat_ngram": 1,
        },
    }

    def __init__(self, settings: CorefNetSettings, vocabulary: Vocabulary) -> None:
        super().__init__(settings, vocabulary)
        size, word_size, dropout = settings.hidden_size, settings.embedding_size, settings.dropout
        self.encoder = UtteranceEncoder(nn.LSTM, word_size, settings.answer_tag_size, size, dropout, settings.layers)
        self.self_attention = GatedSelfAttention(size)
        self.word_encoder = UtteranceEncoder(nn.LSTM, word_size, 0, size, dropout)
        self.turn_encoder = nn.LSTM(size, size, batch_first=True)
        self.decoder = FusedDecoder(word_size, size, settings.layers, dropout)
        self.queries = nn.Linear(size, 3 * size, bias=False)  # the three bilinear forms
        self.output = nn.Linear(size, vocabulary.question_size)

    def source_of(self, passage: Passage, turn: Turn) -> Excerpt:
        """The whole passage, as if it were one sentence."""
        whole = replace(passage, sentences=(Span(0, len(passage.passage)),))
        return excerpt(whole, [replace(turn, sentence=0)], self.settings.max_source_words)

    def examples(self, passages: Sequence[Passage]) -> list[HistoryExample]:
        """With coreference links. Only the losses call this, so generating never loads the resolver."""
        examples, settings = super().examples(passages), self.settings
        if not settings.alignment_weight:
            return examples
        histories = [p.turns[settings.history_window(index)] for p in passages for index in range(len(p.turns))]
        links = link_pronouns(examples, histories, settings, self.device)
        return [replace(example, links=own) for example, own in zip(examples, links, strict=True)]

    def encode(self, batch: HistoryBatch) -> tuple[Memory, LSTMState]:
        passage, summary = self.encoder(self.embedding(batch.source), batch.mask, batch.answer_tags)
        passage = self.self_attention(passage, batch.mask)
        history, utterances = self.word_encoder(self.embedding(batch.history), batch.history_mask)
        memory = Memory(
            passage=passage,
            history=history.flatten(1, 2),
            turns=self.turn_encoder(utterances)[0],
            mask=torch.cat([batch.mask, batch.history_mask.flatten(1)], dim=1),
            as_output=torch.cat([batch.source_as_output, batch.history_as_output.flatten(1)], dim=1),
        )
        return memory, self.decoder.rnn.start(summary)

    def forward(self, batch: HistoryBatch, progress: float) -> dict[str, Tensor]:
        steps, _ = self.decode(batch.previous, *self.encode(batch))
        return {
            "likelihood": likelihood_loss(steps.logits, batch.targets, steps.pointer, self.settings.label_smoothing),
            "alignment": self.settings.alignment_weight * _alignment_loss(batch, steps),
        }

    def step(self, previous: Tensor, memory: Memory, state: LSTMState) -> tuple[Tensor, LSTMState]:
        steps, state = self.decode(previous[:, None], memory, state)
        return next_word_log_probs(steps.logits[:, 0], steps.pointer.at(0)), state

    def decode(self, previous: Tensor, memory: Memory, state: LSTMState) -> tuple[Steps, LSTMState]:
        """previous: (B, T). One softmax over passage and history gives the context and what to copy."""
        words = self.embed_previous(previous)
        outputs, state = self.decoder(words, state)
        for_passage, for_words, for_turns = self.queries(outputs).chunk(3, dim=-1)  # each (B, T, D)
        word_scores = (for_words @ memory.history.mT).unflatten(2, (memory.turns.size(1), -1))  # (B, T, K, W)
        history_scores = (word_scores * (for_turns @ memory.turns.mT)[..., None]).flatten(2)
        scores = torch.cat([for_passage @ memory.passage.mT, history_scores], dim=-1)
        attention = masked_softmax(scores, memory.mask[:, None])  # (B, T, S + K * W)
        on_passage, on_history = attention.split([memory.passage.size(1), memory.history.size(1)], dim=-1)
        contexts = on_passage @ memory.passage + on_history @ memory.history
        features, generate = self.decoder.read_out(words, outputs, contexts)
        pointer = Pointer(generate, attention, memory.as_output[:, None])
        return Steps(self.output(features), pointer, history_scores), state


def _alignment_loss(batch: HistoryBatch, steps: Steps) -> Tensor:
    """-s (log P_vocab(pronoun) + log of the history's attention that lies on the mention), summed over L links."""
    links = [(row, link) for row, example in enumerate(batch.examples) for link in example.links]
    on_mention = torch.zeros(len(links), *batch.history.shape[1:], dtype=torch.bool)  # (L, K, W)
    for index, (_, link) in enumerate(links):
        on_mention[index, link.utterance, link.mention.start : link.mention.stop] = True
    places = torch.tensor([(row, link.step) for row, link in links], dtype=torch.long).view(-1, 2)
    confidence = torch.tensor([link.confidence for _, link in links])  # (L,)
    on_mention, places, confidence = to_device((on_mention, places, confidence), batch.targets.device)
    rows, at = places.unbind(1)

    scores = steps.history_scores[rows, at].float()  # (L, K * W)
    log_attention = scores.masked_fill(~batch.history_mask[rows].flatten(1), -torch.inf).log_softmax(-1)
    log_mention = log_attention.masked_fill(~on_mention.flatten(1), -torch.inf).logsumexp(-1)
    log_pronoun = log_likelihoods(steps.logits[rows, at], batch.targets[rows, at])  # (L,)
    return -(confidence * (log_pronoun + log_mention)).sum()
