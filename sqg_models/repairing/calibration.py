"""From the model's probabilities to the chance of being right, by logistic regression (Platt scaling)."""

from collections.abc import Sequence

import numpy as np
from pydantic import BaseModel, ConfigDict
from scipy.special import expit, logit

from sqg_data.records import Decision
from sqg_models.repairing.second_look import Opinion

_SMALLEST_PROBABILITY = 0.01  # a beam of a few replies cannot tell smaller ones apart
_MOST_CONFIDENCE = 0.99  # a few hundred labels cannot show more


class Calibration(BaseModel):
    """`calibration.json`, fitted on passages that the adapter did not learn from. The weights apply to `features`."""

    model_config = ConfigDict(frozen=True)

    least_need: float  # `Gap.need` from which a question is flagged and rewritten
    rules_weights: tuple[float, ...]
    rival_weights: tuple[float, ...]

    def chances(self, turn: Decision, opinion: Opinion) -> tuple[float, float]:
        """The chances that the rules' decision is right, and that its rival is."""
        described = features(turn, opinion)
        rival = _chance(self.rival_weights, described) if opinion.for_rival else 0.0
        return _chance(self.rules_weights, described), rival


def features(turn: Decision, opinion: Opinion) -> list[float]:
    """A constant, whether the rules keep the turn, and the log-odds of their confidence and of the model's opinion."""
    probabilities = [turn.confidence, opinion.for_rules, opinion.for_rival]
    return [1.0, float(turn.keep), *logit(np.clip(probabilities, _SMALLEST_PROBABILITY, 1 - _SMALLEST_PROBABILITY))]


def _chance(weights: Sequence[float], described: Sequence[float]) -> float:
    return round(min(float(expit(np.dot(weights, described))), _MOST_CONFIDENCE), 3)
