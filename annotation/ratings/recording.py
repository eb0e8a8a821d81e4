"""Storing a study's returned scores: each once, or set aside with a reason."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from annotation.core.database import timestamp
from annotation.core.deduplication import Deduplicator, Version
from annotation.core.notices import Notice
from annotation.ratings.store import Rating, Study


@dataclass(frozen=True)
class PulledRatings:
    """The scores that a pull stored. `changed` ones replace earlier ones; those `set_aside` do not count.

    `notices` lists the last two kinds.
    """

    new: int
    changed: int
    set_aside: dict[str, int]
    notices: list[Notice] = field(default_factory=list)


def record(study: Study, ratings: Iterable[Rating]) -> PulledRatings:
    """Store what is new, in one transaction."""
    with study.transaction():
        receipt = _Recorder(study).admit(ratings)
        notices = [_notice(study, rating) for rating in receipt.noteworthy]
    return PulledRatings(receipt.new, receipt.changed, dict(receipt.set_aside), notices)


class _Recorder(Deduplicator[Rating]):
    def __init__(self, study: Study) -> None:
        self._study = study

    def history(self, arrival: Rating) -> list[Version]:
        query = "SELECT rating, set_aside, retracts, done_at, origin, score FROM ratings WHERE task = ? AND aspect = ?"
        return list(map(Version._make, self._study.rows(f"{query} ORDER BY rating", *arrival.item)))

    def store(self, arrival: Rating, set_aside: str | None, retracts: bool) -> int:
        cells = {"task": arrival.task, "aspect": arrival.aspect, "score": arrival.score, "origin": arrival.origin}
        return self._study.add(
            "ratings", **cells, set_aside=set_aside, retracts=retracts, done_at=timestamp(arrival.done_at)
        )


def _notice(study: Study, rating: int) -> Notice:
    """The turn is named as its rater sees it, so that a notice can be passed on without giving a system away."""
    query = """
        SELECT name, aspect, passage, series, origin, set_aside, score, (
            SELECT count(*) FROM questions AS earlier
            WHERE (passage, system) = (questions.passage, questions.system) AND question <= questions.question
        ), (
            SELECT score FROM ratings AS earlier WHERE (task, aspect) = (ratings.task, ratings.aspect)
            AND rating < ratings.rating AND set_aside IS NULL ORDER BY rating DESC
        )
        FROM ratings JOIN tasks USING (task) JOIN people USING (person) JOIN questions USING (question) WHERE rating = ?
    """
    name, aspect, passage, series, origin, reason, score, turn, earlier = study.rows(query, rating)[0]
    words = "" if score is None else str(score), None if earlier is None else str(earlier)
    return Notice(name, aspect, f"passage {passage} series {series} question {turn}", *words, origin, reason)
