"""The keys of a project's tasks. A key is made from what the task is, and never from its place in the database.

So after a restore from a backup, a task that is issued again gets the key that it had, and no other task can get it.

The number in a key is the turn's. That would give hidden gold away, so in a project with gold it is scrambled.
"""

import random
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import count, product

from annotation.core.arrays import NONE
from annotation.core.keys import number_in, short_key, task_key
from annotation.project.state.records import Stage, Task
from annotation.project.state.snapshot import State
from annotation.project.state.store import Project

_TASKS = f"SELECT task, stage, turn, slot, person, context, ifnull(subject, {NONE}) FROM tasks"
_SCRAMBLED = 100_000_000  # such numbers start here
_PRIME = 99_999_989


class Keys:
    """Stores tasks under their keys, and finds them again."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._uid = project.settings.uid
        self._names = project.names()
        self._scrambles = bool(project.value("SELECT 1 FROM gold"))
        self._factor, self._shift = random.Random(self._uid).sample(range(1, _PRIME), 2)

    def of(self, task: int) -> str:
        return self._project.value("SELECT key FROM tasks WHERE task = ?", task) or short_key(self._uid, task)

    def store(self, task: Task) -> int:
        """Add a task, and return its number. One that is asked again is a further attempt, with a key of its own."""
        key = next(key for attempt in count() if not self._stored(task.turn, key := self._key(task, attempt)))
        cells = task._asdict() | {"subject": None if task.subject == NONE else task.subject, "key": key}
        del cells["id"]
        return self._project.add("tasks", **cells)

    def adopt(self, task: Task) -> Task:
        """A task that `find` worked out, with the number under which it is now stored."""
        return self._stored(task.turn, self._key(task)) or task._replace(id=self.store(task))

    def find(self, key: str) -> Task | None:
        """The task with this key. If a restore has lost it, its `id` is `NONE`, until it is adopted."""
        key, number = key.upper(), number_in(key)
        if number is None:
            return None
        if key == short_key(self._uid, number):
            return _first(self._project.rows(f"{_TASKS} WHERE task = ? AND key IS NULL", number))
        turn = self._turn_numbered(number)
        lost = (task for task in self._possible_tasks(turn) if self._key(task, number=number) == key)
        return self._stored(turn, key) or next(lost, None)

    def _number_of(self, turn: int) -> int:
        return _SCRAMBLED + (turn * self._factor + self._shift) % _PRIME if self._scrambles else turn + 1

    def _turn_numbered(self, number: int) -> int:
        if number < _SCRAMBLED:
            return number - 1
        return (number - _SCRAMBLED - self._shift) * pow(self._factor, -1, _PRIME) % _PRIME

    def _key(self, task: Task, attempt: int = 0, number: int | None = None) -> str:
        subject = None
        if task.subject != NONE:
            answered = self._project.value("SELECT task FROM answers WHERE answer = ?", task.subject)
            subject = [self.of(answered), *self._project.answer(task.subject)]
        name, number = self._names[task.person], number or self._number_of(task.turn)
        return task_key(self._uid, number, task.stage, task.slot, name, task.context, subject, attempt)

    def _stored(self, turn: int, key: str) -> Task | None:
        return _first(self._project.rows(f"{_TASKS} WHERE turn = ? AND key = ?", turn, key))

    def _possible_tasks(self, turn: int) -> Iterator[Task]:
        """The first-time votes and spans that anybody could have been given for this turn."""
        if 0 <= turn < len(self._contexts):
            for person, slot in product(self._names, range(self._project.settings.votes)):
                yield Task(NONE, Stage.VOTE, turn, slot, person, "", NONE)
            for person in self._names:
                yield Task(NONE, Stage.SPAN, turn, 0, person, self._contexts[turn], NONE)

    @cached_property
    def _contexts(self) -> list[str]:
        return State(self._project).contexts


def _first(rows: Iterable[tuple[int, int, int, int, int, str, int]]) -> Task | None:
    return next((Task(row[0], Stage(row[1]), *row[2:]) for row in rows), None)
