"""`project plan` against reference labels: simulated annotators work through the projects that it plans.

A turn is right if its keep and span are, as in `relabeling.py`, and its question too: unchanged where the reference
leaves it, and otherwise with added words whose F1 with the reference's is 0.5 or more. Run it as a module.
"""

import json
import random
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from itertools import groupby
from pathlib import Path
from statistics import fmean
from typing import Any

import click
import numpy as np

import annotation
from annotation.project.plan.curve import Curve, risk_after_review
from annotation.project.risk import riskiest_first, risks_of
from annotation.project.state.records import Answer, Stage, Submission, Verdict
from annotation.project.state.snapshot import State
from annotation.project.state.store import Project
from annotation.project.tasks.issuing import issue, waiting_spans, waiting_verdicts, waiting_votes
from annotation.project.tasks.recording import record
from benchmarks.relabeling import added_words_f1, has_right_span
from sqg_data import Decision, Passage, read_coqa
from sqg_data.commands.options import PATH
from sqg_data.dataset.manifest import Manifest
from sqg_data.dataset.writer import write_dataset
from sqg_data.relabel import relabel
from sqg_data.terminal import aligned
from sqg_data.text import split_sentences

BUDGETS = (0.05, 0.15, 0.5)  # shares of the paper's labour
VOTE_ERROR = SPAN_ERROR = 0.02
PEOPLE = ((0.02, 0.02), (0.01, 0.005), (0.04, 0.05))  # errors in votes and in spans, for the labour curve


@dataclass(frozen=True)
class Reference:
    """The passages by id, and a label for each turn, in the dataset's order."""

    passages: dict[str, str]
    labels: list[dict[str, Any]]

    def is_right(self, turn: int, decision: Decision) -> bool:
        label = self.labels[turn]
        if not (decision.keep and label["keep"]):
            return bool(decision.keep == label["keep"])
        wanted = label["rewrite"] or label["question"]
        has_right_question = added_words_f1(label["question"], decision.question, wanted) >= 0.5
        return has_right_question and has_right_span(decision, label, self.passages[decision.passage_id])

    def wrong(self, decisions: list[Decision]) -> list[bool]:
        return [not self.is_right(*each) for each in enumerate(decisions)]

    def answer(self, stage: Stage, turn: int, errs: bool) -> Answer:
        """A wrong vote is the opposite one, and a wrong span is the passage's first letters."""
        label = self.labels[turn]
        if stage == Stage.VOTE:
            return Answer(label["keep"] != errs)
        if errs:
            return Answer(True, 0, 3, label["question"])
        question = label["rewrite"] or label["question"]
        return Answer(True, label["start"], label["end"], question) if label["keep"] else Answer(False)

    def write(self, folder: Path, decisions: list[Decision]) -> Path:
        with write_dataset(folder, Manifest()) as writer:
            for passage_id, turns in groupby(decisions, lambda decision: decision.passage_id):
                text = self.passages[passage_id]
                writer.add(Passage(passage_id, "coqa", text, split_sentences(text), ()), "test", list(turns))
        return folder


def spoiled(reference: Reference, decisions: list[Decision], accuracy: float) -> list[Decision]:
    """Right decisions, chosen at random, are reversed or get a wrong span. Their confidence does not show it."""
    chance, wrong, decisions = random.Random(0), reference.wrong(decisions), list(decisions)
    right = [turn for turn, is_wrong in enumerate(wrong) if not is_wrong]
    for turn in chance.sample(right, round((1 - accuracy) * len(decisions)) - sum(wrong)):
        if decisions[turn].keep and chance.random() < 0.5:
            decisions[turn] = replace(decisions[turn], keep=False, reason="not_a_span", start=None, end=None)
        else:
            decisions[turn] = replace(decisions[turn], keep=True, reason=None, start=0, end=3)
    return decisions


def errors_left(reference: Reference, dataset: Path, review_turns: int, seed: int) -> int:
    """In the export of a whole project, whose annotators err independently. No audit corrects them."""
    chance, rates = random.Random(seed), {Stage.VOTE: VOTE_ERROR, Stage.SPAN: SPAN_ERROR}
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "project")
        annotation.create_project(folder, dataset, list("abc"), review_turns=review_turns, third_vote="if-needed")
        with Project.open(folder) as project, project.transaction():
            for stage in (Stage.VOTE, Stage.VOTE, Stage.SPAN):
                state = State(project)
                waiting = waiting_votes(state) if stage == Stage.VOTE else waiting_spans(state)
                tasks = issue(project, state, stage, waiting, None)
                answers = [reference.answer(stage, task.turn, chance.random() < rates[stage]) for task in tasks]
                record(project, map(_submission, tasks, answers))
        exported = annotation.export_project(folder, Path(scratch, "exported"), include_unaudited=True).dataset
        return sum(reference.wrong(list(exported.decisions())))


