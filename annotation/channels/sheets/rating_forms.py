"""A rater's sheet: its columns, its rows, and how a filled one is read."""

import reprlib
from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import attrgetter
from pathlib import Path

from annotation.channels.base import RowProblem
from annotation.channels.sheets.reading import last_saved, rows_of
from annotation.channels.sheets.writing import KEY, Field, Line, read_only_lines, write_sheet
from annotation.core.deduplication import Dating
from annotation.core.excerpts import excerpt
from annotation.core.records import Unreadable
from annotation.ratings.cards import Card, Cards
from annotation.ratings.rubrics import Rubric
from annotation.ratings.store import Rating
from sqg_data.errors import SqgError
from sqg_data.io.files import portable_name
from sqg_data.io.tables import Column, Row

_READ_ONLY_KEYS = _HOW_TO, _PASSAGE, _SERIES, _RATED = "how to", "passage", "series", "rated"
_HOW_TO_FILL = "Write a whole number in each yellow cell of a task's row. The [brackets] show where the answer is."
_DASHES = ("-", "–", "—")

_TEXT = Field("text", 60)
_GIVEN = (_TEXT, Field("turn", 5), Field("question", 32), Field("answer", 20))


def write(path: Path, rubric: Rubric, cards: Cards, waiting: Sequence[Card]) -> None:
    choices = tuple(map(str, rubric.scores))
    scores = [Field(title, len(title), editable=True, choices=choices) for title in _titles(rubric).values()]
    write_sheet(path, [*_GIVEN, *scores], list(_lines(rubric, cards, waiting)))


def read_sheet(rubric: Rubric, cards: Cards, path: Path, problems: list[RowProblem]) -> Iterator[Rating]:
    """The scores in a sheet, dated when it was last saved. Each row or cell that cannot be read adds to `problems`."""
    columns = [Column(KEY), *(Column(aspect, (title,)) for aspect, title in _titles(rubric).items())]
    saved_at, origin = last_saved(path), portable_name(path)
    first_given: dict[tuple[int, str], tuple[int, int]] = {}
    for row in rows_of(path, columns):
        for aspect in rubric.aspects:
            try:
                if (score := _score(rubric, row, aspect.name)) is None:
                    continue
                task = _card(cards, row).task
                number, first = first_given.setdefault((task, aspect.name), (row.number, score))
                if first != score:
                    raise Unreadable(f"row {number} scores the same task otherwise. Keep one of them")
                yield Rating(task, aspect.name, score, saved_at, origin, dating=Dating.FILE)
            except Unreadable as error:
                if (problem := RowProblem(row.place, str(error))) not in problems[
                    -1:
                ]:  # once a row, not once an aspect
                    problems.append(problem)


def _titles(rubric: Rubric) -> dict[str, str]:
    """The header stays in view, so it carries the scale."""
    return {aspect.name: f"{aspect.name} {rubric.lowest}-{rubric.highest}" for aspect in rubric.aspects}


def _lines(rubric: Rubric, cards: Cards, waiting: Sequence[Card]) -> Iterator[Line]:
    """Instructions, then each passage followed by its series. Questions that are rated already are there to be read."""
    for text in [*rubric.instructions, _HOW_TO_FILL]:
        yield from read_only_lines(_HOW_TO, _TEXT, text)
    tasks = {card.task for card in waiting}
    for passage, passage_cards in groupby(waiting, key=attrgetter("passage")):
        one_of_each_series = list({card.series: card for card in passage_cards}.values())
        yield from read_only_lines(_PASSAGE, _TEXT, one_of_each_series[0].text)
        for member in one_of_each_series:
            yield from read_only_lines(_SERIES, _TEXT, f"Passage {passage}, series {member.series}")
            yield from (_line(card, card.task in tasks) for card in cards.series_of(member))


def _line(card: Card, is_task: bool) -> Line:
    cells = {
        "text": excerpt(card.text, card.span),
        "turn": str(card.turn),
        "question": card.question,
        "answer": card.answer,
    }
    return Line(card.key if is_task else _RATED, cells, is_task)


def _card(cards: Cards, row: Row) -> Card:
    if row.text(KEY).casefold() in ("", *_READ_ONLY_KEYS):  # scores that were pasted a row too high or too low
        raise Unreadable("this row has scores, but is no task. Move them to their question's row, or delete them")
    return cards.by_key(row.text(KEY))


def _score(rubric: Rubric, row: Row, aspect: str) -> int | None:
    """None if the cell is empty, or marked as left empty."""
    try:
        score = None if row.text(aspect) in _DASHES else row.integer(aspect)
        if score is None or score in rubric.scores:
            return score
    except SqgError:
        pass
    typed = reprlib.repr(row.text(aspect))
    raise Unreadable(f"{aspect} is {typed}. Write a whole number from {rubric.lowest} to {rubric.highest}")
