"""A run's training progress. With the weights and the optimiser's state, this is all that resuming needs."""

from pydantic import BaseModel

from sqg_models.settings.training import TrainingSettings


class Validation(BaseModel):
    """One line of a run's scores.jsonl."""

    step: int
    epoch: float
    minutes: float
    scores: dict[str, float]


class TrainingState(BaseModel):
    step: int = 0
    epoch: int = 0
    batches_done: int = 0
    """Within the current epoch."""
    seconds: float = 0.0
    preparation_seconds: float = 0.0
    """The part of `seconds` before the first update, which the schedule leaves out."""
    validation_seconds: float = 0.0
    """How long the latest validation took: a time budget reserves that much for the final one."""
    validations: list[Validation] = []


def selection_score(validation: Validation, settings: TrainingSettings) -> float:
    """The score that selects the best checkpoint: higher is better. Without validation data, the latest wins."""
    if not validation.scores:
        return validation.step
    if settings.select_by == "loss":
        return -validation.scores["loss"]
    return sum(validation.scores[name] for name in settings.select_by.split("+"))


def stall_counts(state: TrainingState, settings: TrainingSettings) -> list[int]:
    """For each validation, how many in a row up to it had not improved on the best, as early stopping counts."""
    best, stalled, counts = float("-inf"), 0, []
    for validation in state.validations:
        stalled = 0 if selection_score(validation, settings) > best else stalled + 1
        best = max(best, selection_score(validation, settings))
        counts.append(stalled)
    return counts
