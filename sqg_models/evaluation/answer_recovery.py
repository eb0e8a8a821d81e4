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


@dataclass(frozen=True, slots=True)
class Recovery:
    """The percentage of answers recovered and the mean F1 on 0-100, under the QA model's `settings`."""

    recovered: Share
    f1: Share
    settings: dict[str, object]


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
    generated: list[float] = []
    reference: list[float] = []
    with ProgressBar("Answering", len(turns)) as bar:
        for start in range(0, len(turns), _TURNS_AT_ONCE):
            part = slice(start, start + _TURNS_AT_ONCE)
            generated += round_trip_f1(reader, [turn.hypothesis for turn in turns[part]], places[part], check.qa_reach)
            reference += round_trip_f1(reader, [turn.reference for turn in turns[part]], places[part], check.qa_reach)
            bar.update(len(generated))
    return Recovery(
        recovered=Share(*(100 * fmean(f1 >= check.qa_min_f1 for f1 in side) for side in (generated, reference))),
        f1=Share(100 * fmean(generated), 100 * fmean(reference)),
        settings=check.model_dump(),
    )
