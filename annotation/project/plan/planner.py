"""Planning a project: which turns a number of hours should go to, and what that leaves wrong."""

import math
import shlex
from collections.abc import Sequence
from itertools import count
from pathlib import Path

import numpy as np
import pandas as pd

from annotation.core.default_folders import DEFAULT_PROJECT, argument_for
from annotation.core.records import StrPath
from annotation.project.plan.assumptions import Assumptions, measured_in, with_stated
from annotation.project.plan.curve import Curve, curve_of
from annotation.project.plan.forecast import forecast_errors
from annotation.project.plan.result import Group, Level, Plan
from annotation.project.risk import Kind
from annotation.project.state.batches import RECOMMENDED_SAMPLE, chance_to_pass
from annotation.project.state.records import ThirdVote
from annotation.project.state.store import Project
from sqg_data.dataset.store import Dataset
from sqg_data.errors import SqgError
from sqg_data.records import SPLITS, Split
from sqg_data.terminal import counted

LEVELS = (0.99, 0.995)

_PAPERS_VOTES = 3
_LARGEST_NUMBER = 1e9
_TOLERABLE_REJECTIONS = 0.1  # the share of batches that may be redone before the hours mislead


def plan_project(
    dataset: StrPath,
    hours: float,
    *,
    rate: float | None = None,
    splits: Sequence[Split] = SPLITS,
    annotators: Sequence[str] = (),
    votes: int = 3,
    levels: Sequence[float] = LEVELS,
    accuracy: float | None = None,
    project: StrPath | None = None,
    hours_spent: float | None = None,
    vote_seconds: float | None = None,
    span_seconds: float | None = None,
    reading_seconds: float | None = None,
    vote_error: float | None = None,
    span_error: float | None = None,
) -> Plan:
    """Say which turns a budget of hours should go to, and how many errors to expect before and after.

    Args:
        dataset: The dataset's folder. The verdicts of any audit or certification beside it correct the forecast.
        hours: Everybody's hours together, those of the 10% audit included.
        rate: The cost of an hour, in any currency.
        splits: The splits to spend them on.
        annotators: Names for the plan's command. By default a1, a2 and so on.
        votes: An odd number of votes on each turn. Of three, the last is asked for only if the first two differ.
        levels: Accuracies, for each of which the plan says how many hours it takes.
        accuracy: The share of turns that is right now, if you know it.
        project: A project whose measured pace and errors replace the assumed ones.
        hours_spent: The hours that its annotators have worked so far. Without them, only Label Studio gives a pace.
        vote_seconds: For one vote. Like the next four, it prevails over a measurement. By default 5.
        span_seconds: For one span and any rewrite. By default 15.
        reading_seconds: For reading a passage, once for each person and stage. By default 30.
        vote_error: The share of votes that are wrong. By default 0.02.
        span_error: The share of span tasks that end with a wrong span or question. By default 0.02.

    Returns:
        The turns to review, the errors before and after, the cost, and the `command` that creates the project.

    Example:
        >>> import annotation
        >>> annotation.plan_project("sqg-dataset", 0.5, splits=["test"]).command
        'sqg-data project create --dataset sqg-dataset --annotators a1,a2,a3 --split test --review-turns ...'
    """
    seconds = (vote_seconds, span_seconds, reading_seconds)
    amounts = {"hours": hours, "rate": rate, "hours-spent": hours_spent, "reading-seconds": reading_seconds}
    _require_range(amounts | {"vote-seconds": vote_seconds, "span-seconds": span_seconds}, _LARGEST_NUMBER)
    for level in levels:
        _require_range({"level": level}, 1)
    _require_range({"accuracy": accuracy, "vote-error": vote_error, "span-error": span_error}, 1)
    _require_panel(votes, annotators)
    assumed = with_stated(_measured(project, hours_spent), seconds, vote_error, span_error)
    turns, basis = forecast_errors(Dataset(dataset), splits, accuracy, assumed, votes)
    third_vote: ThirdVote = "if-needed" if votes == 3 else "always"
    curve, paper = curve_of(turns, assumed, votes, third_vote), curve_of(turns, assumed, _PAPERS_VOTES, "always")
    chosen, best = curve.best_within(hours), curve.best_within(math.inf)
    spent = float(curve.hours[chosen])
    return Plan(
        turns=len(turns),
        review_turns=chosen,
        hours=spent,
        cost=None if rate is None else round(spent * rate, 2),
        errors_before=float(curve.errors[0]),
        errors_after=float(curve.errors[chosen]),
        accuracy_before=float(curve.accuracy[0]),
        accuracy_after=float(curve.accuracy[chosen]),
        groups=_groups(turns, curve, chosen),
        levels=[Level(level, curve.hours_for(level)) for level in sorted(set(levels))],
        best=Level(float(curve.accuracy[best]), float(curve.hours[best])),
        paper=Level(float(paper.accuracy[-1]), float(paper.hours[-1])),
        assumptions=assumed,
        basis=basis,
        warnings=_limits(curve, chosen, best) + _rejections(assumed) + _work_left_out(project, turns),
        command=_command(Path(dataset), annotators, splits, chosen, votes) if chosen else None,
        curve=curve,
    )


