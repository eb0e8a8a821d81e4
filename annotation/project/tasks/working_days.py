"""Filing work under its working day, and moving it to another when a file's date was wrong."""

from collections.abc import Collection
from datetime import UTC, date, datetime
from zoneinfo import ZoneInfo

from annotation.core.arrays import NONE
from annotation.project.state.records import FIRST_GOLD, Stage, Task
from annotation.project.state.snapshot import State
from annotation.project.state.store import ANSWER_COLUMNS, Project
from sqg_data.progress import note
from sqg_data.terminal import counted

EARLIEST_DAY = date(2000, 1, 1)  # a file that has lost its date, as in some archives, says 1970 or 1980

_COPIED = f"task, {ANSWER_COLUMNS}, done_at, seconds, origin, guidelines"


class OpenBatches:
    """Finds the batch that new work joins: one of the same person, stage and day that has no sample yet."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._zone = ZoneInfo(project.settings.timezone)
        joined = project.rows("SELECT person, min(at) FROM memberships GROUP BY person")
        self._first_days = {person: self._day_of(datetime.fromisoformat(at)) for person, at in joined}
        query = """
            SELECT batch, person, stage, day, redone FROM batches
            WHERE batch NOT IN (SELECT batch FROM draws) AND fails_with IS NULL
        """
        self._open = {tuple(key): batch for batch, *key in project.rows(query)}

    def for_work(self, task: Task, done_at: datetime, named_day: date | None) -> int:
        day = named_day or self._day_of(done_at if done_at.date() >= EARLIEST_DAY else datetime.now(UTC))
        is_backdated = not named_day and day < self._first_days.get(task.person, day)
        return self.for_day(task.person, task.stage, day, task.subject != NONE, is_backdated)

    def for_day(self, person: int, stage: Stage, day: date, redone: bool, backdated: bool = False) -> int:
        key = {"person": person, "stage": stage, "day": day.isoformat(), "redone": redone}
        if (batch := self._open.get(tuple(key.values()))) is None:
            batch = self._open[tuple(key.values())] = self._project.add("batches", **key, backdated=backdated)
        return int(batch)

    def _day_of(self, moment: datetime) -> date:
        return moment.astimezone(self._zone).date()


def move_to_day(project: Project, day: date, origins: Collection[str], *, overrule: bool) -> int:
    """Refile the work of the last pull that stored any, or any from the files `origins`. Returns the number moved.

    A sample speaks for its whole batch, so a sampled batch moves whole or not at all. Work that was given a day
    keeps it, unless the manager means to `overrule` that.
    """
    state, batches = State(project), OpenBatches(project)
    work = state.work[state.work["current"]]
    movable = _last_pulled(project, day, origins, overrule)
    chosen = work[work["answer"].isin(movable)].groupby("batch")["answer"].agg(list)
    moved, stuck = list[int](), 0
    for batch in state.batches:
        answers = chosen.get(batch.id, []) if batch.day != day.isoformat() else []
        if answers and batch.needs_draw:
            # A copy in the new batch replaces each answer, so that the table stays append-only.
            columns = f"{_COPIED}, pull"
            copy = f"INSERT INTO answers (batch, {columns}) SELECT ?, {columns} FROM answers WHERE answer = ?"
            target = batches.for_day(batch.person, batch.stage, day, batch.redone)
            for answer in answers:
                project.rows(copy, target, answer)
        elif answers and len(answers) == batch.size - batch.replaced:
            project.rows("UPDATE batches SET day = ? WHERE batch = ?", day.isoformat(), batch.id)
        else:
            stuck += len(answers)
            continue
        moved += answers
    if stuck:
        kept = counted(stuck, "answer keeps its", "answers keep their")
        note(f"Warning: {kept} day, because a sample was drawn from a batch that also holds other work.")
    _move_gold_beside(project, moved)
    return len(moved)


def _move_gold_beside(project: Project, moved: Collection[int]) -> None:
    """Gold has no batch, and is paid on its pull's day. So that on the same sheets is copied into the present pull."""
    sheets = {project.rows("SELECT origin, done_at FROM answers WHERE answer = ?", answer)[0] for answer in moved}
    gold = f"""
        SELECT max(answer), origin, done_at FROM tasks CROSS JOIN answers USING (task)
        WHERE turn >= {FIRST_GOLD} AND set_aside IS NULL GROUP BY tasks.task
    """
    copy = f"INSERT INTO answers (pull, {_COPIED}) SELECT ?, {_COPIED} FROM answers WHERE answer = ?"
    pull = project.value("SELECT max(pull) FROM pulls")
    for answer, origin, done_at in project.rows(gold):
        if (origin, done_at) in sheets:
            project.rows(copy, pull, answer)


def _last_pulled(project: Project, day: date, origins: Collection[str], overrule: bool) -> list[int]:
    """The answers that may move. A daily `pull --day` that brings nothing must leave earlier days' work alone."""
    query = f"SELECT answer, origin, ifnull(pull, {NONE}) AS pull FROM answers WHERE batch NOT NULL"
    answers = project.frame(query, text_columns=["origin"])
    answers = answers[answers["origin"].isin(origins)] if origins else answers
    if answers.empty:
        return []
    last = int(answers["pull"].max())
    if reason := _reason_to_stay(project, last, day, overrule):
        note(f"The work that was last pulled keeps {reason}.")
        return []
    return answers["answer"][answers["pull"] == last].tolist()


def _reason_to_stay(project: Project, pull: int, day: date, overrule: bool) -> str | None:
    if pull == NONE:  # as in format 1
        return "its day, since the project has no record of which answers that pull brought"
    pulled_at = datetime.fromisoformat(project.value("SELECT at FROM pulls WHERE pull = ?", pull))
    # The manager may mean the day on their own clock, or on the project's.
    pulled_on = max(pulled_at.astimezone(zone).date() for zone in (None, ZoneInfo(project.settings.timezone)))
    if day > pulled_on:
        return f"its day, since it had already come in on {pulled_on}"
    given = project.value("SELECT day FROM pulls WHERE pull >= ? AND day != ? ORDER BY pull", pull, day.isoformat())
    return f"the day that it was given, {given}. To move it, name its file" if given and not overrule else None
