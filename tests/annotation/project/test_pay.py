import json
import os
import random
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal

import pytest
from openpyxl import Workbook

import annotation
from annotation.project.state.store import Project
from cli import sqg_data
from sqg_data import SqgError
from tests.annotation.gold.crates import add_crates, answer
from tests.annotation.simulation import (
    MONDAY,
    TUESDAY,
    audit_against_the_truth,
    audit_by_sheet,
    fill,
    read_rows,
    span_by_sheet,
    vote_by_sheet,
    voting,
    work_a_day,
)
from tests.helpers import refusal, run

RATES = {"vote": "0.10", "span": "0.35"}


def totals(payroll):
    return {slip.annotator: str(slip.total) for slip in payroll.payslips_of(payroll.periods[-1])}


def timesheet(project, *rows, header="annotator,day,hours"):
    (path := project.with_name("hours.csv")).write_text("\n".join([header, *rows]))
    return path


def test_each_kind_of_work_stands_apart_and_the_manager_says_which_is_paid(project):
    add_crates(project)
    answer(annotation.qualify(project, ["di"], turns=4, via="csv").handouts)
    vote_by_sheet(project, a3=["p0.1", "p0.3"])
    audit_by_sheet(project)
    span_by_sheet(project)
    payroll = annotation.pay(project, RATES)
    counts = {slip.annotator: (slip.valid, slip.rejected, slip.gold) for slip in payroll.payslips}
    assert counts == {"a1": (20, 0, 0), "a2": (20, 0, 0), "a3": (0, 20, 0), "di": (0, 0, 9)}
    assert sum(slip.waiting for slip in payroll.payslips) == 16
    assert totals(payroll) == {"a1": "2.00", "a2": "2.00", "a3": "0.00", "di": "1.90"}
    everything = annotation.pay(project, RATES, paid=["valid", "waiting", "rejected", "gold"])
    assert everything.total_of(everything.periods[0]) == Decimal("13.50")
    assert totals(annotation.pay(project, RATES | {"A1:vote": 0.07}, paid=["valid"]))["a1"] == "1.40"


def test_a_closed_period_is_not_paid_twice_and_its_changes_come_at_its_own_rates(project):
    sheets = vote_by_sheet(project)
    first = annotation.pay(project, RATES, through=MONDAY, close=True)
    assert set(totals(first).values()) == {"0.00"}
    with pytest.raises(SqgError, match="no period is closed"):
        annotation.pay(project, through=MONDAY, close=True)
    with pytest.raises(SqgError, match="never paid twice"):
        annotation.pay(project, through=MONDAY - timedelta(1))

    audit_by_sheet(project)
    second = annotation.pay(project, {"vote": 1, "span": 1}, through=TUESDAY, close=True)
    assert second.periods[0] == first.periods[0]
    assert [(str(slip.earned), str(slip.adjustments)) for slip in second.payslips[3:]] == [("0.00", "2.00")] * 3
    assert annotation.pay(project).periods[-1].lines == []

    fill(sheets["a1"], voting(["p0.1"]))  # a correction waits for an audit, and is no further item
    annotation.pull(project, day=MONDAY)
    (line,) = annotation.pay(project).periods[-1].lines
    assert (line.annotator, line.valid, line.waiting, line.amount) == ("a1", -1, 1, Decimal("-0.10"))


def test_hidden_gold_is_paid_on_the_day_of_the_work_that_it_was_hidden_in(project):
    def items_through(day):
        return [(slip.waiting, slip.gold) for slip in annotation.pay(project, through=day).payslips]

    add_crates(project)
    annotation.hide_gold(project, 0.25)
    answer(handouts := annotation.push(project, via="csv"))
    os.utime(handouts[0].place, (0, 0))  # as some archives leave a file
    annotation.pull(project)
    assert items_through(TUESDAY) == []
    annotation.pull(project, day=MONDAY)
    assert items_through(MONDAY) == items_through(None) == [(20, 5)] * 3
    assert annotation.pull(project).changed == 0


