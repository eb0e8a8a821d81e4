"""Storing a project's returned answers: each once, either in its batch or set aside with a reason."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import date
from functools import cached_property

from annotation.core.arrays import NONE
from annotation.core.database import timestamp
from annotation.core.deduplication import Deduplicator, Receipt, Version
from annotation.project.state.records import Answer, Stage, Submission, Task
from annotation.project.state.snapshot import State
from annotation.project.state.store import ANSWER_COLUMNS, Project, answer_from
from annotation.project.tasks.keys import Keys
from annotation.project.tasks.working_days import OpenBatches

RETURNED = "the audit had returned the task, which must be done again on its new sheet or screen"
TAKEN = "somebody else had done the task"
RESEATED = "the annotator has another task for the same turn, on a newer sheet or screen"

_Seat = tuple[int, int, int, str]  # stage, turn, slot, context


def record(
    project: Project, submissions: Iterable[Submission], day: date | None = None, pull: int | None = None
) -> Receipt:
    """Store what is new, in one transaction. `day` is the working day, if not that on which each was done."""
    with project.transaction():
        keys = Keys(project)
        stored = [each if each.task.id != NONE else replace(each, task=keys.adopt(each.task)) for each in submissions]
        return _Recorder(project, day, pull).admit(stored)


def _is_annotation(task: Task) -> bool:
    """Whether its answer fills a seat, and is audited."""
    return task.stage in (Stage.VOTE, Stage.SPAN) and not task.is_gold


class _Recorder(Deduplicator[Submission]):
    def __init__(self, project: Project, day: date | None, pull: int | None) -> None:
        self._project = project
        self._day = day
        self._pull = pull
        self._batches = OpenBatches(project)
        self._guidelines = project.guidelines_version()

    def history(self, arrival: Submission) -> list[Version]:
        query = f"SELECT answer, set_aside, retracts, done_at, origin, {ANSWER_COLUMNS} FROM answers WHERE task = ?"
        rows = self._project.rows(f"{query} ORDER BY answer", arrival.task.id)
        return [Version._make([*row[:5], answer_from(row[5:])]) for row in rows]

    def store(self, arrival: Submission, set_aside: str | None, retracts: bool) -> int:
        is_audited = not set_aside and _is_annotation(arrival.task)
        return self._project.add(
            "answers",
            task=arrival.task.id,
            batch=self._batches.for_work(arrival.task, arrival.done_at, self._day) if is_audited else None,
            set_aside=set_aside,
            retracts=retracts,
            done_at=timestamp(arrival.done_at),
            seconds=arrival.seconds,
            origin=arrival.origin,
            pull=self._pull,
            guidelines=self._guidelines if arrival.guidelines is None else arrival.guidelines,
            **dict(zip(Answer._fields, arrival.answer, strict=True)),
        )

    def objection(self, arrival: Submission) -> str | None:
        """Late work counts, even a leaver's, if nobody else has done it."""
        task = arrival.task
        if not _is_annotation(task):
            return None
        if task.id in self._returned_tasks:
            return RETURNED
        seat = (task.stage, task.turn, task.slot, task.context)
        if self._answered_by.get(seat, task.person) != task.person:
            return TAKEN
        panelist = (self._state.passage_of.item(task.turn), task.person)
        if task.stage == Stage.VOTE and self._slots_taken.setdefault(panelist, task.slot) != task.slot:
            return RESEATED
        self._answered_by[seat] = task.person
        return None

    @cached_property
    def _state(self) -> State:
        return State(self._project)

    @cached_property
    def _returned_tasks(self) -> set[int]:
        latest = self._state.work.drop_duplicates("task", keep="last")
        return set(latest["task"][latest["failed"]])

    @cached_property
    def _answered_by(self) -> dict[_Seat, int]:
        work = self._state.standing_work
        seats = zip(*(work[column].tolist() for column in ("stage", "turn", "slot", "context")), strict=True)
        return dict(zip(seats, work["person"].tolist(), strict=True))

    @cached_property
    def _slots_taken(self) -> dict[tuple[int, int], int]:
        return self._state.slots_taken(Stage.VOTE)
