"""`sqg-data project pay`."""

from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import annotation
from annotation.commands.options import print_lines, project_argument
from sqg_data.commands.options import PATH, json_option, print_json
from sqg_data.terminal import aligned

if TYPE_CHECKING:
    from annotation.project.pay.payroll import Payroll


def _rates_by_unit(_context: click.Context, _option: click.Parameter, given: tuple[str, ...]) -> dict[str, str]:
    rates: dict[str, str] = {}
    for assignment in given:
        unit, sign, amount = assignment.rpartition("=")
        if not sign:
            raise click.BadParameter(f"{assignment!r} is not UNIT=AMOUNT, such as vote=0.02 or hour=15.")
        if rates.setdefault(unit, amount) != amount:
            raise click.BadParameter(f"{unit!r} is given two rates. Keep one.")
    return rates


@click.command()
@project_argument
@click.option(
    "--rate",
    "rates",
    multiple=True,
    metavar="[NAME:]UNIT=AMOUNT",
    callback=_rates_by_unit,
    help="For a vote, a span or an hour. Can be repeated.  [default: as in the last closed period]",
)
@click.option("--timesheet", type=PATH, help="A table with the columns annotator, day and hours.")
@click.option(
    "--paid",
    metavar="KINDS",
    help="Of valid, waiting, rejected and gold, between commas.  [default: as before, or valid,gold and all hours]",
)
@click.option("--through", type=click.DateTime(["%Y-%m-%d"]), help="The open period's last day.  [default: today]")
@click.option("--close", is_flag=True, help="Record the period as paid. Later changes are adjustments in the next.")
@click.option("--currency", help="A code or sign to show, such as EUR.")
@click.option("--decimals", type=click.IntRange(0, 8), help="Of an amount.  [default: 2]")
@click.option("--period", type=click.IntRange(1), help="Show this closed period alone.")
@click.option("-o", "--output", type=PATH, help="Write the last period as CSV, with a row for each person.")
@json_option
def pay(project: Path, through: datetime | None, output: Path | None, as_json: bool, **options: Any) -> None:
    """Say what each person is owed, by period."""
    from sqg_data.io.outputs import is_standard_output

    payroll = annotation.pay(project, through=through.date() if through else None, output=output, **options)
    if output and is_standard_output(output):
        return
    if as_json:
        print_json(payroll.figures())
    else:
        print_lines([*_report(payroll, options["close"]), *([f"Wrote {output}"] if output else [])])


def _report(payroll: "Payroll", has_closed: bool) -> Iterator[str]:
    from annotation.workflows.pay import RATES_WANTED

    for period in payroll.periods:
        yield payroll.heading(period)
        yield aligned(payroll.table(period)) if period.lines else "No new work, and no change."
        if period.lines and period.terms.has_rates:
            yield f"Total: {payroll.total_of(period):,f}. {period.terms.in_words()}"
        if any(line.done_in != period.number for line in period.lines):
            yield "Adjustments are on the terms of their own period."
        yield ""
    last = payroll.periods[-1]
    is_held = "waiting" not in last.terms.kinds_paid(by_hour=False)
    if is_held and any(line.waiting > 0 and line.rate for line in last.lines):
        yield "Waiting work is paid once an audit has found it valid."
    if not last.terms.has_rates:
        yield f"For amounts, give {RATES_WANTED}."
    elif has_closed:
        yield f"Period {last.number} is now closed. Pay its totals: later changes come as adjustments in the next."
    elif last.lines and not last.closed:
        yield "Nothing is stored. To record this period as paid, run the same command with --close."