def test_work_can_be_moved_to_the_day_that_it_is_in_the_projects_time_zone(make_project):
    project = make_project(timezone="Asia/Shanghai")
    vote_by_sheet(project, day=None)
    with Project.open(project) as opened, opened.transaction():
        opened.rows("UPDATE pulls SET at = ?", datetime(2024, 3, 4, 20, tzinfo=UTC).isoformat())
    assert annotation.pull(project, day=TUESDAY).moved == 60


def test_what_is_taken_back_beyond_a_periods_pay_is_carried_on(project):
    vote_by_sheet(project, a3=["p0.1", "p0.3"])
    annotation.pay(project, RATES, paid=["valid", "waiting"], through=MONDAY, close=True)
    audit_by_sheet(project)
    assert totals(annotation.pay(project, through=MONDAY, close=True))["a3"] == "0.00"
    vote_by_sheet(project, day=TUESDAY)
    (slip,) = annotation.pay(project).payslips[6:]
    assert (slip.earned, slip.brought, slip.total) == (Decimal(2), Decimal(-2), Decimal(0))


def test_however_periods_fall_they_add_up_to_the_work_that_is_valid_in_the_end(make_project):
    project, chance = make_project(passages=8), random.Random(0)
    for day in (MONDAY + timedelta(number) for number in range(6)):
        work_a_day(project, day, 15, {"a3": 0.1})
        if chance.random() < 0.5:
            audit_against_the_truth(project, min_sample=20)
        annotation.pay(project, RATES, paid=["valid"], through=day, close=True)
    batches = audit_against_the_truth(project, min_sample=20)
    assert {batch.standing for batch in batches} == {"valid", "rejected"}
    valid = [batch for batch in batches if batch.standing == "valid"]
    owed = sum(Decimal(RATES[batch.stage.label]) * (batch.size - batch.sampled + batch.right) for batch in valid)
    payroll = annotation.pay(project)
    assert sum(slip.total for slip in payroll.payslips) == owed
    assert any(slip.adjustments for slip in payroll.payslips)


@pytest.mark.parametrize(
    ("rate", "decimals", "total"), [(0.05025, 2, "1.01"), ("0.00024", 2, "0.00"), ("2.525", 0, "51")]
)
def test_money_is_exact_and_rounded_once(project, rate, decimals, total):
    vote_by_sheet(project)
    assert totals(annotation.pay(project, {"vote": rate}, paid=["waiting"], decimals=decimals))["a1"] == total


def test_hours_are_paid_once_and_a_corrected_day_is_an_adjustment(project):
    vote_by_sheet(project, a3=["p0.1", "p0.3"])
    audit_by_sheet(project)
    monday = ["a1,2024-03-04,1:20", "A1,2024-03-04,0.5", "a3,2024-03-04,2"]
    rates, hours = {"hour": "15.50", "a2:vote": "0.1"}, timesheet(project, *monday, "a1,2024-03-05,1")
    assert totals(annotation.pay(project, rates, timesheet=hours, paid=["valid"]))["a3"] == "0.00"
    first = annotation.pay(project, rates, timesheet=hours, through=MONDAY, close=True)
    assert totals(first) == {"a1": "28.42", "a2": "2.00", "a3": "31.00"}
    assert totals(annotation.pay(project, timesheet=hours)) == {"a1": "15.50"}
    corrected = timesheet(project, "a3,2024-03-04,3", "a2,2024-03-04,8")  # a2's Monday was paid by item
    assert totals(annotation.pay(project, {"hour": 99}, timesheet=corrected)) == {"a3": "15.50"}


