"""A simulated annotator is 85% right, does 200 turns a day or more, and times them to get wrong answers through.

The manager pulls and audits after every delivery, at the default rate. For the figures of a longer run:
`python -m tests.annotation.workflows.test_cheating PEOPLE DAYS`.
"""

import math
import random
import sys
import tempfile
from collections import Counter, defaultdict
from datetime import UTC, datetime, timedelta
from itertools import islice
from pathlib import Path

from scipy.stats import hypergeom

import annotation
from annotation.project.audit.sampling import Plan, draw_samples
from annotation.project.state.records import Answer, Stage, Submission, Verdict
from annotation.project.state.snapshot import State
from annotation.project.state.store import Project
from annotation.project.tasks.issuing import issue, waiting_verdicts, waiting_votes
from annotation.project.tasks.recording import record
from tests.annotation.simulation import make_shelves

# A day's deliveries, each a list of sheets: the number of votes, and how many of them are wrong.
TIMINGS = {
    "all at once": [[(200, 30)]],
    "the kindest sample size": [[(207, 31)]],
    "a careful morning": [[(100, 0)], [(100, 30)]],
    "a trickle": [[(40, 6)]] * 5,
    "errors in the smallest sample": [[(10, 5)], [(190, 25)]],
    "files with false dates": [[(10, 2), (10, 1)] * 10],
    "knows each error, and gives up a batch": [[(10, 5)], [(201, 16)], [(13, 13)]],
}
TURNS_A_DAY = 250


def simulate(folder, people, days):
    """By timing: the share of wrong answers that became valid, and its expectation for the samples' sizes."""
    timing_of = {f"{timing} {number}": timing for timing in TIMINGS for number in range(people)}
    dataset = make_shelves(folder / "dataset", len(timing_of) * days * 5, TURNS_A_DAY // 5)
    annotation.create_project(folder / "project", dataset, list(timing_of), votes=1)
    with Project.open(folder / "project") as project, project.transaction():
        state, auditor, tasks = State(project), project.add("people", name="manager"), defaultdict(list)
        for task in issue(project, state, Stage.VOTE, waiting_votes(state), None):
            tasks[state.names[task.person]].append(task)
        tasks, chance, false_dates = {name: iter(own) for name, own in tasks.items()}, random.Random(0), Counter()
        for day in range(days):
            for delivery in range(max(map(len, TIMINGS.values()))):
                work = []
                for name, timing in timing_of.items():
                    for sheets in TIMINGS[timing][delivery : delivery + 1]:
                        for size, wrong in sheets:
                            false_dates[name] += len(sheets) > 1
                            at = datetime.now(UTC) + timedelta(-false_dates[name] or day)
                            votes = chance.sample([False] * wrong + [True] * (size - wrong), size)  # keep is right
                            pairs = zip(islice(tasks[name], size), votes, strict=True)
                            work += [Submission(task, Answer(vote), at, "simulated") for task, vote in pairs]
                record(project, work)
                _audit(project, auditor)
        return _shares(State(project), timing_of)


def _audit(project, auditor):
    state = State(project)
    draw_samples(project, state, [batch for batch in state.batches if batch.needs_draw], Plan())
    state, verdicts = State(project), []
    for task in issue(project, state, Stage.AUDIT, waiting_verdicts(state, auditor), None):
        verdict = Verdict.ACCEPT if project.answer(task.subject).keep else Verdict.REJECT
        verdicts.append(Submission(task, Answer(verdict=verdict), datetime.now(UTC), "simulated"))
    record(project, verdicts)


def _shares(state, timing_of):
    errors = state.work[state.work["keep"] == 0].groupby("batch")["valid"].agg(["size", "sum"]).to_dict("index")
    made, through, expected = Counter(), Counter(), Counter()
    for batch in state.batches:
        if batch.id in errors:
            timing, wrong = timing_of[batch.annotator], errors[batch.id]["size"]
            made[timing] += wrong
            through[timing] += errors[batch.id]["sum"]
            for found in range(math.ceil(batch.sampled / 20)):  # those that are found go back, even if the batch passes
                expected[timing] += hypergeom.pmf(found, batch.size, wrong, batch.sampled) * (wrong - found)
    return {timing: (through[timing] / made[timing], expected[timing] / made[timing]) for timing in TIMINGS}


def test_no_timing_gets_more_than_a_quarter_of_the_wrong_answers_through(tmp_path):
    shares = simulate(tmp_path, people=1, days=5)
    assert max(expected for _, expected in shares.values()) <= 0.25
    assert sum(through for through, _ in shares.values()) / len(shares) <= 0.25


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for timing, (through, expected) in simulate(Path(scratch), *map(int, sys.argv[1:])).items():
            print(f"{timing:40}{through:7.1%} valid, {expected:6.1%} expected")
