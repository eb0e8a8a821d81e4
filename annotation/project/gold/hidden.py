"""Hiding gold in daily work, where it looks like any other passage."""

import random
from collections.abc import Sequence
from itertools import chain, groupby

from annotation.core.default_folders import argument_for
from annotation.core.records import StrPath
from annotation.project.gold.pool import Pool
from annotation.project.state.records import FIRST_GOLD, Stage, Task
from annotation.project.state.store import Project
from sqg_data.errors import SqgError
from sqg_data.notices import listed, warn

LARGEST_SHARE = 0.5


def hide_gold(project: StrPath, share: float) -> None:
    """Have every later `push` mix gold into each annotator's work. `pull` and `project_status` then warn of drift.

    Args:
        project: The project's folder.
        share: Gold turns for each real turn, such as 0.05, or 0 to stop. Gold goes out in whole passages.

    Example:
        >>> import annotation
        >>> _ = annotation.create_project("unchecked-project", "sqg-dataset", ["a1", "a2", "a3"])
        >>> annotation.hide_gold("unchecked-project", 0)
    """
    if not 0 <= share <= LARGEST_SHARE:
        raise SqgError(f"{share} is no share of hidden gold. Give one from 0 to {LARGEST_SHARE}, such as 0.05.")
    with Project.open(project) as opened, opened.transaction():
        if share and not opened.value("SELECT 1 FROM gold"):
            command = f"sqg-data project gold{argument_for(opened.path)} --add TABLE, or --audited"
            raise SqgError(f"{opened.path} has no gold to hide. Add some: {command}")
        if share != hidden_share(opened):
            opened.add("hidden_shares", share=share, last_task=opened.value("SELECT ifnull(max(task), 0) FROM tasks"))


def hidden_share(project: Project) -> float:
    return float(project.value("SELECT share FROM hidden_shares ORDER BY change DESC") or 0)


def with_hidden_gold(project: Project, stage: Stage, tasks: Sequence[Task], last_task: int) -> list[Task]:
    """`tasks` with each annotator's open gold among their passages. New gold goes only with tasks after `last_task`."""
    if stage not in (Stage.VOTE, Stage.SPAN) or not project.value("SELECT 1 FROM hidden_shares"):
        return list(tasks)
    pool, has_new_work = Pool(project), {task.person for task in tasks if task.id > last_task}
    owed = {person: turns for person, turns in _turns_owed(project, stage).items() if person in has_new_work}
    if short := [person for person, turns in owed.items() if not _top_up(pool, person, stage, turns)]:
        names = listed(project.names()[person] for person in short)
        warn(f"The gold for hiding among {stage.label}s has run out for {names}. Add more with `project gold`.")
    working = {person for person, active in project.members().items() if active} - project.unqualified()
    bundles = [list(group) for _, group in groupby(tasks, lambda task: project.passage_of(task.turn))]
    for showing in pool.showings:
        if (showing.purpose, showing.stage) == ("hidden", stage) and showing.person in working and showing.unanswered:
            chance = random.Random(f"{project.settings.uid} {showing.person} {showing.passage}")
            bundles.insert(chance.randint(0, len(bundles)), pool.open_tasks(showing))
    return list(chain.from_iterable(bundles))


def _turns_owed(project: Project, stage: Stage) -> dict[int, float]:
    """By person: how far their hidden gold falls short of its share, counting from when that share was set."""
    share, since = project.rows("SELECT share, last_task FROM hidden_shares ORDER BY change DESC")[0]
    query = f"""
        SELECT person, ? * sum(turn < {FIRST_GOLD}) - sum(turn >= {FIRST_GOLD} AND (
            SELECT purpose = 'hidden' FROM showings
            WHERE showings.person = tasks.person AND passage <= turn ORDER BY passage DESC
        ))
        FROM tasks WHERE task > ? AND stage = ? GROUP BY person
    """
    return dict(project.rows(query, share, since, stage))


def _top_up(pool: Pool, person: int, stage: Stage, turns: float) -> bool:
    """Whether there was gold enough."""
    choices = pool.choices(person, stage, "hidden") if turns > 0 else []
    while turns > 0 and choices:
        turns -= len(pool.show(choices.pop(0), person, stage, "hidden").unanswered)
    return turns <= 0
