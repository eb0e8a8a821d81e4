"""What a rater is shown. Sheets and screens are made from cards alone, and a card does not know its system."""

import reprlib
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter

from annotation.core.keys import short_key, task_key
from annotation.core.records import Unreadable
from annotation.ratings.store import Study
from sqg_data.records import Span


@dataclass(frozen=True, slots=True)
class Card:
    """One question for one person. `passage`, `series` and `turn` count from 1, in the order of showing."""

    key: str
    task: int
    person: int
    passage: int
    series: int
    turn: int
    text: str
    span: Span
    question: str

    @property
    def answer(self) -> str:
        return self.span.of(self.text)


class Cards:
    """All the cards of a study."""

    def __init__(self, study: Study) -> None:
        self._study = study
        texts = dict(study.rows("SELECT passage, text FROM passages"))
        query = """
            SELECT person, passage, series, task, start, end, shown
            FROM tasks JOIN questions USING (question) ORDER BY task
        """
        uid, names = study.settings.uid, study.names()
        has_short_keys = dict(study.rows("SELECT person, short_keys FROM people"))
        self._series: dict[tuple[int, int, int], list[Card]] = {}
        for (person, passage, series), rows in groupby(study.rows(query), key=itemgetter(0, 1, 2)):
            self._series[person, passage, series] = [
                Card(
                    short_key(uid, task) if has_short_keys[person] else task_key(uid, task, names[person]),
                    task,
                    person,
                    passage,
                    series,
                    turn,
                    texts[passage],
                    Span(start, end),
                    shown,
                )
                for turn, (*_, task, start, end, shown) in enumerate(rows, 1)
            ]
        self._by_key = {card.key: card for series in self._series.values() for card in series}

    def of(self, person: int) -> list[Card]:
        return [card for card in self._by_key.values() if card.person == person]

    def unrated(self) -> dict[int, list[Card]]:
        """By rater: the cards that still lack a score."""
        finished = self._study.finished_tasks()
        return {rater: [card for card in self.of(rater) if card.task not in finished] for rater in self._study.names()}

    def by_key(self, key: str) -> Card:
        if key.upper() not in self._by_key:
            raise Unreadable(f"{reprlib.repr(key)} is not a task of this study. Restore it, or check the study")
        return self._by_key[key.upper()]

    def series_of(self, card: Card) -> list[Card]:
        """The series that `card` is part of, in order."""
        return self._series[card.person, card.passage, card.series]
