"""ReDR: Pan et al. (2019), "Reinforced Dynamic Reasoning for Conversational Question Generation"."""

from collections.abc import Sequence
from functools import cached_property
from itertools import chain
from typing import ClassVar

import torch
from pydantic import Field, PositiveInt
from torch import Tensor, nn

from sqg_data.records import Span, Turn
from sqg_models.decoding.sampling import sample
from sqg_models.hardware import to_device
from sqg_models.inputs.batches import decoder_inputs_and_targets
from sqg_models.inputs.detokenize import Detokenizer
from sqg_models.inputs.history import HistoryBatch, HistoryExample
from sqg_models.inputs.vocabulary import PAD, Vocabulary
from sqg_models.inputs.words import Questions
from sqg_models.layers.attention import BilinearAttention, masked_softmax
from sqg_models.layers.copying import Pointer, Source, likelihood_loss, log_likelihoods, next_word_log_probs
from sqg_models.layers.dropout import without_dropout
from sqg_models.layers.fused_decoder import FusedDecoder
from sqg_models.layers.recurrent import BiRNN, LSTMState
from sqg_models.linguistics.answer_check import CheckSettings, round_trip_f1
from sqg_models.linguistics.qa_reader import DEFAULT_READER, Reader
from sqg_models.models.bases.generator import Presets
from sqg_models.models.bases.history_model import HistoryModel, HistorySettings


class ReDRSettings(HistorySettings):
    hidden_size: int = Field(default=128, ge=2)
    """Size of the decoder's state, and of each encoder's two directions together."""
    layers: PositiveInt = 1
    """LSTM layers in the encoders and in the decoder."""
    reasoning_layers: PositiveInt = 3
    """Layers of co-attention between the sentence and the history."""
    reinforcement_share: float = Field(default=0.1, ge=0, le=1)
    """The last share of the training, in which a QA model rewards sampled questions; 0 is "ReDR without RL"."""
    rewarded_turns: PositiveInt = 4
    """Turns of each micro-batch, in each process, for which questions are sampled. The QA model reads them all."""
    samples: int = Field(default=3, ge=2)
    """Questions sampled for each of those turns. Each one's baseline is the others' mean reward."""
    qa_model: str = DEFAULT_READER
    """The extractive QA model that gives the reward: a Hugging Face name or a folder."""

    # The QA model is loaded late, so a run that failed to find it must be able to resume with another.
    generation_only: ClassVar[tuple[str, ...]] = (*HistorySettings.generation_only, "qa_model")


class Reasoning(nn.Module):
    """Layers of co-attention with shared weights. From the second on, a gate decides how much each word changes."""

    def __init__(self, size: int, layers: int) -> None:
        super().__init__()
        self.layers = layers
        self.integration = BiRNN(nn.LSTM, 3 * size, size)
        self.gate = nn.Linear(4 * size, 1)

    def forward(self, states: Tensor, mask: Tensor, history: Tensor, history_mask: Tensor) -> tuple[Tensor, Tensor]:
        """states, R: (B, S, D). history, C: (B, W, D). Gives U (B, S, D) and the last layer's summary (B, D)."""
        for depth in range(self.layers):
            alignment = states @ history.mT  # S: (B, S, W)
            seen_by_history = masked_softmax(alignment.mT, mask[:, None]) @ states  # H: (B, W, D)
            both = torch.cat([history, seen_by_history], dim=-1)
            gathered = masked_softmax(alignment, history_mask[:, None]) @ both  # G: (B, S, 2D)
            new, summary = self.integration(torch.cat([states, gathered], dim=-1), mask)  # U': (B, S, D)
            keep = torch.sigmoid(self.gate(torch.cat([new, gathered, states], dim=-1))) if depth else 0.0  # p
            states = keep * states + (1 - keep) * new
        return states, summary


