"""Qualifying a person: a practice round, and then a test, whose result is stored and final.

A caller runs `begin_trial` once, and then repeats: record the answers, `settle_trials`, and send `trial_tasks`.
"""

import json
import math
from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal, NamedTuple

from annotation.core.database import timestamp
from annotation.core.default_folders import argument_for
from annotation.project.gold.pool import Pool, Purpose, Showing
from annotation.project.gold.records import STAGES
from annotation.project.state.records import Stage, Task
from annotation.project.state.store import Project
from annotation.project.tasks.annotators import dismiss, enrol
from sqg_data.errors import SqgError
from sqg_data.terminal import counted

TEST_TURNS = 30
PASS_MARK = 0.9

_TEST_TO_PRACTICE = 3

Standing = Literal["practice", "test", "passed", "failed", "left"]


class Score(NamedTuple):
    """One stage of a round: of the `marked` answers, how many were `right`, and of the `traps`, how many `caught`."""

    right: int = 0
    marked: int = 0
    caught: int = 0
    traps: int = 0

    @classmethod
    def of(cls, showings: Iterable[Showing]) -> "Score":
        marks = [mark for showing in showings for mark in showing.marks()]
        traps = [mark for mark in marks if mark.is_trap]
        return cls(sum(mark.is_right for mark in marks), len(marks), sum(mark.is_right for mark in traps), len(traps))

    def passes(self, pass_mark: float) -> bool:
        """Half of the traps and half of the other turns must be right too, so one answer to everything fails."""
        is_discerning = 2 * self.caught >= self.traps and 2 * (self.right - self.caught) >= self.marked - self.traps
        return is_discerning and self.right >= Fraction(str(pass_mark)) * self.marked


@dataclass(frozen=True)
class Trial:
    """A person's latest attempt. `left` turns of the round are open, and `scores` are the finished test's."""

    id: int
    person: int
    annotator: str
    attempt: int
    pass_mark: float
    standing: Standing
    left: int
    scores: dict[str, Score]

    @property
    def is_open(self) -> bool:
        return self.standing in ("practice", "test")


def begin_trial(project: Project, person: int, *, turns: int = TEST_TURNS, pass_mark: float = PASS_MARK) -> None:
    """Set aside the gold for both rounds, so that too little shows at once. Nobody practises twice.

    Nor does a model at all, since it would remember nothing.
    """
    if turns < 1 or not 0 < pass_mark <= 1:
        raise SqgError("A test needs --turns of 1 or more, and a --pass-mark above 0 and at most 1, such as 0.9.")
    with project.transaction():
        pool = Pool(project)
        has_practised = any(
            each.person == person and each.purpose == "practice" and each.given for each in pool.showings
        )
        trial = project.add("trials", person=person, pass_mark=pass_mark, at=timestamp())
        sizes: dict[Purpose, int] = {
            "test": turns,
            "practice": 0 if has_practised or person in project.models() else math.ceil(turns / _TEST_TO_PRACTICE),
        }
        for purpose, size in sizes.items():
            for stage in STAGES:
                if size and not _fill_round(pool, person, stage, purpose, trial, size):
                    raise _too_little_gold(project, pool, person, stage, purpose, size)


def read_trials(project: Project, pool: Pool) -> list[Trial]:
    query = """
        SELECT max(trial), person, name, count(*), pass_mark, passed, scores
        FROM trials JOIN people USING (person) LEFT JOIN trial_results USING (trial) GROUP BY person ORDER BY person
    """
    trials = []
    for trial, person, name, attempt, pass_mark, passed, stored in project.rows(query):
        scores = {stage: Score(*cells) for stage, cells in json.loads(stored or "{}").items()}
        standing: Standing = "passed" if passed else "failed" if scores else "left"
        left = 0
        if passed is None:
            standing = "practice" if any(each.unanswered for each in round_of(pool, trial, "practice")) else "test"
            left = sum(len(each.unanswered) for each in round_of(pool, trial, standing))
        trials.append(Trial(trial, person, name, attempt, pass_mark, standing, left, scores))
    return trials


def trial_tasks(project: Project, person: int) -> list[Task]:
    """Store and return the open tasks of the person's current round: its votes, and then its spans."""
    with project.transaction():
        pool = Pool(project)
        trials = [trial for trial in read_trials(project, pool) if trial.person == person and trial.is_open]
        showings = [showing for trial in trials for showing in round_of(pool, trial.id, trial.standing)]
        return [task for showing in showings for task in pool.open_tasks(showing)]


def settle_trials(project: Project) -> list[Trial]:
    """Mark the tests that are complete. Who passes is an annotator, and who fails is none. Returns all trials."""
    with project.transaction():
        pool = Pool(project)
        for trial in read_trials(project, pool):
            if trial.standing == "test" and not trial.left:
                test = round_of(pool, trial.id, "test")
                scores = {stage.label: Score.of(each for each in test if each.stage == stage) for stage in STAGES}
                passed = all(score.passes(trial.pass_mark) for score in scores.values())
                project.add("trial_results", trial=trial.id, passed=passed, scores=json.dumps(scores), at=timestamp())
                if passed != project.members().get(trial.person, False):
                    (enrol if passed else dismiss)(project, [trial.annotator])
        return read_trials(project, pool)


def round_of(pool: Pool, trial: int, purpose: str) -> list[Showing]:
    return [showing for showing in pool.showings if showing.trial == trial and showing.purpose == purpose]


def _fill_round(pool: Pool, person: int, stage: Stage, purpose: Purpose, trial: int, size: int) -> bool:
    """Show passages until they hold `size` turns. A test also needs both a trap and a turn that is none."""
    turns, lacking = 0, {True, False} if purpose == "test" else set()
    for passage in pool.choices(person, stage, purpose):
        gold = pool.passages[passage]
        kinds = [gold.is_trap(stage, position) for position in gold.marked(stage)]
        if turns < size or lacking.intersection(kinds):
            pool.show(passage, person, stage, purpose, trial)
            turns, lacking = turns + len(kinds), lacking.difference(kinds)
    return turns >= size and not lacking


def _too_little_gold(project: Project, pool: Pool, person: int, stage: Stage, purpose: Purpose, size: int) -> SqgError:
    remedy = f"sqg-data project gold{argument_for(project.path)} --add TABLE, or --audited"
    if not pool.passages:
        return SqgError(f"{project.path} has no gold to qualify anybody with. Add some: {remedy}")
    mixed = ", some to keep and some to delete" if (stage, purpose) == (Stage.VOTE, "test") else ""
    return SqgError(
        f"{project.path} has too little gold that {project.names()[person]} has not seen. The {purpose} needs "
        f"{counted(size, stage.label)}{mixed}, and each round and stage needs passages of its own. "
        f"Lower --turns, or add to the {counted(len(pool.passages), 'passage')}: {remedy}"
    )
