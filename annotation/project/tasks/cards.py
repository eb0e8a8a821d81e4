"""What a person is shown for a task. Every channel lays out the same card."""

import reprlib
from dataclasses import dataclass
from functools import lru_cache

from annotation.core.arrays import NONE
from annotation.core.keys import task_key, task_number
from annotation.core.records import Unreadable
from annotation.project.state.records import Answer, Stage, Task, Verdict
from annotation.project.state.store import Dialogue, Project
from annotation.project.tasks.over_editing import is_over_edited
from sqg_data.records import Decision, Span


@dataclass(frozen=True, slots=True)
class Card:
    """A task with everything needed to show it.

    `proposal` is the default answer: the rules' span and question, or the work under audit. `about` is the task's
    stage, or for an audit the stage of the audited work.
    """

    key: str
    task: Task
    dialogue: Dialogue
    about: Stage
    proposal: Answer
    note: str = ""

    @property
    def person(self) -> int:
        return self.task.person

    @property
    def text(self) -> str:
        return self.dialogue.passage.passage

    @property
    def position(self) -> int:
        return self.task.turn - self.dialogue.first_turn

    @property
    def turn(self) -> Decision:
        return self.dialogue.decisions[self.position]

    @property
    def evidence(self) -> Span | None:
        start, end = self.turn.evidence_start, self.turn.evidence_end
        return None if start is None or end is None else Span(start, end)

    @property
    def history(self) -> list[str]:
        """A line for each earlier turn. Deleted turns are marked, but never for voters."""
        earlier = enumerate(self.dialogue.decisions[: self.position])
        return [("DELETED: " if self.is_deleted(position) else "") + turn_line(turn) for position, turn in earlier]

    @property
    def work(self) -> str:
        """The work under audit, in words."""
        if self.about == Stage.VOTE:
            return "Vote: keep" if self.proposal.keep else "Vote: delete"
        if self.proposal.span is None:
            return f"Deleted ({self.turn.reason})" if self.about == Stage.RULES else "No span fits"
        rewrite = (
            "" if self.proposal.question == self.turn.original_question else f"\nRewrite: {self.proposal.question}"
        )
        return f"Span: {self.proposal.span.of(self.text)}{rewrite}"

    def is_deleted(self, position: int) -> bool:
        return self.about in (Stage.SPAN, Stage.RULES) and self.task.context[position : position + 1] == "d"


class Cards:
    """Makes a project's cards."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._dialogue = lru_cache(maxsize=1024)(project.dialogue)

    def key(self, task: int) -> str:
        return task_key(self._project.settings.uid, task)

    def is_key(self, text: str) -> bool:
        return task_number(self._project.settings.uid, text) is not None

    def by_key(self, key: str) -> Card:
        number = task_number(self._project.settings.uid, key)
        query = f"SELECT task, stage, turn, slot, person, context, ifnull(subject, {NONE}) FROM tasks WHERE task = ?"
        if number is None or not (rows := self._project.rows(query, number)):
            raise Unreadable(f"{reprlib.repr(key)} is not a task of this project. Restore it, or check the project")
        id_, stage, *cells = rows[0]
        return self.of(Task(id_, Stage(stage), *cells))

    def of(self, task: Task) -> Card:
        dialogue = self._dialogue(self._project.value("SELECT passage FROM turns WHERE turn = ?", task.turn))
        turn = dialogue.decisions[task.turn - dialogue.first_turn]
        about, proposal, note = task.stage, Answer(), self._why_returned(task)
        if task.stage == Stage.SPAN:
            # The rules' rewrite makes up for a turn that they deleted. If people kept that turn, it is not needed.
            is_restored = task.context.endswith("k") and not dialogue.decisions[len(task.context) - 1].keep
            proposal = Answer(True, turn.start, turn.end, turn.original_question if is_restored else turn.question)
        elif task.stage == Stage.ADJUDICATION:
            note = f"Votes: {task.context}"
        elif task.stage == Stage.AUDIT:
            query = "SELECT stage FROM answers JOIN tasks USING (task) WHERE answer = ?"
            about, proposal = Stage(self._project.value(query, task.subject)), self._project.answer(task.subject)
            note = "Heavily edited." if is_over_edited(turn.original_question, proposal.question) else ""
        return Card(self.key(task.id), task, dialogue, about, proposal, note)

    def _why_returned(self, task: Task) -> str:
        if task.subject == NONE or task.stage == Stage.AUDIT:
            return ""
        query = """
            SELECT verdict, feedback FROM tasks JOIN answers USING (task)
            WHERE subject = ? AND verdict IS NOT NULL AND set_aside IS NULL ORDER BY answer DESC
        """
        verdict, feedback = next(iter(self._project.rows(query, task.subject)), (None, None))
        reason = "the auditor rejected it" if verdict == Verdict.REJECT else "its batch failed the audit"
        return f"Do again: {reason}. {feedback or ''}".strip()


def turn_line(turn: Decision) -> str:
    return f"Q{turn.turn_id}. {turn.original_question} — {turn.original_answer}"
