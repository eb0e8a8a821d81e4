"""A rater's screen, which shows one question: cards as Label Studio's tasks, and its results as scores."""

from collections.abc import Iterable, Iterator
from typing import Any

from annotation.channels.label_studio.layout import highlight, read_config
from annotation.channels.label_studio.results import Annotation, ServerTask
from annotation.core.records import Unreadable
from annotation.ratings.cards import Card, Cards
from annotation.ratings.rubrics import Rubric

NO_SCORE = "a screen was submitted without exactly one score for the aspect"

_LATER_KEY_ROWS = ("qwerty", "asdfgh", "zxcvbn", "789")  # the first aspect has the scores' own digits
_KEYS = "Keys: the one beside each score, then Ctrl+Enter. The answer is highlighted in the passage."


def config_of(rubric: Rubric) -> str:
    from jinja2 import Template  # slow to import

    hotkeys = ["".join(map(str, rubric.scores)), *_LATER_KEY_ROWS]
    return str(Template(read_config("rating"), autoescape=True).render(rubric=rubric, hotkeys=hotkeys))


def instructions_of(rubric: Rubric) -> list[str]:
    return [*rubric.instructions, _KEYS]


def server_tasks(cards: Cards, keys: Iterable[str]) -> Iterator[dict[str, Any]]:
    return (screen(cards, cards.by_key(key)) for key in keys)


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


def card_for(cards: Cards, key: str, task: ServerTask) -> Card:
    card = cards.by_key(key)
    if task.data.get("question") != card.question:
        raise Unreadable("its question was changed, so its scores mean nothing. Delete the task")
    return card


def read_scores(rubric: Rubric, annotation: Annotation) -> dict[str, int | None]:
    """By aspect. None unless exactly one score of the scale is chosen, which the server does not check."""
    scale = {str(score): score for score in rubric.scores}
    return {aspect.name: scale.get(" ".join(annotation.choices(aspect.name))) for aspect in rubric.aspects}
