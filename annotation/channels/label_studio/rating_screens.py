"""A rater's screen, which shows one question: cards as Label Studio's tasks, and its results as scores."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from annotation.channels.label_studio.layout import highlight, render_config, render_instructions
from annotation.channels.label_studio.results import Annotation, ServerTask
from annotation.core.records import Unreadable
from annotation.ratings.cards import Card, Cards
from annotation.ratings.rubrics import Rubric

NO_SCORE = "a screen was submitted without exactly one score for the aspect"

_LATER_KEY_ROWS = ("qwerty", "asdfgh", "zxcvbn", "789")  # the first aspect has the scores' own digits
_KEYS = ("The key beside a score gives it.", "Ctrl+Enter submits.")
_BEFORE_A_SCORE = re.compile(r" (?=\d+: )")


def config_of(rubric: Rubric) -> str:
    return render_config("rating", rubric=rubric, hotkeys=["".join(map(str, rubric.scores)), *_LATER_KEY_ROWS])


def instructions_of(rubric: Rubric) -> str:
    rules = rubric.instructions[: -len(rubric.aspects)]  # the rest describe the aspects
    aspects = {f"{each.name.title()}: {each.question}": _BEFORE_A_SCORE.split(each.guidance) for each in rubric.aspects}
    return render_instructions({"Rules": rules, **aspects, "Keys": _KEYS})


def server_tasks(cards: Cards, set_aside: Mapping[int, str], keys: Iterable[str]) -> Iterator[dict[str, Any]]:
    """`set_aside` has, by task, the reason why an earlier rating does not count."""
    return (screen(cards, card, set_aside.get(card.task)) for card in map(cards.by_key, keys))


def screen(cards: Cards, card: Card, set_aside: str | None = None) -> dict[str, Any]:
    series = cards.series_of(card)
    earlier = reversed(series[: card.turn - 1])  # the end of a long list would be off the screen
    data = {
        "tasks": card.key,
        "place": f"Passage {card.passage}, series {card.series}, question {card.turn} of {len(series)}",
        "story": card.text,
        "question": card.question,
        "answer": f"Answer: {card.answer}",
        "note": f"Rate again: {set_aside}." if set_aside else "",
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
