"""What a plan takes people's pace and errors to be: as stated, as measured in a project, or by default."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

import pandas as pd

from annotation.core.arrays import NONE
from annotation.project.audit.sampling import PAPERS_SHARE
from annotation.project.gold.pool import Pool
from annotation.project.state.records import Stage, Verdict
from annotation.project.state.snapshot import State
from annotation.project.state.store import Project
from sqg_data.errors import SqgError
from sqg_data.records import is_automatic

WITH_AUDIT = 1 + PAPERS_SHARE  # checking an answer is taken to last as long as giving it

_LEAST_TIMED, _LEAST_JUDGED = 30, 100  # answers of a stage, before they replace an assumption
_LONGEST_ANSWER = 300  # seconds. A screen that was open for longer was left alone


class Pace(NamedTuple):
    """Seconds for one task of a stage, and for reading a passage before one's first task in it."""

    task: float
    reading: float

    def times(self, factor: float) -> "Pace":
        return Pace(self.task * factor, self.reading * factor)


@dataclass(frozen=True)
class Assumptions:
    """`span_error` is the chance that a span task ends with a wrong span or question. `measured` names fields.

    At the default pace, the paper's dataset takes three people about the two months that it did.
    """

    vote_pace: Pace = Pace(5, 30)  # noqa: RUF009
    span_pace: Pace = Pace(15, 30)  # noqa: RUF009
    vote_error: float = 0.02
    span_error: float = 0.02
    measured: tuple[str, ...] = ()

    def lines(self) -> list[str]:
        paces = {"vote_pace": "A vote", "span_pace": "A span"}
        errors = {"vote_error": "votes", "span_error": "spans or their questions"}
        texts = {
            name: "{} takes {:.1f} s, after {:.0f} s to read its passage".format(work, *getattr(self, name))
            for name, work in paces.items()
        } | {name: f"{getattr(self, name):.1%} of {work} are wrong" for name, work in errors.items()}
        return [f"{text} ({'measured' if name in self.measured else 'assumed'})." for name, text in texts.items()]


def measured_in(project: Project, hours_spent: float | None) -> Assumptions:
    """The defaults, and in their place what the project shows. Sheets record no time, so they need `hours_spent`."""
    state, assumed = State(project), Assumptions()
    people = [person for person, name in state.names.items() if not is_automatic(name)]
    work = state.work[state.work["person"].isin(people)].drop_duplicates("task", keep="last")
    seconds = dict(project.rows("SELECT answer, min(seconds, ?) FROM answers WHERE seconds > 0", _LONGEST_ANSWER))
    work = work.assign(passage=state.passage_of[work["turn"]], seconds=work["answer"].map(seconds))
    paces = {Stage.VOTE: assumed.vote_pace, Stage.SPAN: assumed.span_pace}
    expected = sum(_seconds_for(work[work["stage"] == stage], pace) for stage, pace in paces.items())
    expected += _seconds_on_gold(project, people, paces)
    if hours_spent and not expected:
        raise SqgError(f"{project.path} holds no work that --hours-spent could have gone to. Pull some first.")
    found: dict[str, Pace | float] = {}
    for stage, pace in paces.items():
        timed = work[(work["stage"] == stage) & work["seconds"].notna()]
        if hours_spent:
            found[f"{stage.label}_pace"] = pace.times(hours_spent * 3600 / expected)
        elif len(timed) >= _LEAST_TIMED:
            found[f"{stage.label}_pace"] = pace.times(float(timed["seconds"].sum()) / _seconds_for(timed, pace))
        samples = state.samples[(state.samples["stage"] == stage) & state.samples["person"].isin(people)]
        if len(verdicts := samples["verdict"][samples["verdict"] != NONE]) >= _LEAST_JUDGED:
            # Half an error is added (Jeffreys' prior), since a clean sample does not make people infallible.
            found[f"{stage.label}_error"] = (int((verdicts != Verdict.ACCEPT).sum()) + 0.5) / (len(verdicts) + 1)
    return replace(assumed, **found, measured=tuple(found))  # type: ignore[arg-type]


def with_stated(
    assumed: Assumptions, seconds: tuple[float | None, ...], vote_error: float | None, span_error: float | None
) -> Assumptions:
    """What the user states prevails. `seconds` are those of a vote, a span and reading."""
    vote, span, reading = seconds
    stated: dict[str, Pace | float | None] = {"vote_error": vote_error, "span_error": span_error}
    for name, task, pace in (("vote_pace", vote, assumed.vote_pace), ("span_pace", span, assumed.span_pace)):
        if task is not None or reading is not None:
            stated[name] = Pace(pace.task if task is None else task, pace.reading if reading is None else reading)
    stated = {name: value for name, value in stated.items() if value is not None}
    measured = tuple(name for name in assumed.measured if name not in stated)
    return replace(assumed, **stated, measured=measured)  # type: ignore[arg-type]


def _seconds_for(work: pd.DataFrame, pace: Pace) -> float:
    return len(work) * pace.task + len(work[["person", "passage"]].drop_duplicates()) * pace.reading


def _seconds_on_gold(project: Project, people: Collection[int], paces: Mapping[Stage, Pace]) -> float:
    """Practice, tests and hidden gold are in the hours spent too."""
    done = (each for each in Pool(project).showings if each.given and each.person in people)
    return sum(len(each.given) * paces[each.stage].task + paces[each.stage].reading for each in done)
