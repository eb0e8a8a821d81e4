"""Settings of the scores that need a model."""

from pydantic import PositiveInt

from sqg_models.settings.base import BaseSettings


class BertScoreSettings(BaseSettings):
    bertscore_model: str = "roberta-large"
    """The encoder, by name or folder. The default is the authors' choice for English, and so what papers report."""
    bertscore_layer: PositiveInt | None = None
    """The layer whose states are compared. By default, the one that the authors found best for that model."""
