"""Sending work as spreadsheets, and reading those that come back.

A sheet is written once, under a new name, and never touched again: somebody may be typing in it.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from annotation.channels.base import Channel, RowProblem
from annotation.channels.sheets import project_forms, rating_forms
from annotation.channels.sheets.reading import FOLDER, sheets_in
from annotation.channels.sheets.writing import file_name, write_sheet
from annotation.core.records import Handout
from annotation.project.state.records import Stage, Submission, Task
from annotation.project.state.store import Project
from annotation.project.tasks.cards import Cards
from annotation.project.tasks.feedback import feedback_for
from annotation.project.tasks.instructions import instructions_for
from annotation.ratings.cards import Cards as RatingCards
from annotation.ratings.store import Rating, Study


class XlsxChannel(Channel):
    suffix = ".xlsx"

    def send_tasks(self, project: Project, stage: Stage, person: int, tasks: Sequence[Task]) -> list[Handout]:
        """Write a new sheet for the tasks that are not already on an up-to-date one."""
        name, folder, wanted = project.names()[person], project.path / FOLDER, {task.id for task in tasks}
        handouts, outdated, version = [], [], project.guidelines_version()
        is_current = dict(project.rows("SELECT name, guidelines = ? FROM sheets WHERE stage = ?", version, stage))
        for file, unanswered in reversed(_unanswered_by_sheet(project, stage, person).items()):
            if (folder / file).is_file() and unanswered & wanted:
                if unanswered <= wanted and file.endswith(self.suffix) and is_current[file]:
                    handouts.append(Handout(name, stage.label, len(unanswered), 0, str(folder / file)))
                    wanted -= unanswered
                else:
                    outdated.append(file)
        if unsent := [task for task in tasks if task.id in wanted]:
            path = _write(project, stage, person, unsent, self.suffix)
            handouts.append(Handout(name, stage.label, len(unsent), len(unsent), str(path), tuple(outdated)))
        return handouts

    def send_ratings(self, study: Study) -> list[Handout]:
        cards, names, handouts = RatingCards(study), study.names(), []
        for rater, unrated in cards.unrated().items():
            if unrated:
                # The rater's number tells apart names that give the same file name.
                path = study.path / FOLDER / f"{file_name(names[rater])}-ratings-{rater}{self.suffix}"
                if is_new := not path.exists():
                    rating_forms.write(path, study.rubric, cards, unrated)
                handouts.append(Handout(names[rater], "ratings", len(unrated), len(unrated) * is_new, str(path)))
        return handouts

    @staticmethod
    def read_answers(project: Project, path: Path, problems: list[RowProblem]) -> Iterator[Submission]:
        versions = project_forms.versions_on(path) if project.guidelines_version() else {0}
        for each in project_forms.read_sheet(Cards(project), path, problems):
            yield replace(each, guidelines=min(versions) if len(versions) == 1 else _first_version(project, each.task))

    @staticmethod
    def read_ratings(study: Study, path: Path, problems: list[RowProblem]) -> Iterator[Rating]:
        return rating_forms.read_sheet(study.rubric, RatingCards(study), path, problems)


class CsvChannel(XlsxChannel):
    suffix = ".csv"


def sheets_of(project: Project, stage: Stage, person: int | None = None) -> list[Path]:
    """The sheets of one stage in the project's folder, and their copies, such as `manager-audit-004 (1).csv`."""
    owner = "SELECT person FROM sheet_rows JOIN tasks USING (task) WHERE sheet_rows.sheet = sheets.sheet"
    sheets = project.rows(f"SELECT name, ({owner}) FROM sheets WHERE stage = ?", stage)
    stems = [Path(name).stem for name, whose in sheets if person in (None, whose)]
    return [file for file in sheets_in(project.path / FOLDER) if any(stem in file.name for stem in stems)]


def _first_version(project: Project, task: Task) -> int:
    """The guidelines of the task's first sheet, for a file that does not say which it had."""
    query = "SELECT ifnull(min(guidelines), 0) FROM sheets CROSS JOIN sheet_rows USING (sheet) WHERE task = ?"
    return int(project.value(query, task.id))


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
    # The sheet is recorded before it is written. After a crash, the next push finds it missing and writes another.
    stem = project.path / FOLDER / f"{file_name(project.names()[person])}-{stage.label}"
    with project.transaction():
        number = project.value("SELECT ifnull(max(sheet), 0) + 1 FROM sheets")
        while (path := stem.with_name(f"{stem.name}-{number:03}{suffix}")).exists():
            number += 1
        version, rules = project.guidelines_version(), instructions_for(project, stage)
        project.add("sheets", sheet=number, name=path.name, stage=stage, guidelines=version)
        project.add_all("sheet_rows", ("sheet", "task"), [(number, task.id) for task in tasks])
    cards = list(map(Cards(project).of, tasks))
    lines = project_forms.sheet_lines(stage, cards, rules, feedback_for(project, person, stage), version)
    write_sheet(path, project_forms.FIELDS[stage], list(lines))
    return path
