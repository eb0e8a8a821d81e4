"""Taking newcomers through a practice round and a test, by any channel."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from annotation.channels.registry import ChannelName, channel_named, choose_channel
from annotation.channels.sheets.channel import sheets_of
from annotation.channels.sheets.reading import FOLDER
from annotation.channels.sheets.writing import file_name
from annotation.core.notices import notice_lines
from annotation.core.people import person_named
from annotation.core.records import Handout, StrPath
from annotation.project.gold.explanations import explanations_page
from annotation.project.gold.pool import Pool
from annotation.project.gold.records import STAGES
from annotation.project.gold.trials import (
    PASS_MARK,
    TEST_TURNS,
    Trial,
    begin_trial,
    read_trials,
    round_of,
    settle_trials,
    trial_tasks,
)
from annotation.project.state.records import Stage
from annotation.project.state.store import Project
from annotation.workflows.pull import collect
from sqg_data.errors import SqgError
from sqg_data.io.atomic import atomic_file
from sqg_data.progress import note
from sqg_data.records import MODEL_PREFIX
from sqg_data.terminal import printable


@dataclass(frozen=True)
class Qualification:
    """Everybody's latest trial, the `handouts` of those who have more to do, and their pages of `explanations`."""

    trials: list[Trial]
    handouts: list[Handout]
    explanations: dict[str, Path]

    def figures(self) -> dict[str, Any]:
        names = ("annotator", "attempt", "standing", "left", "pass_mark")
        trials = [
            {name: getattr(trial, name) for name in names}
            | {"scores": {stage: score._asdict() for stage, score in trial.scores.items()}}
            for trial in self.trials
        ]
        pages = {name: str(page) for name, page in self.explanations.items()}
        return {"trials": trials, "handouts": list(map(asdict, self.handouts)), "explanations": pages}

    def table(self) -> list[list[str]]:
        rows = [["Annotator", "Attempt", "Standing", "To do", "Votes right", "Spans right", "Traps (votes, spans)"]]
        for trial in self.trials:
            scores = trial.scores.values()
            right = [f"{score.right} of {score.marked}" for score in scores] or ["-", "-"]
            caught = ", ".join(f"{score.caught} of {score.traps}" for score in scores) or "-"
            rows.append([trial.annotator, str(trial.attempt), trial.standing, str(trial.left or "-"), *right, caught])
        return rows


def qualify(
    project: StrPath,
    annotators: Sequence[str] = (),
    *,
    turns: int = TEST_TURNS,
    pass_mark: float = PASS_MARK,
    again: bool = False,
    via: ChannelName | None = None,
    url: str | None = None,
) -> Qualification:
    """Give newcomers a practice round with explanations, and then a test. Call it again whenever they have answered.

    Each call stores their answers, and hands out what comes next. Until they pass, they get no real work. Who passes
    becomes an annotator, and who fails stops being one. The passages come from `add_gold`.

    Args:
        project: The project's folder.
        annotators: Who is to begin. They need not be annotators yet.
        turns: The fewest votes, and the fewest spans, in their test. The practice round has a third as many.
        pass_mark: The share of the votes, and of the spans, that they must get right.
        again: Give those of `annotators` who have been tested a new test, on other passages.
        via: `xlsx`, `csv` or `label-studio`. By default as last time, and at first as for `push`.
        url: A Label Studio server, remembered afterwards. Its token is read from `LABEL_STUDIO_API_KEY`.

    Returns:
        The `trials`, each with its `annotator`, `standing` and `scores`; the `handouts`; and the `explanations` to
        pass on, a page for each person who is between the rounds.

    Example:
        >>> import annotation
        >>> _ = annotation.create_project("qualifying-project", "sqg-dataset", ["a1", "a2", "a3"])
        >>> annotation.qualify("qualifying-project").trials  # nobody has begun
        []
    """
    if isinstance(annotators, str) or (again and not annotators):
        raise SqgError("No list of annotators was given. Name one or more, such as --annotators di,ed.")
    with Project.open(project) as opened, opened.sending_lock():
        last = opened.value("SELECT via FROM trial_channels ORDER BY channel DESC")
        via = choose_channel(via, url, last or opened.last_channel(Stage.VOTE))
        if last and (candidates := [person for person, passed in opened.qualifications().items() if passed is None]):
            _collect(opened, candidates, last, url if last == via else None)
        settle_trials(opened)
        with opened.transaction():
            for name in annotators:
                _begin(opened, name, turns, pass_mark, again)
        trials = read_trials(opened, pool := Pool(opened))
        pages = {trial.annotator: page for trial in trials if (page := _explain(opened, pool, trial))}
        by_people = [trial for trial in trials if trial.is_open and trial.person not in opened.models()]
        return Qualification(trials, _send(opened, by_people, via, url, last), pages)


def _collect(project: Project, people: Sequence[int], via: str, url: str | None) -> None:
    files = [file for stage in STAGES for person in people for file in sheets_of(project, stage, person)]
    for line in notice_lines(collect(project, files, via, STAGES, url).notices):
        note(printable(line))


def _begin(project: Project, name: str, turns: int, pass_mark: float, again: bool) -> None:
    """Naming somebody again only continues their trial, so that a command can be repeated as it stands."""
    person, passed = person_named(project, name), project.qualifications()
    if person in project.models() or (person not in passed and name.strip().startswith((MODEL_PREFIX, "api:"))):
        raise SqgError(f"{name!r} names a model, which takes its test by `sqg-data project model`.")
    if person not in passed or (again and passed[person] is not None):
        begin_trial(project, person, turns=turns, pass_mark=pass_mark)


def _explain(project: Project, pool: Pool, trial: Trial) -> Path | None:
    if trial.standing != "test" or not (practice := round_of(pool, trial.id, "practice")):
        return None
    page = project.path / FOLDER / f"{file_name(trial.annotator)}-practice-{trial.id:03}.html"
    with atomic_file(page) as draft:
        draft.write_text(explanations_page(trial.annotator, practice), encoding="utf-8")
    return page


def _send(project: Project, trials: Sequence[Trial], via: str, url: str | None, last: str | None) -> list[Handout]:
    if not trials:
        return []
    channel = channel_named(via)(project, url)
    if via != last:  # apart from the project's own channel, which a newcomer's sheets must not change
        project.add("trial_channels", via=via)
    handouts = []
    for trial in trials:
        tasks = trial_tasks(project, trial.person)
        for stage in STAGES:
            handouts += channel.send_tasks(
                project, stage, trial.person, [task for task in tasks if task.stage == stage]
            )
    return handouts
