"""Simulated annotators and auditors, who know the truth of a made-up dataset, and err as often as they are told to."""

import csv
import random
from dataclasses import replace
from datetime import UTC, date, datetime, time, timedelta
from pathlib import Path

from openpyxl import load_workbook

import annotation
from annotation.project.state.records import Answer, Stage, Submission, Verdict
from annotation.project.state.snapshot import State
from annotation.project.state.store import Project
from annotation.project.tasks.issuing import issue, waiting_spans, waiting_verdicts, waiting_votes
from annotation.project.tasks.recording import record
from sqg_data import Dataset
from sqg_data.dataset.manifest import Manifest
from sqg_data.dataset.writer import keeping, write_dataset
from sqg_data.records import Passage, Span, Turn

MONDAY = date(2024, 3, 4)
TUESDAY = MONDAY + timedelta(days=1)


def make_shelves(path, passages, turns=5, filler=""):
    """The rules got it all right, and are least sure of turn 3. Turns 2, 6, 10... are answered "yes"."""
    with write_dataset(path, Manifest(origin="Made up for tests.")) as writer:
        for number in range(passages):
            things = [f"thing{number}x{turn_id}" for turn_id in range(1, turns + 1)]
            text = f"Shelf {number} holds {', '.join(things)}.{filler}"
            passage = Passage(f"p{number}", "test", text, (Span(0, len(text)),), ())
            writer.add(passage, "train", [_decision(passage, *pair) for pair in enumerate(things, 1)])
    return path


def _decision(passage, turn_id, thing):
    start = passage.passage.index(thing)
    turn = Turn(turn_id, f"What is {passage.id}.{turn_id}?", thing, start, start + len(thing), 0)
    decision = replace(keeping(passage, turn), confidence=0.5 if turn_id == 3 else 0.9)
    if turn_id % 4 == 2:
        return replace(decision, original_answer="yes", keep=False, reason="yes_no", start=None, end=None)
    return decision


def exported(project, **options):
    """The decisions of a fresh export, by names such as `p0.3`."""
    dataset = annotation.export_project(project, Path(project).with_name("exported"), **options).dataset
    return {f"{each.passage_id}.{each.turn_id}": each for each in Dataset(dataset).decisions()}


def progress_of(project, name):
    return next(each for each in annotation.project_status(project).annotators if each.annotator == name)


# Work on sheets


def read_rows(sheet):
    if Path(sheet).suffix == ".csv":
        with Path(sheet).open(encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file))
    titles, *rows = load_workbook(sheet).active.values
    return [dict(zip(titles, [cell or "" for cell in row], strict=True)) for row in rows]


def task_rows(sheet):
    return [row for row in read_rows(sheet) if row["task"].startswith("T")]


def write_rows(sheet, rows):
    with Path(sheet).open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)


def fill(sheet, answer):
    """Give each task's row the cells that `answer(row)` returns, and save the sheet where it is."""
    rows = [row | (answer(row) or {}) if row["task"].startswith("T") else row for row in read_rows(sheet)]
    if Path(sheet).suffix == ".csv":
        return write_rows(sheet, rows)
    workbook = load_workbook(sheet)
    for cells, row in zip(workbook.active.iter_rows(min_row=2), rows, strict=True):
        for cell, text in zip(cells, row.values(), strict=True):
            if text != (cell.value or ""):
                cell.value = text
    return workbook.save(sheet)


def name_of(row):
    return row["question"].removeprefix("What is ").removesuffix("?")


def voting(wrong=()):
    """A voter who is right on every turn but those named."""
    return lambda row: {"vote": "keep" if (row["answer"] != "yes") != (name_of(row) in wrong) else "delete"}


def confirming(_row):
    return {"span": "ok"}


def judging(row):
    if row["work"].startswith("Vote") and (row["work"] == "Vote: keep") == (row["answer"] == "yes"):
        return {"verdict": "reject", "feedback": "Only yes and no go."}
    return {"verdict": "accept"}


def sheets_by_person(project, stage, **options):
    handouts = annotation.push(project, **options)
    return {handout.person: Path(handout.place) for handout in handouts if handout.stage == stage}


def vote_by_sheet(project, day=MONDAY, **wrong_by_name):
    sheets = sheets_by_person(project, "vote", via="csv")
    for name, sheet in sheets.items():
        fill(sheet, voting(wrong_by_name.get(name, ())))
    annotation.pull(project, day=day)
    return sheets


def span_by_sheet(project, answer=confirming, day=MONDAY):
    for sheet in sheets_by_person(project, "span", via="csv").values():
        fill(sheet, answer)
    return annotation.pull(project, day=day)


def audit_by_sheet(project, answer=judging, sample=1.0, **options):
    for handout in annotation.audit(project, sample, via="csv", limit=None, **options).handouts:
        fill(handout.place, answer)
    return annotation.audit(project, sample, **options)


# Work entered directly, where there is too much of it for sheets


def work_a_day(path, day, turns_each, error_rates, stages=(Stage.VOTE, Stage.SPAN)):
    """Everybody does up to `turns_each` turns of each stage. A wrong span is one character short."""
    chance, noon = random.Random(day.toordinal()), datetime.combine(day, time(12), UTC)
    with Project.open(path) as project, project.transaction():
        state, names, submissions = State(project), project.names(), []
        truths = project.rows("SELECT keep, ifnull(start, 0), ifnull(end, 5), question FROM turns ORDER BY turn")
        for stage in stages:
            waiting = waiting_votes(state) if stage == Stage.VOTE else waiting_spans(state)
            for task in issue(project, state, stage, waiting, turns_each):
                keep, start, end, question = truths[task.turn]
                errs = chance.random() < error_rates.get(names[task.person], 0)
                answer = Answer(keep != errs) if stage == Stage.VOTE else Answer(True, start, end - errs, question)
                submissions.append(Submission(task, answer, noon, "simulated", seconds=chance.uniform(2, 6)))
        record(project, submissions)


def audit_against_the_truth(path, min_sample=1):
    annotation.audit(path, 0.1, min_sample=min_sample, via="csv", limit=1)
    with Project.open(path) as project, project.transaction():
        state, submissions = State(project), []
        auditor = project.value("SELECT person FROM people WHERE name = 'manager'")
        for task in issue(project, state, Stage.AUDIT, waiting_verdicts(state, auditor), None):
            keep, end = project.rows("SELECT keep, end FROM turns WHERE turn = ?", task.turn)[0]
            work = project.answer(task.subject)
            is_right = work.keep == keep and work.end in (None, end)
            feedback = None if is_right else "Mark whole words." if work.end else "Only yes and no go."
            answer = Answer(verdict=Verdict.ACCEPT if is_right else Verdict.REJECT, feedback=feedback)
            submissions.append(Submission(task, answer, datetime.now(UTC), "simulated"))
        record(project, submissions)
        return State(project).batches
