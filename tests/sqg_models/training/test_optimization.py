import pytest

from sqg_models.runs.state import TrainingState, Validation
from sqg_models.settings.training import TrainingSettings
from sqg_models.training.optimization import learning_rate


@pytest.mark.parametrize(
    ("schedule", "progress", "rate"),
    [
        ("linear", 0.1, 1.0),
        ("linear", 0.2, 2.0),
        ("linear", 0.6, 1.0),
        ("linear", 1.0, 0.0),
        ("constant", 0.9, 2.0),
        ("inverse_sqrt", 0.8, 1.0),
    ],
)
def test_schedules(schedule, progress, rate):
    settings = TrainingSettings(schedule=schedule, learning_rate=2.0, warmup=0.2)
    assert learning_rate(settings, progress, TrainingState()) == pytest.approx(rate)


def test_the_plateau_schedule_halves_after_each_stall():
    settings = TrainingSettings(schedule="plateau", learning_rate=1.0, plateau_patience=2, select_by="loss")
    losses = [5, 6, 4, 4, 7, 8, 9, 3]
    state = TrainingState(validations=[Validation(step=1, epoch=1, minutes=1, scores={"loss": x}) for x in losses])
    assert learning_rate(settings, 0.5, state) == 0.25
