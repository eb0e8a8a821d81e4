"""Batches, the unit that passes or fails an audit, and the statistics of their samples.

An answer is valid only through a sample that could have drawn it. So a batch closes when its sample is drawn, and
whatever comes later, a correction too, forms a further batch with a verdict of its own.
"""

import math
from collections import Counter
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Literal

import pandas as pd

from annotation.core.arrays import NEVER, NONE
from annotation.project.state.records import Stage, Verdict
from annotation.project.state.store import Project

PASS_MARK = Fraction(95, 100)  # accuracy must be strictly above this
RECOMMENDED_SAMPLE = 100  # work that is 98% right fails about one such sample in twenty

Standing = Literal["not sampled", "in audit", "valid", "rejected"]


@dataclass(frozen=True)
class Batch:
    """One person's work of one stage and day. Work that is redone after an audit is a batch of its own.

    It holds the answers up to `last_answer`, which is `NONE` until the sample is drawn. `lot` is 1 for the day's first
    batch, and counts up for late ones. `replaced` of its `size` answers were corrected after it closed. It is
    `backdated` if its day is a file's date from before the person joined. It is `rejected_with_original` if it is
    late work from format 1, and the batch that it had joined there is still rejected.
    """

    id: int
    person: int
    annotator: str
    stage: Stage
    day: str
    redone: bool
    size: int
    last_answer: int
    sampled: int
    judged: int
    right: int
    lot: int = 1
    replaced: int = 0
    backdated: bool = False
    rejected_with_original: bool = False

    @property
    def standing(self) -> Standing:
        if self.rejected_with_original:
            return "rejected"
        if not self.sampled:
            return "not sampled"
        if self.judged < self.sampled:
            return "in audit"
        return "valid" if self.can_pass else "rejected"

    @property
    def can_pass(self) -> bool:
        """Whether it passes if all the verdicts that are still to come accept."""
        at_best = self.sampled - (self.judged - self.right)
        return at_best > PASS_MARK * self.sampled and not self.rejected_with_original

    @property
    def needs_draw(self) -> bool:
        return self.standing == "not sampled"

    @property
    def late(self) -> int:
        """The number of answers that no draw has covered."""
        return self.size if self.needs_draw else 0

    @property
    def accuracy(self) -> float | None:
        return self.right / self.judged if self.judged else None

    @property
    def interval(self) -> tuple[float, float] | None:
        """The exact (Clopper-Pearson) 95% interval of the person's accuracy."""
        if not self.judged:
            return None
        from scipy.special import betaincinv  # slow to import, though a quarter as slow as statsmodels

        wrong = self.judged - self.right
        low = betaincinv(self.right, wrong + 1, 0.025) if self.right else 0
        high = betaincinv(self.right + 1, wrong, 0.975) if wrong else 1
        return float(low), float(high)

    def figures(self) -> dict[str, Any]:
        counts = ("size", "late", "replaced", "sampled", "judged", "right")
        names = ("day", "redone", "lot", *counts, "accuracy", "interval", "standing")
        return {"annotator": self.annotator, "stage": self.stage.label} | {name: getattr(self, name) for name in names}


def read_batches(project: Project, work: pd.DataFrame, samples: pd.DataFrame) -> list[Batch]:
    """Every batch that holds work, by day. `work` has `task`, `batch` and `replaced_by`; `samples` has `verdict`."""
    closed_at = dict(project.rows("SELECT batch, min(last_answer) FROM draws GROUP BY batch"))
    is_replaced = work["replaced_by"] != NEVER
    originals = dict(project.rows("SELECT batch, fails_with FROM batches WHERE fails_with NOT NULL"))
    # Late work that was rejected had closed with its original, though it has no draw of its own.
    was_open = (work["replaced_by"] > work["batch"].map(closed_at)) | work["batch"].isin(originals)
    items = work.loc[~is_replaced | was_open, ["batch", "task", "replaced_by"]]
    items = items.drop_duplicates(["batch", "task"], keep="last")
    counts = {
        "size": items["batch"],
        "replaced": items["batch"][items["replaced_by"] != NEVER],
        "sampled": samples["batch"],
        "judged": samples["batch"][samples["verdict"] != NONE],
        "right": samples["batch"][samples["verdict"] == Verdict.ACCEPT],
    }
    tallies = {name: batches.value_counts().to_dict() for name, batches in counts.items()}
    query = """
        SELECT batch, person, name, stage, day, redone, backdated FROM batches JOIN people USING (person)
        ORDER BY day, person, stage, batch
    """
    batches: dict[int, Batch] = {}
    lots = Counter[tuple[object, ...]]()
    for batch, person, name, stage, day, redone, backdated in project.rows(query):
        figures: dict[str, Any] = {figure: tally.get(batch, 0) for figure, tally in tallies.items()}
        original = batches.get(originals.get(batch, NONE))  # it is of the same day and older, so it is read first
        figures["rejected_with_original"] = original is not None and original.standing == "rejected"
        if figures["size"] > figures["replaced"] or figures["sampled"] or figures["rejected_with_original"]:
            lots[person, stage, day, redone] += 1
            figures |= {"lot": lots[person, stage, day, redone], "last_answer": closed_at.get(batch, NONE)}
            batches[batch] = Batch(
                batch, person, name, Stage(stage), day, bool(redone), backdated=bool(backdated), **figures
            )
    return list(batches.values())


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
        ", ".join([batch.stage.label, *["redone"] * batch.redone, *["late"] * (batch.lot > 1)]),
        f"{batch.size:,} ({batch.replaced:,} replaced)" if batch.replaced else f"{batch.size:,}",
        f"{batch.sampled:,}",
        f"{batch.right:,} of {batch.judged:,}" if interval else "-",
        f"{batch.accuracy:.1%}" if interval else "-",
        f"{interval[0]:.1%} to {interval[1]:.1%}" if interval else "-",
        batch.standing,
    ]