def certify(dataset: Path, wrong: list[bool]) -> int:
    """With an auditor who knows the truth. Returns the number of judgements."""
    while (certification := annotation.certify(dataset, via="csv", limit=1)).accuracy is None:
        with Project.open(certification.project) as project, project.transaction():
            state, auditor = State(project), max(project.names())
            tasks = issue(project, state, Stage.AUDIT, waiting_verdicts(state, auditor), None)
            verdicts = [Answer(verdict=Verdict.REJECT if wrong[task.turn] else Verdict.ACCEPT) for task in tasks]
            record(project, map(_submission, tasks, verdicts))
    return certification.judged


def prediction_rows(reference: Reference, dataset: Path, wrong: list[bool], seeds: int) -> Iterator[list[str]]:
    """The plan is made after a certification. The other two forecasts are for the same turns."""
    unaided = annotation.plan_project(dataset, 0)
    told = annotation.plan_project(dataset, 0, accuracy=1 - fmean(wrong))
    click.echo(f"{dataset.name}: {sum(wrong)} of {len(wrong)} turns are wrong; judged {certify(dataset, wrong)}")
    for share in BUDGETS:
        plan = annotation.plan_project(dataset, share * unaided.paper.hours)
        left = fmean(errors_left(reference, dataset, plan.review_turns, seed) for seed in range(seeds))
        forecasts = (each.curve.errors[plan.review_turns] for each in (unaided, told, plan))
        cells = [f"{forecast:.1f} ({forecast / left - 1:+.0%})" for forecast in forecasts]
        yield [dataset.name, f"{share:.0%}", f"{plan.hours:.1f}", str(plan.review_turns), f"{left:.1f}", *cells]


def labour_rows(dataset: Path, decisions: list[Decision], reference: Reference) -> Iterator[list[str]]:
    """The share of the paper's labour that reaches each level: as planned, and with the errors where they truly are."""
    order = riskiest_first(risks_of(decisions))
    wrong = np.array(reference.wrong(decisions), dtype=float)[order]
    is_kept = np.array([label["keep"] for label in reference.labels], dtype=float)[order]
    for vote_error, span_error in PEOPLE:
        plan = annotation.plan_project(dataset, 0, vote_error=vote_error, span_error=span_error)
        left = risk_after_review(is_kept, plan.assumptions, 3)
        true = Curve(plan.curve.hours, wrong.sum() + np.append(0, np.cumsum(left - wrong)), left)
        for name, curve in {"planned": plan.curve, "by the labels": true}.items():
            needs = [curve.hours_for(level) for level in (0.98, 0.99, 0.995)]
            shares = ["never" if hours is None else f"{hours / plan.paper.hours:.0%}" for hours in needs]
            best = f"{curve.accuracy.max():.2%} at {curve.hours[curve.accuracy.argmax()] / plan.paper.hours:.0%}"
            yield [f"{vote_error:.1%}, {span_error:.1%}", name, *shares, best, f"{curve.accuracy[-1]:.2%}"]


def _submission(task: Any, answer: Answer) -> Submission:
    return Submission(task, answer, datetime.now(UTC), "simulated")


@click.command(help=__doc__)
@click.argument("source", type=PATH)
@click.argument("labels", type=PATH)
@click.option("--seeds", default=3, show_default=True, help="Simulated projects for each budget.")
@click.option("--odd", is_flag=True, help="Only the odd-numbered passages, on which no rate was set.")
def main(source: Path, labels: Path, seeds: int, odd: bool) -> None:
    conversations = [each for each in read_coqa(source) if not odd or int(each.id[-1]) % 2]
    by_rules = [decision for conversation in conversations for decision in relabel(conversation, "test")]
    known = {(each["passage_id"], each["turn_id"]): each for each in map(json.loads, labels.open(encoding="utf-8"))}
    passages = {each.id: each.passage for each in conversations}
    reference = Reference(passages, [known[each.passage_id, each.turn_id] for each in by_rules])
    rows = [["Dataset", "Budget", "Hours", "Turns", "Errors left", "Unaided", "With --accuracy", "After --final"]]
    with tempfile.TemporaryDirectory() as scratch:
        headings = ["People's errors", "Curve", "98%", "99%", "99.5%", "Best", "Every turn"]
        labour = labour_rows(reference.write(Path(scratch, "labour"), by_rules), by_rules, reference)
        click.echo(aligned([headings, *labour]))
        for name, decisions in {"reference": by_rules, "spoiled": spoiled(reference, by_rules, 0.9)}.items():
            dataset = reference.write(Path(scratch, name), decisions)
            rows += prediction_rows(reference, dataset, reference.wrong(decisions), seeds)
    click.echo(aligned(rows))


if __name__ == "__main__":
    main()
