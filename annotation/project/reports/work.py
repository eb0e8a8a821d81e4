"""Each annotator's work by what the audit made of it, as charts. Rejected work never counts as done."""

from dataclasses import dataclass
from datetime import date

import pandas as pd

from annotation.project.state.snapshot import State
from sqg_data.pages import Bar

RESULTS = ["valid", "not yet judged", "rejected"]


@dataclass(frozen=True)
class Work:
    """One annotator's answers by result, over the whole project and on each of its working days."""

    overall: Bar
    days: list[Bar]


def work_by_annotator(state: State) -> list[Work]:
    """Those with most valid work come first and, among equals, those with least rejected work."""
    counts = _counts(state)
    days = sorted(set(counts.index.get_level_values("day")))
    people = []
    for name, own in counts.groupby("annotator"):
        daily = own.droplevel("annotator").reindex(days, fill_value=0).to_numpy().tolist()
        bars = [
            Bar(f"{date.fromisoformat(day):%d %b}", values, f"{day}: {_in_words(values)}")
            for day, values in zip(days, daily, strict=True)
        ]
        totals = own.sum().tolist()
        people.append(Work(Bar(str(name), totals, _in_words(totals) + _accuracy(state, str(name))), bars))
    return sorted(people, key=lambda work: (-work.overall.values[0], work.overall.values[-1]))


def _counts(state: State) -> pd.DataFrame:
    """By annotator and day, a column for each result. An answer that its author corrected in time is no extra work."""
    work = state.work.drop_duplicates(["batch", "task"], keep="last")
    work = work[work["failed"] | work["current"]]
    results = (work["valid"], ~work["valid"] & ~work["failed"], work["failed"])
    table = pd.DataFrame(dict(zip(RESULTS, results, strict=True))).assign(
        annotator=work["person"].map(state.names),
        day=work["batch"].map({batch.id: batch.day for batch in state.batches}),
    )
    return table.groupby(["annotator", "day"]).sum()


def _accuracy(state: State, name: str) -> str:
    batches = [batch for batch in state.batches if batch.annotator == name]
    judged = sum(batch.judged for batch in batches)
    return f" ({sum(batch.right for batch in batches) / judged:.1%} right)" if judged else ""


def _in_words(values: list[int]) -> str:
    return ", ".join(f"{count:,} {result}" for result, count in zip(RESULTS, values, strict=True) if count)
