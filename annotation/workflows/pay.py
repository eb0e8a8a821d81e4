"""Working out a project's payroll, closing a period, and writing it as a table."""

import csv
from collections.abc import Mapping, Sequence
from dataclasses import fields
from datetime import date, datetime
from pathlib import Path
from zoneinfo import ZoneInfo

from annotation.channels.sheets.writing import escaped
from annotation.core.records import StrPath
from annotation.project.pay.items import count_items
from annotation.project.pay.ledger import Period, close_period, closed_hours, closed_periods, open_period, paid_by_item
from annotation.project.pay.payroll import Payroll, Payslip, payroll_of, plain
from annotation.project.pay.terms import Amount, Terms, revised
from annotation.project.pay.timesheet import Hours, read_timesheet
from annotation.project.state.store import Project
from sqg_data.errors import SqgError
from sqg_data.io.outputs import check_output_file, output_file
from sqg_data.notices import listed, warn
from sqg_data.terminal import counted

RATES_WANTED = "--rate vote=AMOUNT --rate span=AMOUNT, or --rate hour=AMOUNT --timesheet FILE"


def pay(
    project: StrPath,
    rates: Mapping[str, Amount] | None = None,
    *,
    timesheet: StrPath | None = None,
    paid: Sequence[str] | None = None,
    through: date | None = None,
    close: bool = False,
    currency: str | None = None,
    decimals: int | None = None,
    period: int | None = None,
    output: StrPath | None = None,
) -> Payroll:
    """Work out what each person is owed. Nothing is stored until a period is closed, and a closed one never changes.

    What changes later, such as a verdict, late work or corrected hours, is an adjustment in the open period. Terms
    that you do not give are those of the last closed period.

    Args:
        project: The project's folder.
        rates: Amounts for a "vote" and a "span", or for an "hour". A key such as "ann:hour" is one person's rate.
        timesheet: A table with the columns `annotator`, `day` and `hours`. A day that it repeats is corrected.
        paid: Which of "valid", "waiting", "rejected" and "gold" work is paid. By default valid and gold items, and
            all hours. If you name them, hours are paid for the share of the person's items that are of these kinds.
        through: The open period's last day. By default today, in the project's time zone.
        close: Record the open period as paid.
        currency: A code or sign to show.
        decimals: The decimals of an amount. At first 2.
        period: Give this closed period alone.
        output: A CSV file to write, with a row for each person in the last period given.

    Returns:
        The `periods` with their `lines`, and the `payslips`, whose amounts are of the type `Decimal`.

    Example:
        >>> import annotation
        >>> _ = annotation.create_project("paid-project", "sqg-dataset", ["a1", "a2", "a3"])
        >>> annotation.pay("paid-project", {"vote": "0.02", "span": "0.05"}).payslips  # nobody has worked yet
        []
    """
    if period is not None and (rates or timesheet or paid or through or close or currency or decimals is not None):
        raise SqgError("--period shows a closed period, which cannot change. Leave out all options but -o and --json.")
    with Project.open(project) as opened:
        if output:
            _check_output(opened, Path(output), timesheet)
        with opened.transaction(writes=close):
            periods = closed_periods(opened)
            if period is None:
                terms = revised(opened, periods[-1].terms if periods else None, rates, paid, currency, decimals)
                if (close or output) and not terms.has_rates:
                    raise SqgError(f"{opened.path} has no rates yet. Give {RATES_WANTED}.")
                current, hours = _current(opened, periods, terms, _last_day(opened, periods, through), timesheet)
                if close or output:  # an empty table would replace the payroll that was written before
                    _require_change(opened, current, "no period is closed" if close else f"{output} is not written")
                periods.append(close_period(opened, current, hours) if close else current)
            payroll = payroll_of(periods) if period is None else _alone(opened, payroll_of(periods), period)
            if output:  # inside the transaction, so that a failure closes nothing
                _write(Path(output), payroll)
    return payroll


def _check_output(project: Project, path: Path, timesheet: StrPath | None) -> None:
    check_output_file(path, inputs=[Path(timesheet)] if timesheet else [], sources=project.manifest.inputs)
    if path.suffix.lower() in (".xlsx", ".xls", ".ods", ".json"):
        raise SqgError(f"{path} would hold CSV, which its name denies. Name a .csv file.")


def _today(project: Project) -> date:
    return datetime.now(ZoneInfo(project.settings.timezone)).date()


def _last_day(project: Project, closed: Sequence[Period], through: date | None) -> date:
    if through and through > _today(project):
        raise SqgError(f"{through} is still to come, so its work is not known. Check --through.")
    if closed and (through or _today(project)) < closed[-1].last_day:
        raise SqgError(
            f"{project.path} is paid up to {closed[-1].last_day}, and a closed period is never paid twice. "
            "Give a later day with --through, or see an earlier period with --period."
        )
    return through or _today(project)


def _new_hours(project: Project, timesheet: StrPath | None, last_day: date) -> Hours:
    hours = read_timesheet(project, Path(timesheet), _today(project)) if timesheet else {}
    if later := sum(day > last_day for _, day in hours):
        warn(f"{timesheet}: {counted(later, 'entry is', 'entries are')} after {last_day}. Give those again next time.")
    return {(name, day): seconds for (name, day), seconds in hours.items() if day <= last_day}


def _current(
    project: Project, closed: Sequence[Period], terms: Terms, last_day: date, timesheet: StrPath | None
) -> tuple[Period, Hours]:
    hours = closed_hours(project) | (new_hours := _new_hours(project, timesheet, last_day))
    period = open_period(closed, last_day, terms, count_items(project), hours)
    if names := paid_by_item([*closed, period], new_hours):
        warn(f"{timesheet}: hours of {listed(names)} are not paid, since they are paid by item for those days.")
    return period, hours


def _require_change(project: Project, period: Period, consequence: str) -> None:
    if not period.lines:
        again = f" For the last closed period, give --period {period.number - 1}." if period.number > 1 else ""
        raise SqgError(f"{project.path} has no new work or change up to {period.last_day}, so {consequence}.{again}")


def _alone(project: Project, payroll: Payroll, number: int) -> Payroll:
    if not 1 <= number <= len(payroll.periods):
        closed = counted(len(payroll.periods), "closed period")
        raise SqgError(f"{project.path} has {closed}, and no period {number}. Leave out --period to see them all.")
    period = payroll.periods[number - 1]
    return Payroll([period], payroll.payslips_of(period))


def _write(path: Path, payroll: Payroll) -> None:
    period = payroll.periods[-1]
    shared = {
        "currency": period.terms.currency,
        "last_day": period.last_day,
        "closed": "yes" if period.closed else "no",
    }
    with output_file(path) as draft, draft.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.DictWriter(file, [*(field.name for field in fields(Payslip)), *shared])
        writer.writeheader()
        writer.writerows(
            plain(slip) | shared | {"annotator": escaped(slip.annotator)} for slip in payroll.payslips_of(period)
        )
