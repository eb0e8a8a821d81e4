"""The keys of a project's tasks. A key is made from what the task is, and never from its place in the database.

So after a restore from a backup, a task that is issued again gets the key that it had, and no other task can get it.
"""

from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import count, product

from annotation.core.arrays import NONE
from annotation.core.keys import number_in, short_key, task_key
from annotation.project.state.records import Stage, Task
from annotation.project.state.snapshot import State
from annotation.project.state.store import Project

_TASKS = f"SELECT task, stage, turn, slot, person, context, ifnull(subject, {NONE}) FROM tasks"


class Keys:
    """Stores tasks under their keys, and finds them again."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._uid = project.settings.uid
        self._names = project.names()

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
        lost = (task for task in self._possible_tasks(number - 1) if self._key(task) == key)
        return self._stored(number - 1, key) or next(lost, None)

    def _key(self, task: Task, attempt: int = 0) -> str:
        subject = None
        if task.subject != NONE:
            answered = self._project.value("SELECT task FROM answers WHERE answer = ?", task.subject)
            subject = [self.of(answered), *self._project.answer(task.subject)]
        name = self._names[task.person]
        return task_key(self._uid, task.turn + 1, task.stage, task.slot, name, task.context, subject, attempt)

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
