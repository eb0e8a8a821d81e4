"""A project's tasks on a server: one server project for each person and stage."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from annotation.channels.label_studio import project_screens as screens
from annotation.channels.label_studio.accounts import fault_of, match_accounts
from annotation.channels.label_studio.client import Queue
from annotation.channels.label_studio.link import Link, exported_tasks
from annotation.channels.label_studio.results import Annotation, ServerTask
from annotation.project.state.records import Answer, Handout, Stage, Submission, Task, Unreadable
from annotation.project.state.store import Project
from annotation.project.tasks.cards import Card, Cards
from annotation.project.tasks.feedback import feedback_for
from annotation.project.tasks.instructions import rules_of
from sqg_data.errors import SqgError


class ProjectLink:
    """A project and its server, which is found as a `Link` finds it."""

    def __init__(self, project: Project, url: str | None = None) -> None:
        self._project = project
        self._cards = Cards(project)
        self._link = Link(project, url)

    def send(self, stage: Stage, person: int, tasks: Sequence[Task]) -> list[Handout]:
        """Make a person's server project hold `tasks`, each once, and no other that is not begun."""
        name, mark = self._project.names()[person], f"{self._mark(stage)}{person}"
        feedback = feedback_for(self._project, person, stage)
        instructions = screens.instructions_of(stage, rules_of(self._project, stage), feedback)
        queue = Queue(mark, f"{stage.label.title()}: {name}", screens.config_of(stage), instructions)
        by_key = {self._cards.key(task.id): task for task in tasks}
        stocked = self._link.stock(
            queue, list(by_key), lambda keys: screens.server_tasks(stage, [self._cards.of(by_key[key]) for key in keys])
        )
        return [Handout(name, stage.label, len(tasks), stocked.new, stocked.page)] if stocked else []

    def submissions(self, stages: Collection[Stage]) -> Iterator[Submission]:
        held, client = self._link.held(*map(self._mark, stages)), self._link.client
        return _submissions(self._project, held, client.emails(), client.url)

    def _mark(self, stage: Stage) -> str:
        return f"sqg {self._project.settings.uid[:12]} {stage.label} "


def read_export(project: Project, path: Path) -> Iterator[Submission]:
    """The answers in a file that Label Studio exported as JSON."""
    return _submissions(project, exported_tasks(project, path), {}, str(path))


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
