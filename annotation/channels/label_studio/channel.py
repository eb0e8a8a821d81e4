"""Sending work to a Label Studio server, which gets a project for each person and stage, and fetching it back."""

import shlex
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Generic, NamedTuple, TypeVar

from annotation.channels.base import Channel, RowProblem
from annotation.channels.label_studio import project_screens, rating_screens
from annotation.channels.label_studio.accounts import BY_ANOTHER, account_fault, guessed_owners
from annotation.channels.label_studio.client import Queue
from annotation.channels.label_studio.link import Link
from annotation.channels.label_studio.results import Annotation, ServerTask
from annotation.core.database import Database, timestamp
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
from sqg_data.progress import note
from sqg_data.terminal import printable

AnyCard = TypeVar("AnyCard", Card, RatingCard)


class _Source(NamedTuple):
    """The tasks of a server or an export file at `place`. Only a server knows its accounts' `emails` and `owners`."""

    place: str
    tasks: list[ServerTask]
    emails: Mapping[int, str]
    owners: Mapping[int, int]


@dataclass(frozen=True)
class _Work(Generic[AnyCard]):
    """An annotation's answer to one card. It has a `fault` if the wrong account made or edited it."""

    card: AnyCard
    annotation: Annotation
    task: ServerTask
    fault: str | None

    @property
    def origin(self) -> str:
        return f"Label Studio task {self.task.id}"


class LabelStudioChannel(Channel):
    has_server = True

    def __init__(self, database: Database, url: str | None = None) -> None:
        self._link = Link(database, url)

    def send_tasks(self, project: Project, stage: Stage, person: int, tasks: Sequence[Task]) -> list[Handout]:
        name, cards = project.names()[person], Cards(project)
        feedback, version = feedback_for(project, person, stage), project.guidelines_version()
        queue = Queue(
            f"{_tag(project, stage.label)}{person}",
            f"{stage.label.title()}: {name}",
            project_screens.config_of(stage),
            project_screens.instructions_of(stage, instructions_for(project, stage), feedback),
        )
        by_key = {cards.key(task.id): task for task in tasks}
        synced = self._link.sync(
            queue,
            list(by_key),
            lambda keys: project_screens.server_tasks(stage, [cards.of(by_key[k]) for k in keys], version),
        )
        return [Handout(name, stage.label, len(tasks), synced.new, synced.page)] if synced else []

    def send_ratings(self, study: Study) -> list[Handout]:
        """Stores the server's ratings first, so that a screen submitted without a valid score is sent again."""
        ratings = list(self.fetch_ratings(study))
        with study.transaction():
            record_ratings(study, ratings)
            self.remember_fetched()
        cards, names = RatingCards(study), study.names()
        set_aside = dict(study.rows("SELECT task, set_aside FROM ratings WHERE set_aside NOT NULL ORDER BY rating"))
        config, instructions = rating_screens.config_of(study.rubric), rating_screens.instructions_of(study.rubric)
        handouts = []
        for rater, unrated in cards.unrated().items():
            queue = Queue(f"{_tag(study, 'ratings')}{rater}", f"Ratings: {names[rater]}", config, instructions)
            keys = [card.key for card in unrated]
            if synced := self._link.sync(queue, keys, partial(rating_screens.server_tasks, cards, set_aside)):
                handouts.append(Handout(names[rater], "ratings", len(keys), synced.new, synced.page))
        return handouts

    def fetch_answers(self, project: Project, stages: Collection[Stage]) -> Iterator[Submission]:
        return _answers(project, self._fetch(*(_tag(project, stage.label) for stage in stages)))

    def fetch_ratings(self, study: Study) -> Iterator[Rating]:
        return _ratings(study, self._fetch(_tag(study, "ratings")))

    def remember_fetched(self) -> None:
        self._link.remember_fetched()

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
        return _Source(self._link.client.url, self._link.fetch(*tags), self._link.emails, self._link.owners)