def _require_range(options: dict[str, float | None], highest: float) -> None:
    for name, value in options.items():
        if value is not None and not 0 <= value <= highest:
            wanted = "a share from 0 to 1, such as 0.9" if highest == 1 else f"a number from 0 to {highest:,.0f}"
            raise SqgError(f"--{name} cannot be {value:g}. Give {wanted}.")


def _require_panel(votes: int, annotators: Sequence[str]) -> None:
    if votes not in range(1, 100, 2):
        raise SqgError(f"A plan cannot be made for {votes} votes. Give an odd number up to 99, so that none ties.")
    if isinstance(annotators, str) or 0 < len(annotators) < votes:
        raise SqgError(f"{votes} votes on a turn need a list of as many annotators. Name more, or lower --votes.")


def _measured(project: StrPath | None, hours_spent: float | None) -> Assumptions:
    if project is None:
        if hours_spent is not None:
            raise SqgError("--hours-spent gives the pace of a project. Name it with --project.")
        return Assumptions()
    with Project.open(project) as opened, opened.transaction(writes=False):
        return measured_in(opened, hours_spent)


def _groups(turns: pd.DataFrame, curve: Curve, chosen: int) -> list[Group]:
    is_chosen = np.arange(len(turns)) < chosen
    parts = {"turns": 1, "review_turns": is_chosen.astype(int), "errors_before": turns["risk"]}
    table = pd.DataFrame(parts | {"errors_after": np.where(is_chosen, curve.left, turns["risk"])})
    return [Group(*row) for row in table.groupby(turns["kind"], sort=False).sum().itertuples()]


def _limits(curve: Curve, chosen: int, best: int) -> list[str]:
    """Why the plan does not spend the budget."""
    if not best:
        return ["People would do no better than the present decisions, even on the riskiest turns. Spend nothing."]
    if not chosen:
        return [f"The budget buys no turn. The first takes {curve.hours[1]:.2g} hours."]
    if chosen == best < len(curve.left):
        rest = counted(len(curve.left) - best, "turn")
        return [f"More hours would not help: on the other {rest}, people would do no better, or worse."]
    return []


def _rejections(assumed: Assumptions) -> list[str]:
    error = max(assumed.vote_error, assumed.span_error)
    if (rejected := 1 - chance_to_pass(1 - error, RECOMMENDED_SAMPLE)) <= _TOLERABLE_REJECTIONS:
        return []
    return [
        f"Work with {error:.1%} errors fails {rejected:.0%} of audits of {RECOMMENDED_SAMPLE} items, and is then done "
        "again. These hours do not include that."
    ]


def _work_left_out(project: StrPath | None, turns: pd.DataFrame) -> list[str]:
    """A plan is for the dataset as it is, so it would hand out again what the project has done."""
    if project is None or (turns["kind"] == Kind.BY_PEOPLE.label).any():
        return []
    with Project.open(project) as opened:
        query = "SELECT DISTINCT id FROM tasks JOIN turns USING (turn) JOIN passages USING (passage)"
        begun = [passage for (passage,) in opened.rows(f"{query} WHERE task IN (SELECT task FROM answers)")]
    if not turns["passage"].isin(begun).any():
        return []
    export = f"sqg-data project export{argument_for(Path(project))}"
    return [f"The work done in {project} is not counted. To plan what is left, name the dataset from: {export}"]


def _command(dataset: Path, annotators: Sequence[str], splits: Sequence[Split], turns: int, votes: int) -> str:
    names = ",".join(annotators or [f"a{number + 1}" for number in range(votes)])
    folder = [_unused_folder()] if DEFAULT_PROJECT.exists() else []
    words = ["sqg-data", "project", "create", *folder, "--dataset", str(dataset), "--annotators", names]
    if set(splits) != set(SPLITS):
        words += [word for split in SPLITS if split in splits for word in ("--split", split)]
    panel = ["--third-vote", "if-needed"] if votes == 3 else ["--votes", str(votes)]
    return shlex.join([*words, "--review-turns", str(turns), *panel])


def _unused_folder() -> str:
    return next(name for number in count(2) if not Path(name := f"{DEFAULT_PROJECT}-{number}").exists())
