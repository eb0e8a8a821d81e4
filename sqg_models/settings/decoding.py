"""Settings of the search. `sqg generate --set` can change these after training."""

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveInt

from sqg_models.settings.base import BaseSettings


class DecodingSettings(BaseSettings):
    beam_size: int = Field(default=4, ge=1, le=100)
    """Hypotheses kept for each question; 1 is greedy search."""
    length_penalty: NonNegativeFloat = 1.0
    """A hypothesis scores its log-probability over its length to this power."""
    max_question_length: int = Field(default=32, ge=1, le=512)
    """Tokens after which a question is closed."""
    no_repeat_ngram: NonNegativeInt = 2
    """No run of this many tokens occurs twice in a question; 0 allows any."""
    generation_batch_size: PositiveInt = 64
    """Questions decoded at once."""
