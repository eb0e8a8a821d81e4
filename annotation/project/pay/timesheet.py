"""Reading a timesheet: a table of who worked on which day, and for how long."""

import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from datetime import date, datetime
from decimal import Decimal
from functools import lru_cache
from itertools import islice
from pathlib import Path

from annotation.project.pay.terms import known_name
from annotation.project.state.store import Project
from annotation.project.tasks.working_days import EARLIEST_DAY
from sqg_data.errors import SqgError
from sqg_data.io.columns import Column, Row
from sqg_data.io.record_files import holds_records
from sqg_data.io.record_tables import read_record_table
from sqg_data.io.tables import read_table
from sqg_data.notices import Notices, quoted

MAX_ROWS = 100_000
SECONDS_AN_HOUR = 3600

_COLUMNS = (
    Column("annotator", ("name", "person", "worker", "employee")),
    Column("day", ("date",)),
    Column("hours", ("hours_worked", "duration")),
)
_CLEAR_LAYOUTS = (
    "%Y-%m-%d",
    "%Y/%m/%d",
    "%d.%m.%Y",
    "%d-%b-%y",
    "%d-%b-%Y",
    "%d %b %Y",
    "%d %B %Y",
    "%b %d, %Y",
    "%B %d, %Y",
)
_DAY_FIRST, _MONTH_FIRST = ("%d/%m/%Y", "%d/%m/%y", "%d-%m-%Y"), ("%m/%d/%Y", "%m/%d/%y", "%m-%d-%Y")
_TIME_OF_DAY = re.compile(r"[ T]\d\d?:\d\d(?::\d\d(?:\.\d+)?)?$")
_DECIMAL = re.compile(r"([0-9]{1,2}|(?=[.,][0-9]))(?:[.,]([0-9]{1,20}))? ?(?:h|hrs?|hours?)?", re.IGNORECASE)
_CLOCK = re.compile(r"([0-9]{1,2}):([0-5][0-9])(?::([0-5][0-9]))?")

Hours = dict[tuple[str, date], Decimal]  # seconds, by person and day


def read_timesheet(project: Project, path: Path, today: date) -> Hours:
    """A person's rows of one day, such as shifts, are added up."""
    table = read_record_table(path, _COLUMNS) if holds_records(path) else read_table(path, _COLUMNS)
    if not (rows := list(islice(table, MAX_ROWS + 1))):
        raise SqgError(f"{path} has no hours. Give a row for each person and day, under the titles.")
    if len(rows) > MAX_ROWS:
        raise SqgError(f"{path} has more than {MAX_ROWS:,} rows. Give only the days that are new or have changed.")
    hours: Hours = defaultdict(Decimal)
    names: dict[str, str] = {}
    orders, seen, notices = _possible_orders(rows), set(), Notices("row")
    for row in rows:
        if not (row.text("annotator") and row.text("day")):
            raise SqgError(f"{row.place}: the name or the day is empty. Give both in every row, and remove any totals.")
        if (name := row.text("annotator")) not in names:
            names[name] = known_name(project, name, row.place)
        entry = names[name], _day(row, orders, today)
        hours[entry] += _seconds(row)
        if hours[entry] > 24 * SECONDS_AN_HOUR:
            raise SqgError(f"{row.place}: {entry[0]} has more than 24 hours on {entry[1]}. Give each day its own row.")
        if (cells := tuple(row.all_cells.values())) in seen:
            notices.add(row.place, "it repeats an earlier row, and both are counted", "Remove it, if it is a copy.")
        seen.add(cells)
    notices.report()
    return dict(hours)


def _possible_orders(rows: Sequence[Row]) -> list[tuple[str, ...]]:
    """Whether days or months come first, as far as dates such as 25/03/2026 settle it."""
    cells = {row.text("day") for row in rows}
    readable = {order: {cell for cell in cells if _reading(cell, order)} for order in (_DAY_FIRST, _MONTH_FIRST)}
    either = readable[_DAY_FIRST] | readable[_MONTH_FIRST]
    return [order for order in readable if readable[order] == either]


def _day(row: Row, orders: Sequence[tuple[str, ...]], today: date) -> date:
    cell = row.text("day")
    days = {day for layouts in (_CLEAR_LAYOUTS, *orders) if (day := _reading(cell, layouts))}
    if len(days) != 1:
        problem = "could be either of two days" if days else "is no day, or is spelt unlike the others"
        problem = "is a number, as when a cell loses its date format" if cell.isdecimal() else problem
        raise SqgError(f"{row.place}: {quoted(cell)} {problem}. Write days as 2026-03-25.")
    if not EARLIEST_DAY <= (day := days.pop()) <= today:
        raise SqgError(f"{row.place}: no work can have been done on {day}. Check the day.")
    return day


@lru_cache(maxsize=4096)
def _reading(cell: str, layouts: tuple[str, ...]) -> date | None:
    for layout in layouts:
        with suppress(ValueError):
            return datetime.strptime(_TIME_OF_DAY.sub("", cell), layout).date()
    return None


def _seconds(row: Row) -> Decimal:
    cell = row.text("hours")
    if clock := _CLOCK.fullmatch(cell):
        return Decimal(int(clock[1]) * SECONDS_AN_HOUR + int(clock[2]) * 60 + int(clock[3] or 0))
    if number := _DECIMAL.fullmatch(cell):
        return Decimal(f"{number[1] or 0}.{number[2] or 0}") * SECONDS_AN_HOUR
    raise SqgError(f"{row.place}: {quoted(cell)} is no number of hours. Write 7.5 or 7:30, or 0 for a day off.")
