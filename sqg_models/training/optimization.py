"""The optimiser and the learning-rate schedules."""

import math

import torch
from torch import nn

from sqg_models.runs.state import TrainingState, stall_counts
from sqg_models.settings.training import TrainingSettings

# Warm-up starts from this share of the learning rate rather than from zero, so that no update is wasted.
_SMALLEST_FACTOR = 0.01


def make_optimizer(model: nn.Module, settings: TrainingSettings) -> torch.optim.Optimizer:
    trained = [parameter for parameter in model.parameters() if parameter.requires_grad]
    groups = [
        {"params": [parameter for parameter in trained if parameter.dim() > 1], "weight_decay": settings.weight_decay},
        {"params": [parameter for parameter in trained if parameter.dim() <= 1], "weight_decay": 0.0},
    ]
    match settings.optimizer:
        case "adam":
            return torch.optim.AdamW(groups, settings.learning_rate, betas=(0.9, settings.adam_beta2), fused=True)
        case "adagrad":
            return torch.optim.Adagrad(groups, settings.learning_rate, initial_accumulator_value=0.1)
        case "sgd":
            return torch.optim.SGD(groups, settings.learning_rate)


def learning_rate(settings: TrainingSettings, progress: float, state: TrainingState) -> float:
    """The learning rate once the share `progress` of the budget, in steps or minutes, is spent."""
    return settings.learning_rate * _factor(settings, progress, state)


def _factor(settings: TrainingSettings, progress: float, state: TrainingState) -> float:
    if progress < settings.warmup:
        return max(progress / settings.warmup, _SMALLEST_FACTOR)
    match settings.schedule:
        case "constant":
            return 1.0
        case "linear":
            return (1 - progress) / (1 - settings.warmup)
        case "inverse_sqrt":
            peak = max(settings.warmup, _SMALLEST_FACTOR)
            return math.sqrt(peak / max(progress, peak))
        case "plateau":
            counts = stall_counts(state, settings)
            return 0.5 ** sum(count > 0 and count % settings.plateau_patience == 0 for count in counts)
