"""Parts of a split, by their number of questions. A passage is never divided, so the last may overshoot."""

import random
from collections.abc import Iterable, Sequence

from sqg_data.records import Passage


def first_questions(passages: Iterable[Passage], questions: int) -> list[Passage]:
    chosen = []
    for passage in passages:
        if questions <= 0:
            break
        chosen.append(passage)
        questions -= len(passage.turns)
    return chosen


def random_questions(passages: Sequence[Passage], questions: int) -> list[Passage]:
    """The order is always the same, so a larger sample holds every smaller one."""
    return first_questions(random.Random(0).sample(passages, len(passages)), questions)