class ReDR(HistoryModel[ReDRSettings, Source, LSTMState]):
    """The answer is not an input: it reaches the model only through the reward."""

    settings_type = ReDRSettings
    presets: ClassVar[Presets] = {
        "default": {"history_turns": 5, "epochs": 7, "patience": None, "learning_rate": 3e-3},
        "paper": {
            "embedding_size": 500,
            "hidden_size": 500,
            "layers": 2,
            "rewarded_turns": 64,
            "samples": 5,
            "vocabulary_size": 50_000,
            "question_vocabulary_size": 50_000,
            "min_word_count": 1,
            "optimizer": "sgd",
            "learning_rate": 1.0,
            "schedule": "plateau",
            "warmup": 0.0,
            "epochs": 20,
            "beam_size": 5,
            "no_repeat_ngram": 0,
        },
    }

    def __init__(self, settings: ReDRSettings, vocabulary: Vocabulary) -> None:
        super().__init__(settings, vocabulary)
        size, word_size, layers = settings.hidden_size, settings.embedding_size, settings.layers
        self.dropout = nn.Dropout(settings.dropout)
        self.source_encoder = BiRNN(nn.LSTM, word_size, size, layers, settings.dropout)
        self.history_encoder = BiRNN(nn.LSTM, word_size, size, layers, settings.dropout)
        self.reasoning = Reasoning(size, settings.reasoning_layers)
        self.decoder = FusedDecoder(word_size, size, layers, settings.dropout)
        self.attention = BilinearAttention(size, size)
        self.output = nn.Linear(size, vocabulary.question_size)

    def history_of(self, turns: Sequence[Turn], questions: Questions) -> list[list[str]]:
        """The turns, concatenated into one utterance."""
        return [list(chain(*super().history_of(turns, questions)))]

    def encode(self, batch: HistoryBatch) -> tuple[Source, LSTMState]:
        history_mask = batch.history_mask[:, 0]  # (B, W)
        source, _ = self.source_encoder(self.dropout(self.embedding(batch.source)), batch.mask)
        history, _ = self.history_encoder(self.dropout(self.embedding(batch.history[:, 0])), history_mask)
        states, summary = self.reasoning(source, batch.mask, history, history_mask)
        return Source(self.dropout(states), batch.mask, batch.source_as_output), self.decoder.rnn.start(summary)

    def forward(self, batch: HistoryBatch, progress: float) -> dict[str, Tensor]:
        logits, pointer, _ = self._decode(batch.previous, *self.encode(batch))
        losses = {"likelihood": likelihood_loss(logits, batch.targets, pointer, self.settings.label_smoothing)}
        if self.training and progress > 1 - self.settings.reinforcement_share:
            losses["reinforcement"] = self._reinforce(batch.examples[: self.settings.rewarded_turns])
        return losses

    def step(self, previous: Tensor, memory: Source, state: LSTMState) -> tuple[Tensor, LSTMState]:
        logits, pointer, state = self._decode(previous[:, None], memory, state)
        return next_word_log_probs(logits[:, 0], pointer.at(0)), state

    def rewards(self, examples: Sequence[HistoryExample], questions: Questions) -> list[float]:
        """For each question, the F1 of the QA model's answer against its example's."""
        written = [
            Detokenizer(example.passage.passage, self.vocabulary).detokenize(words)
            for example, words in zip(examples, questions, strict=True)
        ]
        places = [(example.passage.passage, Span(example.turn.start, example.turn.end)) for example in examples]
        return round_trip_f1(self._reader, written, places, CheckSettings().qa_reach)

    @cached_property
    def _reader(self) -> Reader:
        """Not a module, so its weights are neither trained nor saved."""
        return Reader(self.settings.qa_model, self.device)

    def _reinforce(self, turns: Sequence[HistoryExample]) -> Tensor:
        """REINFORCE. A sample's baseline is the mean reward of the other samples for its turn."""
        samples = self.settings.samples
        examples = [example for example in turns for _ in range(samples)]  # N
        memory, state = self.encode(self.batch(examples))
        one_each = torch.ones(len(examples), dtype=torch.long, device=self.device)
        with without_dropout(self):  # the questions must be scored by the policy that drew them
            drawn = [ids for (ids,) in sample(self.step, memory, state, one_each, self.settings)]
            previous, targets = to_device(decoder_inputs_and_targets(drawn), self.device)  # each (N, T)
            logits, pointer, _ = self._decode(previous, memory, state)
        log_probs = (log_likelihoods(logits, targets, pointer) * (targets != PAD)).sum(1)  # (N,)

        questions = [self.vocabulary.decode(ids, each.copyable) for ids, each in zip(drawn, examples, strict=True)]
        rewards = to_device(torch.tensor(self.rewards(examples, questions)), self.device).view(-1, samples)
        baselines = (rewards.sum(1, keepdim=True) - rewards) / (samples - 1)
        return -((rewards - baselines).flatten() * log_probs).sum()

    def _decode(self, previous: Tensor, memory: Source, state: LSTMState) -> tuple[Tensor, Pointer, LSTMState]:
        """previous: (B, T). Gives logits (B, T, V), the pointer for each step, and the state after the last word."""
        features, pointer, state = self.decoder.attend(self.embed_previous(previous), state, memory, self.attention)
        return self.output(features), pointer, state
