"""Appending ratings to a study: each once, or set aside if it must not count."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from operator import attrgetter

from annotation.channels.inbox import OLDER, History
from annotation.core.database import timestamp
from annotation.ratings.store import Rating, Study


@dataclass(frozen=True)
class PulledRatings:
    """The scores that a pull stored. `changed` ones prevail over earlier ones; those `set_aside` do not count."""

    new: int
    changed: int
    set_aside: dict[str, int]


def record(study: Study, ratings: Iterable[Rating]) -> PulledRatings:
    """Store what is new, in one transaction."""
    latest = {(each.task, each.aspect, each.fault): each for each in sorted(ratings, key=attrgetter("done_at"))}
    query = "SELECT set_aside, done_at, score FROM ratings WHERE task = ? AND aspect = ? ORDER BY rating"
    new, changed, set_aside = 0, 0, Counter[str]()
    with study.transaction():
        for rating in latest.values():
            history, done_at = History(study.rows(query, rating.task, rating.aspect)), timestamp(rating.done_at)
            reason = rating.fault or (OLDER if history.is_older(done_at) else None)
            if history.is_repeat(rating.score, done_at) or (reason and rating.score in history.set_aside):
                continue
            cells = {"task": rating.task, "aspect": rating.aspect, "score": rating.score, "origin": rating.origin}
            study.add("ratings", **cells, set_aside=reason, done_at=done_at)
            if reason:
                set_aside[reason] += 1
            elif history.counted:
                changed += 1
            else:
                new += 1
    return PulledRatings(new, changed, dict(set_aside))
