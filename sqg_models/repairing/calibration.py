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

    def weigh(self, turn: Decision, opinion: Opinion) -> tuple[bool, float]:
        """Whether to restore the turn with the rival span, and the chance that the decision is then right.

        A wrong span does more harm than a missing turn, so the rival must also be more likely right than wrong.
        """
        described = features(turn, opinion)
        for_rules, for_rival = _chance(self.rules_weights, described), _chance(self.rival_weights, described)
        restores = may_restore(turn, opinion) and for_rival > max(for_rules, 0.5)
        return restores, for_rival if restores else for_rules


def may_restore(turn: Decision, opinion: Opinion) -> bool:
    """Whether the model quotes an answer that the rules did not find.

    On held-out labels no other change helps: against a kept span, a yes or no, or a list, the model is mostly wrong.
    """
    return turn.reason == "not_a_span" and opinion.rival is not None


def features(turn: Decision, opinion: Opinion) -> list[float]:
    """A constant, the kind of decision, and the log-odds of the rules' confidence and of the model's opinion."""
    probabilities = [turn.confidence, opinion.for_rules, opinion.for_rival]
    log_odds = logit(np.clip(probabilities, _SMALLEST_PROBABILITY, 1 - _SMALLEST_PROBABILITY))
    return [1.0, float(turn.keep), float(turn.reason == "not_a_span"), *log_odds]


def _chance(weights: Sequence[float], described: Sequence[float]) -> float:
    return round(min(float(expit(np.dot(weights, described))), _MOST_CONFIDENCE), 3)
