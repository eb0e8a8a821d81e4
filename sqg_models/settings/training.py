"""Settings of the training loop."""

from typing import Literal

from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt

from sqg_models.settings.base import BaseSettings

# A resumed run may change these, so that a finished one can be given longer.
BUDGET_SETTINGS = ("epochs", "max_steps", "minutes", "patience")


class TrainingSettings(BaseSettings):
    seed: int = Field(default=1, ge=0, lt=2**32)
    """Random seed for the initial weights, the order of batches, and dropout."""
    epochs: PositiveInt = 20
    """Maximum passes over the training split."""
    max_steps: PositiveInt | None = None
    """Maximum updates."""
    minutes: PositiveFloat | None = None
    """Maximum time, with preparation and validation. The schedule follows whichever budget runs out first."""
    patience: PositiveInt | None = 10
    """Early stopping: stop after this many validations without a better score."""
    batch_size: PositiveInt = 64
    """Questions in an update, over all processes together."""
    optimizer: Literal["adam", "adagrad", "sgd"] = "adam"
    """adam is AdamW, which without weight_decay is Adam."""
    learning_rate: PositiveFloat = 1e-3
    """The peak learning rate, reached at the end of the warm-up."""
    adam_beta2: float = Field(default=0.999, ge=0, lt=1)
    """Adam's decay for squared gradients."""
    weight_decay: NonNegativeFloat = 0.0
    """Weight decay, for weight matrices only."""
    max_gradient_norm: PositiveFloat = 5.0
    """Gradients are clipped to this norm."""
    schedule: Literal["linear", "constant", "inverse_sqrt", "plateau"] = "linear"
    """The learning rate after warm-up. linear decays to zero, and plateau halves it when validation stalls."""
    warmup: float = Field(default=0.05, ge=0, lt=1)
    """Share of the training over which the learning rate rises from zero."""
    plateau_patience: PositiveInt = 1
    """Validations without a better score that halve the learning rate, under the plateau schedule."""
    select_by: Literal["loss", "bleu_3", "bleu_4", "rouge_l", "bleu_3+rouge_l"] = "bleu_3+rouge_l"
    """The validation score that picks the best checkpoint. Questions are decoded greedily for it."""
    validate_every: PositiveInt | None = None
    """Updates between validations; by default, an epoch."""
    validation_questions: PositiveInt = 2000
    """Validate on the validation split's first passages, up to about this many questions."""
    checkpoint_minutes: NonNegativeFloat = 2.0
    """Maximum time between two resumable checkpoints."""
    precision: Literal["auto", "fp32", "bf16"] = "auto"
    """auto uses bf16 mixed precision where the hardware has it and the model gains from it."""
