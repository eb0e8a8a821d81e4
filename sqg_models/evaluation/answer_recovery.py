"""Answer recovery (round-trip consistency): how often a QA model, given a question, finds its intended answer."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

from sqg_data.progress import ProgressBar
from sqg_data.records import Span
from sqg_models.evaluation.aspects import Share
from sqg_models.evaluation.joining import PredictedTurn

# Enough to batch questions of similar length, and few enough for the progress bar to move.
_TURNS_AT_ONCE = 128
# It says nothing, so whatever it recovers comes from the short context, which is cut around the answer.
FLOOR_QUESTION = "What?"


@dataclass(frozen=True, slots=True)
class RecoveryFloor:
    """What asking `question` on every turn recovers."""

    question: str
    recovered: float
    f1: float


@dataclass(frozen=True, slots=True)
class Recovery:
    """The percentage of answers recovered and the mean F1 on 0-100, under the QA model's `settings`."""

    recovered: Share
    f1: Share
    settings: dict[str, object]
    floor: RecoveryFloor | None = None


def measure_recovery(
    turns: Sequence[PredictedTurn], places: Sequence[tuple[str, Span]], settings: Mapping[str, object]
) -> Recovery:
    """`places` has each turn's passage and answer. `settings` are those of `sqg ask --check`."""
    from sqg_models.hardware import choose_device
    from sqg_models.linguistics.answer_check import CheckSettings, round_trip_f1
    from sqg_models.linguistics.qa_reader import Reader
    from sqg_models.settings.base import resolve

    check = resolve(CheckSettings, settings)
    reader = Reader(check.qa_model, choose_device())
    asked = ([turn.hypothesis for turn in turns], [turn.reference for turn in turns], [FLOOR_QUESTION] * len(turns))
    scores: tuple[list[float], ...] = ([], [], [])
    with ProgressBar("Answering", len(turns)) as bar:
        for start in range(0, len(turns), _TURNS_AT_ONCE):
            part = slice(start, start + _TURNS_AT_ONCE)
            for questions, found in zip(asked, scores, strict=True):
                found += round_trip_f1(reader, questions[part], places[part], check.qa_reach)
            bar.update(len(scores[0]))
    *recovered, recovered_floor = (100 * fmean(f1 >= check.qa_min_f1 for f1 in side) for side in scores)
    *mean_f1, f1_floor = (100 * fmean(side) for side in scores)
    return Recovery(
        recovered=Share(*recovered),
        f1=Share(*mean_f1),
        settings=check.model_dump(),
        floor=RecoveryFloor(FLOOR_QUESTION, recovered_floor, f1_floor),
    )
