"""Counting the items that each person has done. A task is one item, however often its answer was corrected."""

from collections import Counter
from datetime import date, datetime
from typing import NamedTuple
from zoneinfo import ZoneInfo

import numpy as np

from annotation.project.state.records import FIRST_GOLD, Stage
from annotation.project.state.snapshot import State
from annotation.project.state.store import Project
from annotation.project.tasks.working_days import EARLIEST_DAY
from sqg_data.records import RULES


class Item(NamedTuple):
    """What items are counted by. `unit` is vote or span, and `kind` is valid, waiting, rejected or gold."""

    annotator: str
    day: date
    unit: str
    kind: str


def count_items(project: Project) -> Counter[Item]:
    """As the audit has left them now. The rules and models are not paid."""
    counts = _real_work(project) + _gold(project)
    unpaid = {RULES, *(project.names()[model] for model in project.models())}
    return Counter({item: count for item, count in counts.items() if item.annotator not in unpaid})


def _real_work(project: Project) -> Counter[Item]:
    state = State(project)
    work = state.work.drop_duplicates("task", keep="last")
    work = work[work["failed"] | work["current"]]
    kinds = np.select([work["failed"], work["valid"]], [2, 1])
    sizes = work.assign(kind=kinds).groupby(["batch", "kind"]).size().reset_index().to_numpy().tolist()
    batches, counts = {batch.id: batch for batch in state.batches}, Counter[Item]()
    for number, kind, size in sizes:
        batch = batches[number]
        day = date.fromisoformat(batch.day)
        counts[Item(batch.annotator, day, batch.stage.label, ("waiting", "valid", "rejected")[kind])] += size
    return counts


def _gold(project: Project) -> Counter[Item]:
    """Practice, tests and hidden gold alike, right or wrong. As with real work, a file's lost date is its pull's."""
    query = f"""
        SELECT max(answer), retracts, person, stage, pulls.day,
            CASE WHEN done_at < '{EARLIEST_DAY}' THEN ifnull(pulls.at, done_at) ELSE done_at END
        FROM tasks CROSS JOIN answers USING (task) LEFT JOIN pulls USING (pull)
        WHERE turn >= {FIRST_GOLD} AND (set_aside IS NULL OR retracts) GROUP BY turn, person
    """
    names, zone, counts = project.names(), ZoneInfo(project.settings.timezone), Counter[Item]()
    for _, retracts, person, stage, named, done_at in project.rows(query):
        day = date.fromisoformat(named) if named else datetime.fromisoformat(done_at).astimezone(zone).date()
        counts[Item(names[person], day, Stage(stage).label, "gold")] += not retracts
    return counts