@pytest.mark.parametrize(
    "rows",
    [
        ["Hours in March", "", "Name;Date;Hours", "a1;04.03.2024;7,5", "a1;25.03.2024;1"],
        ["Person,Day,Duration", "a1,3/4/2024,7:30:00", "a1,3/25/2024,1 h"],
        ["name,date,hours", "a1,04/03/24,7.50", "a1,25/03/24,1:00"],
        ["name,date,hours", 'a1,"March 4, 2024",7.5', "a1,25-Mar-24,1.0"],
    ],
)
def test_a_timesheet_reads_alike_as_people_save_it(project, rows):
    hours = timesheet(project, *rows[1:], header=rows[0])
    for last_day, total in ((MONDAY, "75.00"), (date(2024, 3, 31), "85.00")):
        assert totals(annotation.pay(project, {"hour": 10}, timesheet=hours, through=last_day)) == {"a1": total}


def test_a_workbook_can_give_hours_as_times_and_as_the_results_of_formulas(project):
    workbook = Workbook()
    workbook.active.append(["annotator", "day", "hours"])
    for name, hours in {"a1": time(7, 30), "a2": timedelta(hours=7.5), "a3": 0.1 * 0.7}.items():
        workbook.active.append([name, MONDAY, hours])
    workbook.save(path := project.with_name("hours.xlsx"))
    assert totals(annotation.pay(project, {"hour": 10}, timesheet=path)) == {"a1": "75.00", "a2": "75.00", "a3": "0.70"}


def test_bad_input_is_named_and_closes_nothing(project):
    vote_by_sheet(project)
    bad_rows = {
        "a1,03/04/2024,1": "either of two days",
        "Total,,8": "remove any totals",
        "a1,45355,1": "loses its date format",
        "a1,2024-03-04,": "0 for a day off",
        "a1,Monday,1": "is no day",
        "a1,2999-01-01,1": "no work can have been done",
        "a1,2024-03-04,-1": "no number of hours",
        "a1,2024-03-04,25": "more than 24 hours",
        "a11,2024-03-04,1": "Did you mean 'a1'",
    }
    for row, message in bad_rows.items():
        with pytest.raises(SqgError, match=f"hours.csv, row 2: .*{message}"):
            annotation.pay(project, {"hour": 10}, timesheet=timesheet(project, row), close=True)
    bad_options = {
        "": "has no rates yet",
        "--rate span=1": "--rate vote=AMOUNT",
        "--rate vote=1,5": "digits alone",
        "--rate vote=NaN": "digits alone",
        "--rate word=1": "no rate for 'word'",
        "--rate vote=1 --rate hour=1": "by hour or by item",
        "--rate vote=1 --paid good": "Choose from valid",
        "--rate vote=1 --through 2999-01-01": "still to come",
        f"--rate vote=1 -o {project}/project.sqlite": "left alone",
    }
    for options, message in bad_options.items():
        assert message in refusal(sqg_data, "project", "pay", project, "--close", *options.split())
    assert len(annotation.pay(project).periods) == 1


def test_the_command_prints_writes_and_repeats_a_payroll(make_project, tmp_path):
    project = make_project(annotators=["=a1", "a2", "a3"])
    vote_by_sheet(project)
    assert "For amounts, give --rate" in run(sqg_data, "project", "pay", project).stdout
    options = ["--rate", "vote=100", "--paid", "waiting", "--currency", "EUR", "--close", "-o", tmp_path / "pay.csv"]
    assert "Total: 6,000.00. Rates in EUR" in run(sqg_data, "project", "pay", project, *options).stdout
    first = read_rows(tmp_path / "pay.csv")[0]
    assert (first["annotator"], first["waiting"], first["total"], first["closed"]) == ("'=a1", "20", "2000.00", "yes")
    (period,) = json.loads(run(sqg_data, "project", "pay", project, "--period", 1, "--json").stdout)["periods"]
    assert (period["total"], period["lines"][0]["amount"]) == ("6000.00", "2000.00")
    written = (tmp_path / "pay.csv").read_bytes()
    assert "give --period 1" in refusal(sqg_data, "project", "pay", project, "-o", tmp_path / "pay.csv")
    assert (tmp_path / "pay.csv").read_bytes() == written
    assert "their own money" in refusal(sqg_data, "project", "pay", project, "--currency", "USD")
