"""Finding pending work, and issuing it as numbered tasks. Pending work is a frame with a row for each."""

import numpy as np
import pandas as pd

from annotation.core.arrays import NONE, Integers
from annotation.project.state.aggregation import DELETE, KEEP, is_split
from annotation.project.state.records import Stage, Task
from annotation.project.state.snapshot import State
from annotation.project.state.store import Project
from annotation.project.tasks.keys import Keys

_COLUMNS = ["turn", "slot", "person", "context", "subject"]


def waiting_votes(state: State) -> pd.DataFrame:
    turns, slots = state.open_votes.nonzero()
    return _assigned_work(state, Stage.VOTE, turns, slots, [""] * len(turns))


def waiting_spans(state: State) -> pd.DataFrame:
    turns = np.flatnonzero(state.open_spans)
    return _assigned_work(state, Stage.SPAN, turns, np.zeros_like(turns), [state.contexts[turn] for turn in turns])


def waiting_rulings(state: State, adjudicator: int, *, splits: bool = False) -> pd.DataFrame:
    """The turns that their votes leave undecided; with `splits`, all on which the voters differ."""
    disputed = state.deadlocked | (is_split(state.ballots) & splits)
    disputed[state.rulings["turn"]] = False
    tallies = [f"{(row == KEEP).sum()} keep, {(row == DELETE).sum()} delete" for row in state.ballots[disputed]]
    return _frame(np.flatnonzero(disputed), 0, adjudicator, tallies, NONE)


def waiting_verdicts(state: State, auditor: int) -> pd.DataFrame:
    """The sampled items without a verdict, oldest batch first. Nobody audits their own work."""
    samples = state.samples[(state.samples["verdict"] == NONE) & (state.samples["person"] != auditor)]
    samples = samples.sort_values(["batch", "turn"])
    return _frame(samples["turn"].to_numpy(), 0, auditor, samples["context"].tolist(), samples["answer"].to_numpy())


def with_task_ids(project: Project, stage: Stage, waiting: pd.DataFrame) -> pd.DataFrame:
    """`waiting` with the column `task`: the unanswered task that was issued for it, or NaN."""
    unanswered = project.frame(
        f"SELECT task, turn, slot, person, context, ifnull(subject, {NONE}) AS subject FROM tasks "
        f"WHERE stage = {stage:d} AND task NOT IN (SELECT task FROM answers)",
        text_columns=["context"],
    )
    return waiting.merge(unanswered, how="left", on=_COLUMNS)


def issue(project: Project, state: State, stage: Stage, waiting: pd.DataFrame, limit: int | None) -> list[Task]:
    """Store and return the tasks for `waiting`, in its order. A task that was issued before is reused.

    Each person is topped up to `limit` tasks, and an annotator then to the end of the passage.
    """
    tasks = with_task_ids(project, stage, waiting)
    if limit is not None:
        bundles = np.arange(len(tasks)) if stage == Stage.AUDIT else state.passage_of[tasks["turn"]]
        tasks = tasks[_within_limit(tasks, bundles, limit)]
    keys, ids = Keys(project), tasks["task"].fillna(NONE).astype(int).tolist()
    wanted = (
        Task(id_, stage, *cells) for id_, *cells in zip(ids, *(tasks[name].tolist() for name in _COLUMNS), strict=True)
    )
    return [task._replace(id=keys.store(task)) if task.id == NONE else task for task in wanted]


def _assigned_work(state: State, stage: Stage, turns: Integers, slots: Integers, contexts: list[str]) -> pd.DataFrame:
    failed = state.work[state.work["failed"] & (state.work["stage"] == stage)]
    last_failed = np.full(state.ballots.shape, NONE)
    np.maximum.at(last_failed, (failed["turn"].to_numpy(), failed["slot"].to_numpy()), failed["answer"].to_numpy())
    people = state.holders(stage)[state.passage_of[turns], slots]
    waiting = _frame(turns, slots, people, contexts, last_failed[turns, slots])
    return waiting[waiting["person"] != NONE]


def _frame(
    turns: Integers, slots: Integers | int, people: Integers | int, contexts: list[str], subjects: Integers | int
) -> pd.DataFrame:
    columns = (turns, slots, people, pd.Series(contexts, dtype=object), subjects)
    return pd.DataFrame(dict(zip(_COLUMNS, columns, strict=True)))


def _within_limit(tasks: pd.DataFrame, bundles: Integers, limit: int) -> "pd.Series[bool]":
    """Which tasks to issue. A person's tasks of one bundle, such as a passage, go out together or not at all."""
    is_out, people = tasks["task"].notna(), tasks["person"]
    new = (~is_out).astype(int)
    new_before = new.groupby(people).cumsum() - new
    new_before_bundle = new_before.groupby([people, pd.Series(bundles, index=tasks.index)]).transform("min")
    return is_out | (is_out.groupby(people).transform("sum") + new_before_bundle < limit)
