"""Sending work to a Label Studio server, which gets a project for each person and stage, and fetching it back."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple, TypeVar

from annotation.channels.base import Channel, RowProblem
from annotation.channels.label_studio import project_screens, rating_screens
from annotation.channels.label_studio.accounts import account_fault, match_accounts
from annotation.channels.label_studio.client import Queue
from annotation.channels.label_studio.link import Link
from annotation.channels.label_studio.results import Annotation, ServerTask
from annotation.core.database import Database
from annotation.core.records import Handout, Unreadable
from annotation.project.state.records import Answer, Stage, Submission, Task
from annotation.project.state.store import Project
from annotation.project.tasks.cards import Card, Cards
from annotation.project.tasks.feedback import feedback_for
from annotation.project.tasks.instructions import instructions_for
from annotation.ratings.cards import Card as RatingCard
from annotation.ratings.cards import Cards as RatingCards
from annotation.ratings.recording import record as record_ratings
from annotation.ratings.store import Rating, Study
from sqg_data.errors import SqgError
from sqg_data.io.files import sniff
from sqg_data.io.json_files import read_json

AnyCard = TypeVar("AnyCard", Card, RatingCard)


class _Source(NamedTuple):
    """The tasks of a server or an export file at `place`. Only a server knows its accounts' `emails`."""

    place: str
    tasks: list[ServerTask]
    emails: Mapping[int, str]


class LabelStudioChannel(Channel):
    has_server = True

    def __init__(self, database: Database, url: str | None = None) -> None:
        self._link = Link(database, url)

    def send_tasks(self, project: Project, stage: Stage, person: int, tasks: Sequence[Task]) -> list[Handout]:
        name, cards = project.names()[person], Cards(project)
        feedback = feedback_for(project, person, stage)
        queue = Queue(
            f"{_tag(project, stage.label)}{person}",
            f"{stage.label.title()}: {name}",
            project_screens.config_of(stage),
            project_screens.instructions_of(stage, instructions_for(project, stage), feedback),
        )
        by_key = {cards.key(task.id): task for task in tasks}
        synced = self._link.sync(
            queue, list(by_key), lambda keys: project_screens.server_tasks(stage, [cards.of(by_key[k]) for k in keys])
        )
        return [Handout(name, stage.label, len(tasks), synced.new, synced.page)] if synced else []

    def send_ratings(self, study: Study) -> list[Handout]:
        """Stores the server's ratings first, so that a screen submitted without a valid score is sent again."""
        source, cards, names = self._fetch(_tag(study, "ratings")), RatingCards(study), study.names()
        record_ratings(study, _ratings(study, source))
        submitted = {task.id for task in source.tasks if task.submitted}
        config, instructions = rating_screens.config_of(study.rubric), rating_screens.instructions_of(study.rubric)
        handouts = []
        for rater, unrated in cards.unrated().items():
            queue = Queue(f"{_tag(study, 'ratings')}{rater}", f"Ratings: {names[rater]}", config, instructions)
            keys = [card.key for card in unrated]
            if synced := self._link.sync(queue, keys, partial(rating_screens.server_tasks, cards), submitted):
                handouts.append(Handout(names[rater], "ratings", len(keys), synced.new, synced.page))
        return handouts

    def fetch_answers(self, project: Project, stages: Collection[Stage]) -> Iterator[Submission]:
        return _answers(project, self._fetch(*(_tag(project, stage.label) for stage in stages)))

    def fetch_ratings(self, study: Study) -> Iterator[Rating]:
        return _ratings(study, self._fetch(_tag(study, "ratings")))

    @staticmethod
    def recognises(path: Path) -> bool:
        return sniff(path) == "json" or path.suffix == ".json"

    @staticmethod
    def read_answers(project: Project, path: Path, problems: list[RowProblem]) -> Iterator[Submission]:
        return _answers(project, _read_export(project, path))

    @staticmethod
    def read_ratings(study: Study, path: Path, problems: list[RowProblem]) -> Iterator[Rating]:
        return _ratings(study, _read_export(study, path))

    def _fetch(self, *tags: str) -> _Source:
        return _Source(self._link.client.url, self._link.tasks_tagged(*tags), self._link.client.emails())


def _tag(database: Project | Study, kind: str) -> str:
    return f"sqg {database.settings.uid[:12]} {kind} "  # the rest stays secret: a study's uid seeds its blinding


def _read_export(database: Database, path: Path) -> _Source:
    tasks = read_json(path, list[ServerTask], "a Label Studio export in the format JSON, not JSON-MIN")
    if tasks and not any(task.keys for task in tasks):
        push = f"{database.format.command} push"
        raise SqgError(f"{path}: none of its tasks came from `{push}`. Export one of those projects.")
    return _Source(str(path), tasks, {})


def _answers(project: Project, source: _Source) -> Iterator[Submission]:
    card_for = partial(project_screens.card_for, Cards(project))
    for card, annotation, task, fault in _annotations(project, source, card_for):
        try:
            answer = project_screens.read_annotation(card, annotation)
        except Unreadable as error:
            # The server counts the task as done. An answer that is set aside makes the next push ask again.
            answer, fault = Answer(), fault or str(error).partition(". ")[0]
        seconds = annotation.lead_time / len(task.keys) if annotation.lead_time else None
        yield Submission(card.task, answer, annotation.updated_at, f"Label Studio task {task.id}", seconds, fault)


def _ratings(study: Study, source: _Source) -> Iterator[Rating]:
    card_for = partial(rating_screens.card_for, RatingCards(study))
    for card, annotation, task, fault in _annotations(study, source, card_for):
        for aspect, score in rating_screens.read_scores(study.rubric, annotation).items():
            reason = fault or (rating_screens.NO_SCORE if score is None else None)
            yield Rating(card.task, aspect, score, annotation.updated_at, f"Label Studio task {task.id}", reason)


def _annotations(
    database: Database, source: _Source, card_for: Callable[[str, ServerTask], AnyCard]
) -> Iterable[tuple[AnyCard, Annotation, ServerTask, str | None]]:
    """Each submitted annotation with each card that it answers, and the fault if the wrong account made it."""
    work: list[tuple[AnyCard, Annotation, ServerTask]] = []
    for task in source.tasks:
        try:
            work += [(card_for(key, task), annotation, task) for annotation in task.submitted for key in task.keys]
        except Unreadable as error:
            raise SqgError(f"{source.place}, task {task.id}: {error}.") from error
    authors = [(card.person, each.completed_by) for card, each, _ in work if each.completed_by is not None]
    accounts = match_accounts(database.names(), source.emails, authors)
    return [(card, each, task, account_fault(each, accounts.get(card.person))) for card, each, task in work]
