"""Storing a project's returned answers: each once, either in its batch or set aside with a reason."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property
from zoneinfo import ZoneInfo

from annotation.core.arrays import NONE
from annotation.core.database import timestamp
from annotation.core.deduplication import Deduplicator
from annotation.project.state.records import Answer, Stage, Submission, Task
from annotation.project.state.snapshot import State
from annotation.project.state.store import ANSWER_COLUMNS, Project, answer_from

RETURNED = "the audit had returned the task, which must be done again on its new sheet or screen"
TAKEN = "somebody else had done the task"
RESEATED = "the annotator has another task for the same turn, on a newer sheet or screen"

_ANNOTATORS_STAGES = (Stage.VOTE, Stage.SPAN)

_Seat = tuple[int, int, int, str]  # stage, turn, slot, context


@dataclass
class Receipt(Deduplicator):
    """What became of some submissions. `answers` are the numbers of the stored ones that count."""

    answers: set[int] = field(default_factory=set, repr=False)


def record(project: Project, submissions: Iterable[Submission], day: date | None = None) -> Receipt:
    """Store what is new, in one transaction. `day` is the working day, if not that on which each was done."""
    with project.transaction():
        recorder = _Recorder(project, day)
        for submission in _latest(submissions):
            recorder.add(submission)
    return recorder.receipt


def _latest(submissions: Iterable[Submission]) -> Iterable[Submission]:
    in_order = sorted(submissions, key=lambda submission: submission.done_at)
    return {(submission.task.id, submission.fault): submission for submission in in_order}.values()


class _Recorder:
    def __init__(self, project: Project, day: date | None) -> None:
        self.receipt = Receipt()
        self._project = project
        self._day = day
        self._zone = ZoneInfo(project.settings.timezone)

    def add(self, submission: Submission) -> None:
        task, done_at = submission.task, timestamp(submission.done_at)
        query = f"SELECT set_aside, done_at, {ANSWER_COLUMNS} FROM answers WHERE task = ? ORDER BY answer"
        stored = [(reason, time, answer_from(cells)) for reason, time, *cells in self._project.rows(query, task.id)]
        is_admitted, reason = self.receipt.admit(
            submission.answer, done_at, stored, submission.fault, lambda: self._reason_to_set_aside(task)
        )
        if not is_admitted:
            return
        number = self._project.add(
            "answers",
            task=task.id,
            batch=None if reason else self._batch(submission),
            set_aside=reason,
            done_at=done_at,
            seconds=submission.seconds,
            origin=submission.origin,
            **dict(zip(Answer._fields, submission.answer, strict=True)),
        )
        if not reason:
            self.receipt.answers.add(number)

    def _reason_to_set_aside(self, task: Task) -> str | None:
        """Why an answer to `task` cannot count. Late work counts, even a leaver's, if nobody else has done it."""
        if task.stage not in _ANNOTATORS_STAGES:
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

    def _batch(self, submission: Submission) -> int | None:
        task = submission.task
        if task.stage not in _ANNOTATORS_STAGES:
            return None
        day = (self._day or submission.done_at.astimezone(self._zone).date()).isoformat()
        key = (task.person, task.stage, day, task.subject != NONE)
        if key not in self._open_batches:
            self._open_batches[key] = self._project.add("batches", person=key[0], stage=key[1], day=day, redone=key[3])
        return self._open_batches[key]

    @cached_property
    def _state(self) -> State:
        return State(self._project)

    @cached_property
    def _returned_tasks(self) -> set[int]:
        work = self._state.work
        return set(work["task"][work["failed"]]) - set(work["task"][~work["failed"]])

    @cached_property
    def _answered_by(self) -> dict[_Seat, int]:
        work = self._state.work[~self._state.work["failed"]]
        seats = zip(*(work[column].tolist() for column in ("stage", "turn", "slot", "context")), strict=True)
        return dict(zip(seats, work["person"].tolist(), strict=True))

    @cached_property
    def _slots_taken(self) -> dict[tuple[int, int], int]:
        return self._state.slots_taken(Stage.VOTE)

    @cached_property
    def _open_batches(self) -> dict[tuple[int, Stage, str, bool], int]:
        batches = (batch for batch in self._state.batches if batch.standing != "rejected")
        return {(batch.person, batch.stage, batch.day, batch.redone): batch.id for batch in batches}
