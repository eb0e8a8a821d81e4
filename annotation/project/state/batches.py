"""Batches, the unit that passes or fails an audit, and the statistics of their samples."""

import math
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Literal

import pandas as pd

from annotation.core.arrays import NONE
from annotation.project.state.records import Stage, Verdict
from annotation.project.state.store import Project

PASS_MARK = Fraction(95, 100)  # accuracy must be strictly above this
RECOMMENDED_SAMPLE = 100  # work that is 98% right fails about one such sample in twenty

Standing = Literal["not sampled", "in audit", "valid", "rejected"]


@dataclass(frozen=True)
class Batch:
    """One person's work of one stage and day. Work that is redone after an audit is a batch of its own.

    The latest sample was drawn from the answers up to `last_answer`, and `late` counts those that came after it.
    """

    id: int
    person: int
    annotator: str
    stage: Stage
    day: str
    redone: bool
    size: int
    late: int
    last_answer: int
    sampled: int
    judged: int
    right: int

    @property
    def standing(self) -> Standing:
        if not self.sampled:
            return "not sampled"
        if self.judged < self.sampled:
            return "in audit"
        return "valid" if self.right > PASS_MARK * self.judged else "rejected"

    @property
    def needs_draw(self) -> bool:
        return self.late > 0 and self.standing != "rejected"

    @property
    def accuracy(self) -> float | None:
        return self.right / self.judged if self.judged else None

    @property
    def interval(self) -> tuple[float, float] | None:
        """The exact (Clopper-Pearson) 95% interval of the person's accuracy."""
        if not self.judged:
            return None
        from statsmodels.stats.proportion import proportion_confint  # slow to import

        low, high = proportion_confint(self.right, self.judged, method="beta")
        return float(low), float(high)

    def figures(self) -> dict[str, Any]:
        names = ("day", "redone", "size", "late", "sampled", "judged", "right", "accuracy", "interval", "standing")
        return {"annotator": self.annotator, "stage": self.stage.label} | {name: getattr(self, name) for name in names}


def read_batches(project: Project, answers: pd.DataFrame, samples: pd.DataFrame) -> list[Batch]:
    """Every batch, by day. `answers` has `answer`, `task` and `batch`; `samples` has `batch` and `verdict`."""
    covered = dict(project.rows("SELECT batch, max(last_answer) FROM draws GROUP BY batch"))
    items = batch_items(answers)
    is_late = items["answer"] > items["batch"].map(covered).fillna(NONE)
    counts = {
        "size": items["batch"],
        "late": items["batch"][is_late],
        "sampled": samples["batch"],
        "judged": samples["batch"][samples["verdict"] != NONE],
        "right": samples["batch"][samples["verdict"] == Verdict.ACCEPT],
    }
    tallies = {name: batches.value_counts().to_dict() for name, batches in counts.items()}
    query = "SELECT batch, person, name, stage, day, redone FROM batches JOIN people USING (person)"
    return [
        Batch(
            id=batch,
            person=person,
            annotator=name,
            stage=Stage(stage),
            day=day,
            redone=bool(redone),
            last_answer=covered.get(batch, NONE),
            **{figure: tally.get(batch, 0) for figure, tally in tallies.items()},
        )
        for batch, person, name, stage, day, redone in project.rows(f"{query} ORDER BY day, person, stage, batch")
    ]


def batch_items(answers: pd.DataFrame) -> pd.DataFrame:
    """The answers that make up the batches. If a task was answered twice in a batch, the last answer counts."""
    items = answers.loc[answers["batch"] != NONE, ["answer", "task", "batch", "turn"]]
    return items.drop_duplicates(["batch", "task"], keep="last")


def chance_to_pass(accuracy: float, sample_size: int) -> float:
    """How often a person of this accuracy passes a sample of this size."""
    from scipy.special import bdtr  # slow to import

    errors_allowed = math.ceil((1 - PASS_MARK) * sample_size) - 1
    return float(bdtr(errors_allowed, sample_size, 1 - accuracy))


def batch_table(batches: list[Batch]) -> list[list[str]]:
    """The batches as text, under a row of headings."""
    headings = ["Annotator", "Day", "Stage", "Items", "Sample", "Right", "Accuracy", "95% interval", "Standing"]
    return [headings, *map(_cells, batches)]


def _cells(batch: Batch) -> list[str]:
    interval = batch.interval
    return [
        batch.annotator,
        batch.day,
        f"{batch.stage.label}, redone" if batch.redone else batch.stage.label,
        f"{batch.size:,}",
        f"{batch.sampled:,}",
        f"{batch.right:,} of {batch.judged:,}" if interval else "-",
        f"{batch.accuracy:.1%}" if interval else "-",
        f"{interval[0]:.1%} to {interval[1]:.1%}" if interval else "-",
        f"{batch.standing}, {batch.late:,} late" if batch.sampled and batch.needs_draw else batch.standing,
    ]
