"""The ledger of pay periods.

The open period holds whatever is due now, less all that closed periods have paid. Work is always priced on the terms of
the period in which it was done. So new work, late work and a changed verdict are one case, and nothing is paid twice.
"""

import json
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal
from fractions import Fraction
from functools import reduce

from pydantic import TypeAdapter

from annotation.core.database import timestamp
from annotation.project.pay.items import Item
from annotation.project.pay.terms import HOUR, KINDS, UNITS, Rates, Terms, combined
from annotation.project.pay.timesheet import SECONDS_AN_HOUR, Hours
from annotation.project.state.store import Project
from sqg_data.errors import SqgError
from sqg_data.notices import warn


@dataclass(frozen=True)
class Line:
    """One person's votes, spans or hours of the period `done_in`.

    In a later period it is an adjustment, and all its figures are changes. An item has no `rate` if its person is paid
    by the hour.
    """

    annotator: str
    done_in: int
    unit: str
    valid: int = 0
    waiting: int = 0
    rejected: int = 0
    gold: int = 0
    seconds: Decimal = Decimal(0)
    rate: Decimal | None = None
    amount: Decimal = Decimal(0)

    @property
    def key(self) -> tuple[str, int, int]:
        return self.annotator, -self.done_in, UNITS.index(self.unit)

    def less(self, paid: "Line") -> "Line":
        return replace(self, **{name: getattr(self, name) - getattr(paid, name) for name in _FIGURES})


@dataclass(frozen=True)
class Period:
    """The days after those of the period before, up to `last_day`. Periods are numbered from 1."""

    number: int
    last_day: date
    closed: bool
    terms: Terms
    lines: list[Line]


_FIGURES = (*KINDS, "seconds", "amount")
_LINES = TypeAdapter(list[Line])


def closed_periods(project: Project) -> list[Period]:
    return [
        Period(number, date.fromisoformat(day), True, Terms.model_validate_json(terms), _LINES.validate_json(lines))
        for number, day, terms, lines in project.rows(
            "SELECT period, last_day, terms, lines FROM pay_periods ORDER BY 1"
        )
    ]


def closed_hours(project: Project) -> Hours:
    stored = (json.loads(hours) for (hours,) in project.rows("SELECT hours FROM pay_periods ORDER BY period"))
    return {(name, date.fromisoformat(day)): Decimal(seconds) for entries in stored for name, day, seconds in entries}


def close_period(project: Project, period: Period, hours: Hours) -> Period:
    known = closed_hours(project)
    new = [(name, str(day), str(time)) for (name, day), time in hours.items() if known.get((name, day)) != time]
    cells = {"terms": period.terms.model_dump_json(), "lines": _LINES.dump_json(period.lines).decode()}
    project.add("pay_periods", last_day=str(period.last_day), **cells, hours=json.dumps(new), at=timestamp())
    return replace(period, closed=True)


def open_period(
    closed: Sequence[Period], last_day: date, terms: Terms, items: Mapping[Item, int], hours: Hours
) -> Period:
    period = Period(len(closed) + 1, last_day, False, terms, [])
    lines = {line.key: line for line in _due([*closed, period], items, hours)}
    for paid in (line for each in closed for line in each.lines):
        nothing = Line(paid.annotator, paid.done_in, paid.unit, rate=paid.rate)
        lines[paid.key] = lines.get(paid.key, nothing).less(paid)
    changed = [line for _, line in sorted(lines.items()) if any(getattr(line, name) for name in _FIGURES)]
    return replace(period, lines=changed)


def paid_by_item(periods: Sequence[Period], hours: Hours) -> list[str]:
    """The people some of whose `hours` are not paid, since those days' items are."""
    last_days = [period.last_day for period in periods]
    return sorted({name for name, day in hours if HOUR not in _rates(name, periods[bisect_left(last_days, day) :])})


def _due(periods: Sequence[Period], items: Mapping[Item, int], hours: Hours) -> Iterator[Line]:
    """A line for all the work so far, as if nothing had been paid."""
    last_days = [period.last_day for period in periods]
    work: dict[tuple[str, int], dict[str, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))
    seconds: dict[tuple[str, int], Decimal] = defaultdict(Decimal)
    for item, count in items.items():
        work[item.annotator, bisect_left(last_days, item.day)][item.unit][item.kind] += count
    for (name, day), time in hours.items():
        seconds[name, bisect_left(last_days, day)] += time
    for name, index in sorted({*work, *seconds}):
        if index < len(periods):
            yield from _priced(name, periods[index:], work[name, index], seconds[name, index])


def _priced(name: str, periods: Sequence[Period], work: Mapping[str, Counter[str]], seconds: Decimal) -> Iterator[Line]:
    """The work of the first of `periods`."""
    number, terms = periods[0].number, periods[0].terms
    rates = _rates(name, periods)
    by_hour = HOUR in rates
    kinds = terms.kinds_paid(by_hour)
    for unit, counts in work.items():
        if unit not in rates and not by_hour and terms.has_rates:
            raise SqgError(f"{name} has done {unit}s, for which there is no rate. Add --rate {unit}=AMOUNT, if only 0.")
        amount = terms.rounded(Fraction(rates.get(unit, 0)) * _paid_items([counts], kinds))
        valid, waiting, rejected, gold = (counts[kind] for kind in KINDS)
        yield Line(name, number, unit, valid, waiting, rejected, gold, rate=rates.get(unit), amount=amount)
    if by_hour and seconds:
        done = _paid_items(work.values(), KINDS)
        share = Fraction(_paid_items(work.values(), kinds), done) if done else 1
        amount = terms.rounded(Fraction(rates[HOUR]) * Fraction(seconds) / SECONDS_AN_HOUR * share)
        yield Line(name, number, HOUR, seconds=seconds, rate=rates[HOUR], amount=amount)
    elif seconds and not rates:
        raise SqgError(f"{name} is on the timesheet, and has no rate. Add --rate hour=AMOUNT.")
    elif by_hour and not periods[0].closed:
        warn(f"{name} is paid by the hour, and has done work but has no hours in period {number}. See --timesheet.")


def _rates(name: str, periods: Sequence[Period]) -> Rates:
    """Those of the first of `periods`. If it had no rate for work that came late, the next that has supplies it."""
    return reduce(combined, (period.terms.rates_of(name) for period in periods), {})


def _paid_items(work: Iterable[Counter[str]], kinds: Sequence[str]) -> int:
    return sum(counts[kind] for counts in work for kind in kinds)
