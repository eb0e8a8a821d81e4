"""Settings of the training loop."""

from typing import Literal

from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt

from sqg_models.settings.base import BaseSettings

# A resumed run may change these, so that a finished one can be given longer.
BUDGET_SETTINGS = ("epochs", "max_steps", "minutes", "patience")


class TrainingSettings(BaseSettings):
    seed: int = Field(default=1, ge=0, lt=2**32)
    """Fixes the first weights, the order of batches, and dropout."""
    epochs: PositiveInt = 20
    """Most passes over the training split."""
    max_steps: PositiveInt | None = None
    """Most updates."""
    minutes: PositiveFloat | None = None
    """Most time, with preparation and validation. The schedule follows whichever budget runs out first."""
    patience: PositiveInt | None = 10
    """Stop after this many validations without a better score."""
    batch_size: PositiveInt = 64
    """Questions in an update, over all processes together."""
    optimizer: Literal["adam", "adagrad", "sgd"] = "adam"
    """adam is AdamW, which without weight_decay is Adam."""
    learning_rate: PositiveFloat = 1e-3
    """The rate at the end of the warm-up."""
    adam_beta2: float = Field(default=0.999, ge=0, lt=1)
    """Adam's decay for squared gradients."""
    weight_decay: NonNegativeFloat = 0.0
    """Pull of the weight matrices towards zero."""
    max_gradient_norm: PositiveFloat = 5.0
    """Longer gradients are scaled down to this."""
    schedule: Literal["linear", "constant", "inverse_sqrt", "plateau"] = "linear"
    """After the warm-up: fall to zero, stay, fall as in the Transformer, or halve when validation stalls."""
    warmup: float = Field(default=0.05, ge=0, lt=1)
    """Share of the training over which the rate rises from zero."""
    plateau_patience: PositiveInt = 1
    """Validations without a better score that halve the rate, under the plateau schedule."""
    select_by: Literal["loss", "bleu_3", "bleu_4", "rouge_l", "bleu_3+rouge_l"] = "bleu_3+rouge_l"
    """The validation score that picks the best checkpoint. Questions are decoded greedily for it."""
    validate_every: PositiveInt | None = None
    """Updates between validations; by default, an epoch."""
    validation_questions: PositiveInt = 2000
    """Validate on the validation split's first passages, up to about this many questions."""
    checkpoint_minutes: NonNegativeFloat = 2.0
    """Most time between two resumable checkpoints."""
    precision: Literal["auto", "fp32", "bf16"] = "auto"
    """auto mixes in bf16 where the hardware has it and the model gains from it."""
