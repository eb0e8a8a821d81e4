"""A plan, as figures, text and a plot."""

from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from annotation.core.records import StrPath
from annotation.project.plan.assumptions import Assumptions
from annotation.project.plan.curve import Curve

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_POINTS_IN_JSON = 100


@dataclass(frozen=True)
class Group:
    """The turns of one kind: how many go to people, and the errors expected in all of them."""

    kind: str
    turns: int
    review_turns: int
    errors_before: float
    errors_after: float


@dataclass(frozen=True)
class Level:
    """An accuracy, and the hours that it takes. They are None if it cannot be reached."""

    accuracy: float
    hours: float | None


@dataclass(frozen=True)
class Plan:
    """What a budget buys, as `plan_project` returns it. Its attributes are the keys of `--json`.

    Attributes:
        turns, review_turns: The source turns of the chosen splits, and how many of them go to people.
        hours, cost: What the plan spends, which can be less than the budget. Without a rate, the cost is None.
        errors_before, errors_after: The turns expected to be wrong in keep, span or question.
        accuracy_before, accuracy_after: The same, as the share that is right.
        groups: Those figures for each kind of turn.
        levels: The `hours` that each `accuracy` takes, or None.
        best: The highest accuracy that these people can reach, and its hours.
        paper: The same for the paper's protocol, in which every turn gets three votes.
        assumptions: The pace and the errors of people, and which of them were `measured`.
        basis: Where the errors before come from, in words.
        warnings: Such as that people would do worse than the rules.
        command: The command that creates the project, or None if no turn should go to people.
        curve: `hours` and `accuracy`, as more and more turns are reviewed.

    Example:
        >>> import annotation
        >>> plan = annotation.plan_project("sqg-dataset", 0.5)
        >>> plan.errors_after < plan.errors_before
        True
    """

    turns: int
    review_turns: int
    hours: float
    cost: float | None
    errors_before: float
    errors_after: float
    accuracy_before: float
    accuracy_after: float
    groups: list[Group]
    levels: list[Level]
    best: Level
    paper: Level
    assumptions: Assumptions
    basis: str
    warnings: list[str]
    command: str | None
    curve: Curve = field(repr=False, compare=False)

    def figures(self) -> dict[str, Any]:
        """The plan as plain data.

        Returns:
            What `sqg-data project plan --json` prints. The curve has about a hundred points.

        Example:
            >>> annotation.plan_project("sqg-dataset", 0.5).figures()["turns"]
            222
        """
        points = np.unique(np.linspace(0, self.turns, _POINTS_IN_JSON + 1).round().astype(int))
        curve = {"turns": points, "hours": self.curve.hours[points], "accuracy": self.curve.accuracy[points]}
        figures = asdict(self) | {"curve": {name: values.tolist() for name, values in curve.items()}}
        for name in ("vote_pace", "span_pace"):
            figures["assumptions"][name] = figures["assumptions"][name]._asdict()
        return figures

    def table(self) -> list[list[str]]:
        """Which turns the hours go to, as text.

        Returns:
            A row of headings, a row for each kind of turn, and the totals.

        Example:
            >>> annotation.plan_project("sqg-dataset", 0.5).table()[-1][:2]
            ['All', '222']
        """
        total = Group("All", self.turns, self.review_turns, self.errors_before, self.errors_after)
        rows = [
            [
                each.kind,
                f"{each.turns:,}",
                f"{each.review_turns:,}",
                *map(_errors, (each.errors_before, each.errors_after)),
            ]
            for each in (*self.groups, total)
        ]
        return [["Kind", "Turns", "To people", "Errors now", "Errors after"], *rows]

    def plot(self, output: StrPath) -> None:
        """Draw the expected accuracy against hours.

        Args:
            output: A file whose name ends in .png, .svg or .pdf.

        Example:
            >>> annotation.plan_project("sqg-dataset", 0.5).plot("plan.png")
        """
        from sqg_data.plots import save_plot  # slow to import

        save_plot(self._draw, Path(output), width=7, height=4)

    def _draw(self, axes: "Axes") -> None:
        axes.plot(self.curve.hours, 100 * self.curve.accuracy, label="Reviewing the riskiest turns first")
        axes.plot(self.hours, 100 * self.accuracy_after, "o", label=f"This plan: {self.accuracy_after:.1%}")
        paper = f"Three votes on every turn, as in the paper: {self.paper.accuracy:.1%}"
        axes.plot(self.paper.hours or 0, 100 * self.paper.accuracy, "s", color="dimgray", label=paper)
        for level in self.levels:
            axes.axhline(100 * level.accuracy, color="lightgray", linewidth=0.8, zorder=0)
        axes.set(xlabel="Hours of work", ylabel="Turns expected to be right (%)")
        axes.legend(loc="best")


def _errors(expected: float) -> str:
    return f"{expected:,.1f}" if expected < 10 else f"{expected:,.0f}"
