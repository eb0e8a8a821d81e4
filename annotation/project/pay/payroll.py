"""What each person is to be paid in each period, as tables and as plain data."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from datetime import timedelta
from decimal import Decimal
from fractions import Fraction
from itertools import groupby
from typing import Any

from annotation.project.pay.ledger import Line, Period
from annotation.project.pay.terms import HOUR, KINDS
from annotation.project.pay.timesheet import SECONDS_AN_HOUR


@dataclass(frozen=True)
class Payslip:
    """One person's pay in one period. The counts, `hours` and `earned` are of its own days.

    `total` is never negative: a debt that `adjustments` leave is `carried` on, and `brought` into the next period.
    """

    period: int
    annotator: str
    valid: int
    waiting: int
    rejected: int
    gold: int
    hours: float
    earned: Decimal
    adjustments: Decimal
    brought: Decimal
    carried: Decimal
    total: Decimal


@dataclass(frozen=True)
class Payroll:
    """The `periods`, oldest first, and a payslip for each person in each."""

    periods: list[Period]
    payslips: list[Payslip]

    def payslips_of(self, period: Period) -> list[Payslip]:
        return [slip for slip in self.payslips if slip.period == period.number]

    def total_of(self, period: Period) -> Decimal:
        return sum((slip.total for slip in self.payslips_of(period)), period.terms.rounded(Fraction(0)))

    def figures(self) -> dict[str, Any]:
        """Money is in strings of decimal digits, which no JSON reader rounds."""
        return {
            "periods": [
                {
                    "period": period.number,
                    "last_day": str(period.last_day),
                    "closed": period.closed,
                    "terms": period.terms.model_dump(mode="json"),
                    "total": f"{self.total_of(period):f}",
                    "payslips": list(map(plain, self.payslips_of(period))),
                    "lines": list(map(plain, period.lines)),
                }
                for period in self.periods
            ]
        }

    def heading(self, period: Period) -> str:
        before = [each.last_day for each in self.periods if each.number == period.number - 1]
        days = f"{before[0] + timedelta(days=1)} to {period.last_day}" if before else f"up to {period.last_day}"
        days = "adjustments only" if before == [period.last_day] else days
        return f"Period {period.number}, {days} ({'closed' if period.closed else 'open'})"

    def table(self, period: Period) -> list[list[str]]:
        """Each person's lines and total. Without rates, only the work."""
        rows = [["Annotator", "Work", *map(str.title, KINDS), "Hours", "Rate", "Amount"]]
        for slip in self.payslips_of(period):
            rows += [_cells(line, period.number) for line in period.lines if line.annotator == slip.annotator]
            debts = {"debt brought in": slip.brought, "debt carried on": -slip.carried}
            sums = [*(debt for debt in debts.items() if debt[1]), ("total", slip.total)] * period.terms.has_rates
            rows += [[slip.annotator, name, *[""] * 6, f"{money:,f}"] for name, money in sums]
        shown = [any(column[1:]) for column in zip(*rows, strict=True)] if period.terms.has_rates else [True] * 6
        return [[cell for cell, is_shown in zip(row, shown, strict=False) if is_shown] for row in rows]


def payroll_of(periods: Sequence[Period]) -> Payroll:
    return Payroll(list(periods), list(_payslips(periods)))


def plain(record: Payslip | Line) -> dict[str, Any]:
    return {name: f"{value:f}" if isinstance(value, Decimal) else value for name, value in asdict(record).items()}


def _payslips(periods: Sequence[Period]) -> Iterator[Payslip]:
    debts: dict[str, Decimal] = {}
    for period in periods:
        zero = period.terms.rounded(Fraction(0))
        for name, group in groupby(period.lines, lambda line: line.annotator):
            lines = list(group)
            own = [line for line in lines if line.done_in == period.number]
            earned, brought = sum((line.amount for line in own), zero), debts.get(name, zero)
            adjustments = sum((line.amount for line in lines), zero) - earned
            debts[name] = min(zero, earned + adjustments + brought)
            yield Payslip(
                period.number,
                name,
                **{kind: sum(getattr(line, kind) for line in own) for kind in KINDS},
                hours=round(float(sum(line.seconds for line in own)) / SECONDS_AN_HOUR, 4),
                earned=earned,
                adjustments=adjustments,
                brought=brought,
                carried=debts[name],
                total=earned + adjustments + brought - debts[name],
            )


def _cells(line: Line, period: int) -> list[str]:
    is_own = line.done_in == period
    sign = "" if is_own else "+"
    work = f"{line.unit}s" if is_own else f"{line.unit}s of period {line.done_in}"
    counts = [f"{count:{sign},}" if (count := getattr(line, kind)) else "0" for kind in KINDS]
    quantities = (
        [*[""] * len(KINDS), f"{line.seconds / SECONDS_AN_HOUR:{sign},.2f}"] if line.unit == HOUR else [*counts, ""]
    )
    money = ["", ""] if line.rate is None else [f"{line.rate:f}", f"{line.amount:{sign},f}"]
    return [line.annotator, work, *quantities, *money]