def _tag(database: Project | Study, kind: str) -> str:
    return f"sqg {database.settings.uid[:12]} {kind} "  # the rest stays secret: a study's uid seeds its blinding


def _read_export(database: Database, path: Path) -> _Source:
    tasks = read_json(path, list[ServerTask], "a Label Studio export in the format JSON, not JSON-MIN")
    if tasks and not any(task.keys for task in tasks):
        push = f"{database.format.command} push"
        raise SqgError(f"{path}: none of its tasks came from `{push}`. Export one of those projects.")
    return _Source(str(path), tasks, {}, {})


def _answers(project: Project, source: _Source) -> Iterator[Submission]:
    for work in _work(project, source, partial(project_screens.card_for, Cards(project))):
        card, annotation, fault = work.card, work.annotation, work.fault
        retracts = _was_miscredited(project, "answer", card.task.id, work, source)
        try:
            answer = project_screens.read_annotation(card, annotation, work.task)
        except Unreadable as error:
            # The server counts the task as done. An answer that is set aside makes the next push ask again.
            answer, fault, retracts = Answer(), fault or str(error).partition(". ")[0], retracts or not fault
        seconds = annotation.lead_time / len(work.task.keys) if annotation.lead_time else None
        done_at, version = annotation.updated_at, project_screens.version_of(work.task)
        yield Submission(card.task, answer, done_at, work.origin, seconds, fault, retracts, guidelines=version)


def _ratings(study: Study, source: _Source) -> Iterator[Rating]:
    for work in _work(study, source, partial(rating_screens.card_for, RatingCards(study))):
        task, done_at = work.card.task, work.annotation.updated_at
        is_miscredited = _was_miscredited(study, "rating", task, work, source)
        for aspect, score in rating_screens.read_scores(study.rubric, work.annotation).items():
            fault = work.fault or (rating_screens.NO_SCORE if score is None else None)
            retracts = is_miscredited or fault == rating_screens.NO_SCORE
            yield Rating(task, aspect, score, done_at, work.origin, fault, retracts=retracts)


def _work(database: Database, source: _Source, card_for: Callable[[str, ServerTask], AnyCard]) -> list[_Work[AnyCard]]:
    """Each submitted annotation with each card that it answers."""
    found: list[tuple[AnyCard, Annotation, ServerTask]] = []
    for task in source.tasks:
        try:
            found += [(card_for(key, task), annotation, task) for annotation in task.submitted for key in task.keys]
        except Unreadable as error:
            raise SqgError(f"{source.place}, task {task.id}: {error}.") from error
    authors = [(card.person, each.completed_by) for card, each, _ in found if each.completed_by is not None]
    guessed = guessed_owners(source.owners, authors)
    _note_unknown_accounts(database, source, authors, guessed)
    owners = {**source.owners, **guessed}
    return [_Work(card, each, task, account_fault(each, card.person, owners)) for card, each, task in found]


def _was_miscredited(database: Database, noun: str, task: int, work: _Work[AnyCard], source: _Source) -> bool:
    """Whether `work` is the answer that counts, stored when its author was mistaken for the task's person."""
    if work.fault != BY_ANOTHER or work.annotation.completed_by not in source.emails:
        return False
    query = f"SELECT origin, done_at FROM {noun}s WHERE task = ? AND set_aside IS NULL ORDER BY {noun} DESC LIMIT 1"
    return database.rows(query, task) == [(work.origin, timestamp(work.annotation.updated_at))]


def _note_unknown_accounts(
    database: Database, source: _Source, authors: Sequence[tuple[int, int]], guessed: Mapping[int, int]
) -> None:
    names = database.names()
    for person, account in sorted(set(authors)):
        if (email := source.emails.get(account)) and account not in source.owners:
            outcome = "is taken to be theirs" if guessed.get(account) == person else "does not count"
            options = shlex.join([str(database.path), "--name", names[person], "--email", email])
            advice = f"If it is theirs, say so: {database.format.command} account {options}"
            note(printable(f"The account {email} did tasks of {names[person]}, and {outcome}. {advice}"))
