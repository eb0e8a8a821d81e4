"""Settings of the training loop."""

from typing import Literal

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt

from sqg_models.settings.base import BaseSettings
from sqg_models.settings.hardware import Precision

# A resumed run may change these, so that a finished one can be given longer.
BUDGET_SETTINGS = ("epochs", "max_steps", "minutes", "patience")
# It may change these too, which do not bear on what it learns.
MEMORY_AND_LOG_SETTINGS = ("micro_batch_size", "gradient_checkpointing", "logged_questions", "trackers")
# Every new run starts from these. A stored run that lacks them gets the settings' own defaults, and so is as it was.
NEW_RUN_DEFAULTS = {"tf32": True, "generation_precision": "auto", "logged_questions": 3}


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
    training_questions: PositiveInt | None = None
    """Train on random passages with about this many questions. They are the same for every model and seed."""
    batch_size: PositiveInt = 64
    """Questions in an update, over all processes together."""
    micro_batch_size: PositiveInt | None = None
    """Gradient accumulation: the most questions that a process runs at once. It saves memory, for the same update."""
    gradient_checkpointing: bool = False
    """Run layers again in the backward pass, rather than keep their values. It saves memory, and costs time."""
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
    precision: Precision = "auto"
    """Precision in training. auto uses bf16 where the hardware has it and the model gains from it."""
    logged_questions: NonNegativeInt = 0
    """Questions to show at each validation, beside their references."""
    trackers: str | None = Field(default=None, exclude=True)  # someone else's run must not choose where figures go
    """Accelerate's trackers to log to besides TensorBoard, such as mlflow,wandb. It is not stored."""
