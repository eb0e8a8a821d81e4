"""Handing out a project's tasks as sheets, and reading those that come back.

A sheet is written once, under a new name, and never touched again: somebody may be typing in it.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from annotation.channels.inbox import RowProblem
from annotation.channels.sheets import project_forms as forms
from annotation.channels.sheets.reading import FOLDER, last_saved, rows_of, sheets_in
from annotation.channels.sheets.writing import KEY, file_name, write_sheet
from annotation.project.state.records import Handout, Stage, Submission, Task, Unreadable
from annotation.project.state.store import Project
from annotation.project.tasks.cards import Cards
from annotation.project.tasks.feedback import feedback_for
from annotation.project.tasks.instructions import rules_of
from sqg_data.errors import SqgError
from sqg_data.io.files import portable_name
from sqg_data.io.tables import Row


def send(project: Project, stage: Stage, person: int, tasks: Sequence[Task], suffix: str) -> list[Handout]:
    """Put on a new sheet those of a person's `tasks` that are on no sheet that is still good."""
    name, folder, wanted = project.names()[person], project.path / FOLDER, {task.id for task in tasks}
    handouts, outdated = [], []
    for file, unanswered in reversed(_unanswered_by_sheet(project, stage, person).items()):
        if (folder / file).is_file() and unanswered & wanted:
            if unanswered <= wanted and file.endswith(suffix):
                handouts.append(Handout(name, stage.label, len(unanswered), 0, str(folder / file)))
                wanted -= unanswered
            else:
                outdated.append(file)
    if unsent := [task for task in tasks if task.id in wanted]:
        path = _write(project, stage, person, unsent, suffix)
        handouts.append(Handout(name, stage.label, len(unsent), len(unsent), str(path), tuple(outdated)))
    return handouts


def sheets_of(project: Project, stage: Stage) -> list[Path]:
    """The sheets of one stage in the project's folder, and their copies, such as `manager-audit-004 (1).csv`."""
    stems = [Path(name).stem for (name,) in project.rows("SELECT name FROM sheets WHERE stage = ?", stage)]
    return [file for file in sheets_in(project.path / FOLDER) if any(stem in file.name for stem in stems)]


def read_sheet(cards: Cards, path: Path, problems: list[RowProblem]) -> Iterator[Submission]:
    """The answers in a sheet, dated when it was last saved. Each row that cannot be read adds to `problems`."""
    saved_at, origin = last_saved(path), portable_name(path)
    first_of_task: dict[int, tuple[int, Submission]] = {}
    checked_stages: set[Stage] = set()
    for row in rows_of(path, forms.COLUMNS):
        key, is_filled = row.text(KEY), forms.is_filled(row)
        may_hide_rewrite = Stage.SPAN in checked_stages and cards.is_key(key)
        if key in forms.READING_KEYS or not (is_filled or may_hide_rewrite or (key and not checked_stages)):
            continue
        try:
            card = cards.by_key(key)
            if card.task.stage not in checked_stages:
                _require_columns(row, card.task.stage)
                checked_stages.add(card.task.stage)
            if is_filled:
                submission = Submission(card.task, forms.read_row(card, row), saved_at, origin)
                number, first = first_of_task.setdefault(card.task.id, (row.number, submission))
                if first != submission:
                    raise Unreadable(f"row {number} answers the same task otherwise. Keep one of them")
                yield submission
            else:
                forms.require_question_intact(card, row)
        except Unreadable as error:
            problems.append(RowProblem(row.place, str(error)))


def _require_columns(row: Row, stage: Stage) -> None:
    """A column that lost its title must not pass for one that nobody has filled in."""
    for field in forms.FIELDS[stage]:
        if field.asked and field.title not in row.cells:
            raise SqgError(f"{row.path}: no column is titled {field.title!r}. Restore that title in the header.")


def _unanswered_by_sheet(project: Project, stage: Stage, person: int) -> dict[str, set[int]]:
    query = """
        SELECT name, task FROM sheets JOIN sheet_rows USING (sheet) JOIN tasks USING (task)
        WHERE sheets.stage = ? AND person = ? AND task NOT IN (SELECT task FROM answers) ORDER BY sheet
    """
    unanswered = defaultdict(set)
    for name, task in project.rows(query, stage, person):
        unanswered[name].add(task)
    return unanswered


def _write(project: Project, stage: Stage, person: int, tasks: Sequence[Task], suffix: str) -> Path:
    # Noted first: if the command dies before the file is there, the next one finds it missing and writes another.
    stem = project.path / FOLDER / f"{file_name(project.names()[person])}-{stage.label}"
    with project.transaction():
        number = project.value("SELECT ifnull(max(sheet), 0) + 1 FROM sheets")
        while (path := stem.with_name(f"{stem.name}-{number:03}{suffix}")).exists():
            number += 1
        project.add("sheets", sheet=number, name=path.name, stage=stage)
        project.add_all("sheet_rows", ("sheet", "task"), [(number, task.id) for task in tasks])
    cards = list(map(Cards(project).of, tasks))
    lines = forms.sheet_lines(stage, cards, rules_of(project, stage), feedback_for(project, person, stage))
    write_sheet(path, forms.FIELDS[stage], list(lines))
    return path
