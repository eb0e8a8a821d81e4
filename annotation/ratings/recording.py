"""Storing a study's returned scores: each once, or set aside with a reason."""

from collections.abc import Iterable
from dataclasses import dataclass
from operator import attrgetter

from annotation.core.database import timestamp
from annotation.core.deduplication import Deduplicator
from annotation.ratings.store import Rating, Study


@dataclass(frozen=True)
class PulledRatings:
    """The scores that a pull stored. `changed` ones replace earlier ones; those `set_aside` do not count."""

    new: int
    changed: int
    set_aside: dict[str, int]


def record(study: Study, ratings: Iterable[Rating]) -> PulledRatings:
    """Store what is new, in one transaction."""
    latest = {(each.task, each.aspect, each.fault): each for each in sorted(ratings, key=attrgetter("done_at"))}
    query = "SELECT set_aside, done_at, score FROM ratings WHERE task = ? AND aspect = ? ORDER BY rating"
    tally = Deduplicator()
    with study.transaction():
        for rating in latest.values():
            stored, done_at = study.rows(query, rating.task, rating.aspect), timestamp(rating.done_at)
            is_admitted, reason = tally.admit(rating.score, done_at, stored, rating.fault)
            if is_admitted:
                cells = {"task": rating.task, "aspect": rating.aspect, "score": rating.score, "origin": rating.origin}
                study.add("ratings", **cells, set_aside=reason, done_at=done_at)
    return PulledRatings(tally.new, tally.changed, dict(tally.set_aside))
