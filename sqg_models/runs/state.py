"""How far a training has come. With the weights and the optimiser's tensors, this is all that resuming needs."""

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
    """How long the latest validation took: a time budget keeps that much back for the last one."""
    validations: list[Validation] = []


def merit(validation: Validation, settings: TrainingSettings) -> float:
    """Higher is better. With nothing to validate on, later counts as better."""
    if not validation.scores:
        return validation.step
    if settings.select_by == "loss":
        return -validation.scores["loss"]
    return sum(validation.scores[name] for name in settings.select_by.split("+"))


def stalls(state: TrainingState, settings: TrainingSettings) -> list[int]:
    """After each validation, how many in a row had failed to beat the best."""
    best, stalled, counts = float("-inf"), 0, []
    for validation in state.validations:
        stalled = 0 if merit(validation, settings) > best else stalled + 1
        best = max(best, merit(validation, settings))
        counts.append(stalled)
    return counts
