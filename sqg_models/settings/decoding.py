"""Decoding settings. `sqg generate --set` can change these after training."""

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveInt

from sqg_models.settings.base import BaseSettings


class DecodingSettings(BaseSettings):
    beam_size: int = Field(default=4, ge=1, le=100)
    """Hypotheses kept for each question; 1 is greedy search."""
    length_penalty: NonNegativeFloat = 1.0
    """Length normalisation: a hypothesis's log-probability is divided by its length to this power."""
    max_question_length: int = Field(default=32, ge=1, le=512)
    """Maximum tokens in a question."""
    no_repeat_ngram: NonNegativeInt = 2
    """No n-gram of this size may occur twice in a question; 0 turns the blocking off."""
    generation_batch_size: PositiveInt = 64
    """Questions decoded at once."""
