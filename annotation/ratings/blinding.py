"""Blinding: raters must not be able to tell the systems apart by typography or by order."""

import random
from collections import defaultdict
from collections.abc import Sequence

from annotation.core.people import person_named
from annotation.ratings.store import Study
from annotation.ratings.typography import levelled
from sqg_data.errors import SqgError

NO_QUESTION = "(no question)"


def blinded(question: str, verbatim: bool) -> str:
    """`question` as raters see it: lower-cased and detokenised, so that no system stands out by its typography."""
    return (question.strip() if verbatim else levelled(question)) or NO_QUESTION


def assign_raters(study: Study, raters: Sequence[str]) -> None:
    """Give each new rater every question, with the systems in a new order for each passage.

    The order is seeded by the study's random uid. A seed that the user chose would let a rater repeat the shuffle.
    """
    if isinstance(raters, str) or not raters:
        raise SqgError("No list of raters was given. Name one or more, such as r1,r2,r3.")
    passages: dict[int, dict[int, list[int]]] = defaultdict(lambda: defaultdict(list))
    for question, passage, system in study.rows("SELECT question, passage, system FROM questions ORDER BY question"):
        passages[passage][system].append(question)
    for name in raters:
        known, person = study.names(), person_named(study, name)
        if person in known:
            raise SqgError(f"{name!r} is a rater already, or is named twice. Give each person a name of their own.")
        chance = random.Random(f"{study.settings.uid} {person}")
        tasks = [
            (person, question, place)
            for systems in passages.values()
            for place, series in enumerate(chance.sample(list(systems.values()), len(systems)), 1)
            for question in series
        ]
        study.add_all("tasks", ("person", "question", "series"), tasks)
