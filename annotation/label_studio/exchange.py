"""A project's tasks on a server: one server project for each person and stage.

The server is asked what it holds, so a push can be repeated whatever became of the last one.
"""

import os
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from annotation.cards import Card, Cards
from annotation.feedback import feedback_for
from annotation.label_studio import screens
from annotation.label_studio.accounts import fault_of, match_accounts
from annotation.label_studio.client import TOKEN_VARIABLE, Client, Queue, checked_url
from annotation.label_studio.results import Annotation, ServerTask
from annotation.label_studio.server import local_token
from annotation.records import Answer, Handout, Stage, Submission, Task, Unreadable
from annotation.store import Project
from sqg_data.errors import SqgError
from sqg_data.sources.json_files import read_json


class Link:
    """A project and its server: that at `url`, which is then remembered, or else the one last used."""

    def __init__(self, project: Project, url: str | None = None) -> None:
        url = checked_url(url) if url else server_url(project)
        if url is None:
            raise SqgError(f"{project.path} has no server yet. Run `sqg-data project serve`, or name one with --url.")
        token = os.environ.get(TOKEN_VARIABLE) or local_token(project.path, url)
        if not token:
            raise SqgError(f"{url} needs a token. Set {TOKEN_VARIABLE} to one from Account & Settings on the server.")
        self._project = project
        self._cards = Cards(project)
        self._client = Client(url, token)
        self._queues = self._client.queues()
        remember_server(project, url)

    def send(self, stage: Stage, person: int, tasks: Sequence[Task]) -> list[Handout]:
        """Make a person's server project hold `tasks`, each once, and no other that is not begun."""
        name, mark = self._project.names()[person], f"{self._mark(stage)}{person}"
        instructions = screens.instructions_of(stage, feedback_for(self._project, person, stage))
        queue = Queue(mark, f"{stage.label.title()}: {name}", screens.config_of(stage), instructions)
        number = next((number for found, number in self._queues if found == mark), None)
        if number is not None:
            self._client.instruct(number, queue)
        elif tasks:
            number = self._client.create(queue)
        else:
            return []
        unsent = {self._cards.key(task.id): task for task in tasks}
        for held in sorted(self._client.tasks(number), key=lambda held: (held.is_untouched, held.id)):
            if held.keys and held.is_untouched and not unsent.keys() >= set(held.keys):
                self._client.withdraw(held)  # no longer wanted, or a second copy
            else:
                for key in held.keys:
                    unsent.pop(key, None)
        self._client.add_tasks(number, list(screens.server_tasks(stage, list(map(self._cards.of, unsent.values())))))
        return [Handout(name, stage.label, len(tasks), len(unsent), self._client.page_of(number))] if tasks else []

    def submissions(self, stages: Collection[Stage]) -> Iterator[Submission]:
        marks = tuple(map(self._mark, stages))
        held = [task for mark, number in self._queues if mark.startswith(marks) for task in self._client.tasks(number)]
        return _submissions(self._project, held, self._client.emails(), self._client.url)

    def _mark(self, stage: Stage) -> str:
        return f"sqg {self._project.settings.uid[:12]} {stage.label} "


def read_export(project: Project, path: Path) -> Iterator[Submission]:
    """The answers in a file that Label Studio exported as JSON."""
    tasks = read_json(path, list[ServerTask], "a Label Studio export in the format JSON, not JSON-MIN")
    if tasks and not any(task.keys for task in tasks):
        raise SqgError(f"{path}: none of its tasks came from `sqg-data project push`. Export one of those projects.")
    return _submissions(project, tasks, {}, str(path))


def server_url(project: Project) -> str | None:
    url: str | None = project.value("SELECT url FROM servers ORDER BY server DESC")
    return url


def remember_server(project: Project, url: str) -> None:
    if url != server_url(project):
        project.add("servers", url=url)


def _submissions(
    project: Project, tasks: Iterable[ServerTask], emails: Mapping[int, str], place: str
) -> Iterator[Submission]:
    cards = Cards(project)
    work = [
        (_card(cards, key, task, place), annotation, task)
        for task in tasks
        for annotation in task.submitted
        for key in task.keys
    ]
    authors = [(card.task.person, each.completed_by) for card, each, _ in work if each.completed_by is not None]
    accounts = match_accounts(project.names(), emails, authors)
    for card, annotation, task in work:
        answer, fault = _answer(card, annotation)
        fault = fault_of(annotation, accounts.get(card.task.person)) or fault
        seconds = annotation.lead_time / len(task.keys) if annotation.lead_time else None
        yield Submission(card.task, answer, annotation.updated_at, f"Label Studio task {task.id}", seconds, fault)


def _card(cards: Cards, key: str, task: ServerTask, place: str) -> Card:
    try:
        card = cards.by_key(key)
    except Unreadable as error:
        raise SqgError(f"{place}, task {task.id}: {error}.") from error
    if task.data.get("story") != card.text:
        raise SqgError(f"{place}, task {task.id}: its passage was changed, so offsets mean nothing. Delete the task.")
    return card


def _answer(card: Card, annotation: Annotation) -> tuple[Answer, str | None]:
    """The server counts even a senseless annotation as done. Setting it aside makes the next push ask again."""
    try:
        return screens.read_annotation(card, annotation), None
    except Unreadable as error:
        return Answer(), str(error).partition(". ")[0]
