"""Early signs of careless work: a drift in the answers to hidden gold, and pre-filled spans that are never changed."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

from annotation.core.records import StrPath
from annotation.project.gold.hidden import hidden_share
from annotation.project.gold.pool import Pool, Showing
from annotation.project.gold.records import STAGES
from annotation.project.state.batches import PASS_MARK
from annotation.project.state.records import Stage
from annotation.project.state.store import Project

RECENT = 50  # answers to hidden gold
ENOUGH_SPANS = 20
_FALSE_ALARM = Fraction(5, 100)

_CHANGED_SPANS = f"""
    SELECT person, count(*), sum(is_changed) FROM (
        SELECT person, max(answer), retracts,
            answers.start IS NOT turns.start OR answers.end IS NOT turns.end AS is_changed
        FROM tasks CROSS JOIN turns USING (turn) CROSS JOIN answers USING (task)
        WHERE stage = {Stage.SPAN:d} AND turns.start NOT NULL AND (set_aside IS NULL OR retracts) GROUP BY tasks.task
    ) WHERE NOT retracts GROUP BY person
"""


@dataclass(frozen=True)
class HiddenScore:
    """A person's answers to the hidden gold of one stage, in all and of late."""

    right: int
    marked: int
    recent_right: int
    recent: int
    drifting: bool


@dataclass(frozen=True)
class Check:
    """One annotator's `hidden` gold by stage, and how many of their `prefilled` spans they `changed` or refused."""

    annotator: str
    active: bool
    hidden: dict[str, HiddenScore]
    prefilled: int
    changed: int
    only_confirms: bool


@dataclass(frozen=True)
class Checks:
    """The project's gold, and a `Check` for each annotator."""

    gold_passages: int
    hidden_share: float
    annotators: list[Check]

    def table(self) -> list[list[str]]:
        rows = [["Annotator", "Hidden votes right", "Hidden spans right", "Pre-filled spans changed"]]
        for check in self.annotators:
            counts = [
                *((score.right, score.marked) for score in check.hidden.values()),
                (check.changed, check.prefilled),
            ]
            cells = [f"{part:,} of {whole:,} ({part / whole:.0%})" if whole else "-" for part, whole in counts]
            rows.append([check.annotator, *cells])
        return rows

    def summary(self) -> list[str]:
        rates = [f"{each.annotator} {each.changed / each.prefilled:.1%}" for each in self.annotators if each.prefilled]
        return [*([f"Pre-filled spans changed: {', '.join(rates)}."] if rates else []), *self.warnings()]

    def warnings(self) -> list[str]:
        """Of those who are still at work."""
        lines = []
        for check in (each for each in self.annotators if each.active):
            lines += [
                drift_line(check.annotator, stage, score) for stage, score in check.hidden.items() if score.drifting
            ]
            if check.only_confirms:
                lines.append(f"{check.annotator} has only ever confirmed: all {check.prefilled:,} pre-filled spans.")
        return lines


def check_annotators(project: StrPath) -> Checks:
    """Say how each annotator does on hidden gold, and how often they change a pre-filled span.

    Args:
        project: The project's folder.

    Returns:
        The number of `gold_passages`, the `hidden_share`, and the `annotators`. Each has their `hidden` scores by
        stage, which may be `drifting`; the number of spans `prefilled` and `changed`; and the flag `only_confirms`.

    Example:
        >>> import annotation
        >>> _ = annotation.create_project("checked-project", "sqg-dataset", ["a1", "a2", "a3"])
        >>> annotation.check_annotators("checked-project").warnings()
        []
    """
    with Project.open(project) as opened, opened.transaction(writes=False):
        return checks_of(opened)


def checks_of(project: Project) -> Checks:
    pool, names, checks = Pool(project), project.names(), []
    spans = {person: counts for person, *counts in project.rows(_CHANGED_SPANS)}
    for person, active in project.members().items():
        prefilled, changed = spans.get(person, (0, 0))
        only_confirms = prefilled >= ENOUGH_SPANS and not changed
        checks.append(Check(names[person], active, _hidden_scores(pool, person), prefilled, changed, only_confirms))
    return Checks(len(pool.passages), hidden_share(project), checks)


def drift_warnings(project: Project, answers: set[int]) -> list[str]:
    """A line for each person and stage that is drifting, if some of `answers` were their hidden gold."""
    pool = Pool(project)
    hidden = (each for each in pool.showings if each.purpose == "hidden")
    fresh = {(each.person, each.stage) for each in hidden if any(given.row in answers for given in each.given.values())}
    scores = {(person, stage.label): _hidden_scores(pool, person)[stage.label] for person, stage in sorted(fresh)}
    return [drift_line(project.names()[who], stage, score) for (who, stage), score in scores.items() if score.drifting]


def drift_line(name: str, stage: str, score: HiddenScore) -> str:
    return f"{name} may be drifting: {score.recent_right} of their last {score.recent} hidden gold {stage}s were right."


def _hidden_scores(pool: Pool, person: int) -> dict[str, HiddenScore]:
    own = [each for each in pool.showings if each.person == person and each.purpose == "hidden"]
    return {stage.label: _score([each for each in own if each.stage == stage]) for stage in STAGES}


def _score(showings: Sequence[Showing]) -> HiddenScore:
    results = [mark.is_right for mark in sorted(mark for each in showings for mark in each.marks())]
    recent = results[-RECENT:]
    return HiddenScore(sum(results), len(results), sum(recent), len(recent), is_drifting(sum(recent), len(recent)))


def is_drifting(right: int, marked: int) -> bool:
    """Whether somebody at the audit's pass mark would seldom do as badly: an exact one-sided binomial test."""
    chances = (
        math.comb(marked, count) * PASS_MARK**count * (1 - PASS_MARK) ** (marked - count) for count in range(right + 1)
    )
    return sum(chances) < _FALSE_ALARM
