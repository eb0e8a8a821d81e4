"""VHRED: Serban et al. (2017), "A Hierarchical Latent Variable Encoder-Decoder Model for Generating Dialogues"."""

from typing import ClassVar

import torch
import torch.nn.functional as F
from pydantic import Field, PositiveInt
from torch import Tensor, nn
from torch.distributions import Normal, kl_divergence

from sqg_models.inputs.history import HistoryBatch
from sqg_models.inputs.vocabulary import PAD, START, UNKNOWN, Vocabulary
from sqg_models.layers.copying import likelihood_loss, next_word_log_probs
from sqg_models.layers.utterances import UtteranceEncoder
from sqg_models.models.bases.dialogue import DIALOGUE_PRESET, DialogueSettings, latest_utterances
from sqg_models.models.bases.generator import Presets
from sqg_models.models.bases.history_model import HistoryModel

VARIANCE_SCALE = 0.1
_LEAST_VARIANCE = 1e-8


class VHREDSettings(DialogueSettings):
    hidden_size: int = Field(default=192, ge=2)
    """Size of the decoder's state, and of the utterance encoder's two directions together."""
    context_size: PositiveInt = 192
    """Size of the state that runs over the utterances."""
    latent_size: PositiveInt = 32
    """Size of the latent variable."""
    kl_annealing: float = Field(default=0.5, gt=0, le=1)
    """Share of the training over which the weight of the KL divergence rises from 0 to 1."""
    word_dropout: float = Field(default=0.25, ge=0, lt=1)
    """Share of the decoder's previous words that training replaces with the unknown word, so that it needs z."""


class Gaussian(nn.Module):
    """A diagonal Gaussian, from a network of two layers."""

    def __init__(self, input_size: int, size: int) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            nn.Linear(input_size, size), nn.Tanh(), nn.Linear(size, size), nn.Tanh(), nn.Linear(size, 2 * size)
        )

    def forward(self, inputs: Tensor) -> Normal:
        mean, spread = self.layers(inputs).float().chunk(2, dim=-1)
        variance = VARIANCE_SCALE * F.softplus(spread) + _LEAST_VARIANCE
        return Normal(mean, variance.sqrt(), validate_args=False)  # validating would wait for the device


class VHRED(HistoryModel[VHREDSettings, Tensor, Tensor]):
    """The decoder's memory is `[context; z]` (B, C + Z), and its state is the GRU's (B, D)."""

    settings_type = VHREDSettings
    presets: ClassVar[Presets] = {
        "default": DIALOGUE_PRESET | {"epochs": 18, "kl_annealing": 0.05},
        "paper": {
            "word_vectors": None,
            "freeze_word_vectors": False,
            "embedding_size": 300,
            "hidden_size": 500,
            "context_size": 1000,
            "latent_size": 100,
            "kl_annealing": 0.5,
            "history_turns": None,
            "dropout": 0.0,
            "label_smoothing": 0.0,
            "question_vocabulary_size": 20_000,
            "min_word_count": 1,
            "learning_rate": 2e-4,
            "schedule": "constant",
            "warmup": 0.0,
            "epochs": 40,
            "batch_size": 80,
            "select_by": "bleu_3+rouge_l",
            "beam_size": 5,
            "length_penalty": 1.0,
            "no_repeat_ngram": 0,
        },
    }

    def __init__(self, settings: VHREDSettings, vocabulary: Vocabulary) -> None:
        super().__init__(settings, vocabulary)
        size, word_size = settings.hidden_size, settings.embedding_size
        memory_size = settings.context_size + settings.latent_size
        self.dropout = nn.Dropout(settings.dropout)
        self.encoder = UtteranceEncoder(nn.GRU, word_size, settings.answer_tag_size, size, settings.dropout)
        self.context = nn.GRU(size, settings.context_size, batch_first=True)
        self.prior = Gaussian(settings.context_size, settings.latent_size)
        self.posterior = Gaussian(settings.context_size + size, settings.latent_size)
        self.first_state = nn.Linear(memory_size, size)
        self.decoder = nn.GRU(word_size + memory_size, size, batch_first=True)
        self.output = nn.Linear(size, vocabulary.question_size)

    def encode(self, batch: HistoryBatch) -> tuple[Tensor, Tensor]:
        context = self._context(batch)
        return self._start(context, self.prior(context).mean)

    def forward(self, batch: HistoryBatch, progress: float) -> dict[str, Tensor]:
        context = self._context(batch)
        _, question = self.encoder(self.embed_previous(batch.previous), batch.previous != PAD)  # (B, D)
        prior, posterior = self.prior(context), self.posterior(torch.cat([context, question], dim=-1))

        # The posterior has seen the question, so validation uses the prior.
        previous, z = batch.previous, prior.mean
        if self.training:
            dropped = torch.rand(previous.shape, device=previous.device) < self.settings.word_dropout
            previous, z = previous.masked_fill(dropped & (previous != START), UNKNOWN), posterior.rsample()
        logits, _ = self._decode(previous, *self._start(context, z))
        return {
            "likelihood": likelihood_loss(logits, batch.targets, smoothing=self.settings.label_smoothing),
            "kl": min(progress / self.settings.kl_annealing, 1.0) * kl_divergence(posterior, prior).sum(),
        }

    def step(self, previous: Tensor, memory: Tensor, state: Tensor) -> tuple[Tensor, Tensor]:
        logits, state = self._decode(previous[:, None], memory, state)
        return next_word_log_probs(logits[:, 0]), state

    def _context(self, batch: HistoryBatch) -> Tensor:
        """(B, C), after the earlier turns and then the utterances that give the answer."""
        _, earlier = self.encoder(self.embedding(batch.history), batch.history_mask)  # (B, K, D)
        utterances = latest_utterances(self.embedding(batch.source), batch, self.settings)
        latest = torch.stack([self.encoder(*utterance)[1] for utterance in utterances], dim=1)  # (B, 1 or 2, D)
        states, _ = self.context(earlier)  # (B, K, C)
        last = batch.history_mask[..., 0].sum(1) - 1  # (B,)
        so_far = states.take_along_dim(last[:, None, None], dim=1)[:, 0]
        context: Tensor = self.context(latest, so_far[None])[1][0]
        return context

    def _start(self, context: Tensor, z: Tensor) -> tuple[Tensor, Tensor]:
        memory = torch.cat([context, z], dim=-1)
        return memory, torch.tanh(self.first_state(memory))

    def _decode(self, previous: Tensor, memory: Tensor, state: Tensor) -> tuple[Tensor, Tensor]:
        """previous: (B, T). Gives logits (B, T, V) and the state after the last word."""
        words = self.dropout(self.embed_previous(previous))
        inputs = torch.cat([words, memory[:, None].expand(-1, words.size(1), -1)], dim=-1)
        outputs, end = self.decoder(inputs, state[None])
        return self.output(self.dropout(outputs)), end[0]
