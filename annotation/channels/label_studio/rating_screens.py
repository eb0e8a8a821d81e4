"""Ratings in Label Studio: a server project for each rater, and a screen for each question."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from importlib.resources import files
from pathlib import Path
from typing import Any

from annotation.channels.label_studio.accounts import fault_of, match_accounts
from annotation.channels.label_studio.client import Queue
from annotation.channels.label_studio.link import Link, exported_tasks
from annotation.channels.label_studio.project_screens import highlight
from annotation.channels.label_studio.results import Annotation, ServerTask
from annotation.project.state.records import Handout, Unreadable
from annotation.ratings.cards import Card, Cards
from annotation.ratings.rubrics import Rubric
from annotation.ratings.store import Rating, Study
from sqg_data.errors import SqgError

NO_SCORE = "a screen was submitted without exactly one score for the aspect"

_LATER_KEY_ROWS = ("qwerty", "asdfgh", "zxcvbn", "789")  # the first aspect has the scores' own digits
_KEYS = "Keys: the one beside each score, then Ctrl+Enter. The answer is highlighted in the passage."


def send(
    study: Study, cards: Cards, link: Link, person: int, waiting: Sequence[Card], spent: Collection[int]
) -> Handout | None:
    """Make a person's server project hold the `waiting` cards. The server's tasks in `spent` have been read."""
    name, instructions = study.names()[person], [*study.rubric.instructions, _KEYS]
    queue = Queue(f"{_mark(study)}{person}", f"Ratings: {name}", config_of(study.rubric), instructions)
    keys = [card.key for card in waiting]
    stocked = link.stock(queue, keys, lambda unsent: (screen(cards, cards.by_key(key)) for key in unsent), spent)
    return Handout(name, "ratings", len(waiting), stocked.new, stocked.page) if stocked else None


def held(study: Study, link: Link) -> list[ServerTask]:
    return link.held(_mark(study))


def read_export(study: Study, cards: Cards, path: Path) -> Iterator[Rating]:
    """The scores in a file that Label Studio exported as JSON."""
    return read_tasks(study, cards, exported_tasks(study, path), {}, str(path))


def read_tasks(
    study: Study, cards: Cards, tasks: Iterable[ServerTask], emails: Mapping[int, str], place: str
) -> Iterator[Rating]:
    work = [
        (_card(cards, key, task, place), each, task) for task in tasks for each in task.submitted for key in task.keys
    ]
    authors = [(card.person, each.completed_by) for card, each, _ in work if each.completed_by is not None]
    accounts = match_accounts(study.names(), emails, authors)
    for card, annotation, task in work:
        for aspect in study.rubric.aspects:
            score = _score(study.rubric, annotation, aspect.name)
            fault = fault_of(annotation, accounts.get(card.person)) or (NO_SCORE if score is None else None)
            yield Rating(card.task, aspect.name, score, annotation.updated_at, f"Label Studio task {task.id}", fault)


def config_of(rubric: Rubric) -> str:
    from jinja2 import Template  # slow to import

    layout = files("annotation.channels.label_studio").joinpath("configs", "rating.xml").read_text(encoding="utf-8")
    hotkeys = ["".join(map(str, rubric.scores)), *_LATER_KEY_ROWS]
    return str(Template(layout, autoescape=True).render(rubric=rubric, hotkeys=hotkeys))


def screen(cards: Cards, card: Card) -> dict[str, Any]:
    series = cards.series_of(card)
    earlier = reversed(series[: card.turn - 1])  # the end of a long list would be off the screen
    data = {
        "tasks": card.key,
        "place": f"Passage {card.passage}, series {card.series}, question {card.turn} of {len(series)}",
        "story": card.text,
        "question": card.question,
        "answer": f"Answer: {card.answer}",
        "history": "\n".join(f"Q{each.turn}. {each.question} — {each.answer}" for each in earlier) or "None",
    }
    return {"data": data, "predictions": highlight(card.text, card.span, readonly=True)}


def _mark(study: Study) -> str:
    return f"sqg {study.settings.uid[:12]} ratings "  # the rest of the uid stays secret, as it seeds the order


def _card(cards: Cards, key: str, task: ServerTask, place: str) -> Card:
    try:
        card = cards.by_key(key)
    except Unreadable as error:
        raise SqgError(f"{place}, task {task.id}: {error}.") from error
    if task.data.get("question") != card.question:
        raise SqgError(
            f"{place}, task {task.id}: its question was changed, so its scores mean nothing. Delete the task."
        )
    return card


def _score(rubric: Rubric, annotation: Annotation, aspect: str) -> int | None:
    """The server does not check what it is sent."""
    return {str(score): score for score in rubric.scores}.get(" ".join(annotation.choices(aspect)))
