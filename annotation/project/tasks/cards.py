"""What a person is shown for a task. Every channel lays out the same card."""

import reprlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

from annotation.core.arrays import NONE
from annotation.core.records import Unreadable
from annotation.project.state.records import Answer, Stage, Task, Verdict
from annotation.project.state.snapshot import State
from annotation.project.state.store import Dialogue, Project
from annotation.project.tasks.keys import Keys
from annotation.project.tasks.notices import in_words
from annotation.project.tasks.over_editing import is_over_edited
from sqg_data.records import Decision, Span

_ROUNDS = {"practice": "Practice round.", "test": "Qualifying test."}  # hidden gold has no note


@dataclass(frozen=True, slots=True)
class Card:
    """A task with everything needed to show it.

    `proposal` is the default answer: the rules' span and question, or the work under audit. `about` is the task's
    stage, or for an audit the stage of the audited work. `revisions` has, by turn, the question that span work gave an
    earlier turn, or None where no span fitted.
    """

    key: str
    task: Task
    dialogue: Dialogue
    about: Stage
    proposal: Answer
    note: str = ""
    revisions: Mapping[int, str | None] = field(default_factory=dict)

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
        """A line for each earlier turn. Deletions and rewrites are shown, but never to voters."""
        return [
            ("DELETED: " if self.is_deleted(position) else "") + turn_line(turn, self.question_at(position))
            for position, turn in enumerate(self.dialogue.decisions[: self.position])
        ]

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
        """Whether an earlier turn was voted out, or no span fitted it."""
        is_voted_out = self.about in (Stage.SPAN, Stage.RULES) and self.task.context[position : position + 1] == "d"
        return is_voted_out or self.revisions.get(self.dialogue.first_turn + position, "") is None

    def question_at(self, position: int) -> str:
        """An earlier turn's question, as it now stands."""
        turn = self.dialogue.decisions[position]
        unrevised = turn.question if self.about == Stage.RULES else turn.original_question
        return self.revisions.get(self.dialogue.first_turn + position) or unrevised


class Cards:
    """Makes a project's cards."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._keys = Keys(project)
        self._dialogue = lru_cache(maxsize=1024)(project.dialogue)

    def key(self, task: int) -> str:
        return self._keys.of(task)

    def is_key(self, text: str) -> bool:
        return self._keys.find(text) is not None

    def by_key(self, key: str) -> Card:
        if (task := self._keys.find(key)) is None:
            raise Unreadable(
                f"{reprlib.repr(key)} is not a task of this project. Mend the key, or check the project. "
                "After a restore from a backup, pull this again once the work has been handed out again"
            )
        return self._card(key.upper(), task)

    def of(self, task: Task) -> Card:
        return self._card(self.key(task.id), task)

    def _card(self, key: str, task: Task) -> Card:
        dialogue = self._dialogue(self._project.passage_of(task.turn))
        turn = dialogue.decisions[task.turn - dialogue.first_turn]
        about, proposal, remark = task.stage, Answer(), ""
        if task.stage == Stage.SPAN:
            # The rules' rewrite makes up for a turn that they deleted. If people kept that turn, it is not needed.
            is_restored = task.context.endswith("k") and not dialogue.decisions[len(task.context) - 1].keep
            proposal = Answer(True, turn.start, turn.end, turn.original_question if is_restored else turn.question)
        elif task.stage == Stage.ADJUDICATION:
            remark = f"Votes: {task.context}"
        elif task.stage == Stage.AUDIT:
            query = "SELECT stage FROM answers JOIN tasks USING (task) WHERE answer = ?"
            about, proposal = Stage(self._project.value(query, task.subject)), self._project.answer(task.subject)
            remark = "Heavily edited." if is_over_edited(turn.original_question, proposal.question) else ""
        if task.is_gold:
            query = "SELECT purpose FROM showings WHERE person = ? AND passage = ?"
            remark = _ROUNDS.get(self._project.value(query, task.person, dialogue.first_turn), "")
        note = f"{self._why_again(task, turn, dialogue.passage.passage)} {remark}".strip()
        revisions = self._revisions if about in (Stage.SPAN, Stage.RULES) else {}
        return Card(key, task, dialogue, about, proposal, note, revisions)

    def _why_again(self, task: Task, turn: Decision, text: str) -> str:
        """Why a task has come back, and what its person answered before. Nobody is shown another's answer."""
        query = f"""
            SELECT answer, set_aside, context = ? AND ifnull(subject, {NONE}) = ? FROM tasks JOIN answers USING (task)
            WHERE turn = ? AND stage = ? AND person = ? AND task < ? ORDER BY answer
        """
        before = self._project.rows(query, task.context, task.subject, task.turn, task.stage, task.person, task.id)
        refusals = [set_aside for _, set_aside, is_same_work in before if is_same_work and set_aside]
        is_audit = task.stage == Stage.AUDIT  # its other tasks on this turn are about other people's work
        counted = [
            answer for answer, set_aside, is_same_work in before if not set_aside and (is_same_work or not is_audit)
        ]
        reasons = [self._why_returned(task.subject)] if task.subject != NONE and not is_audit else []
        if refusals:
            reasons.append(f"your last answer was set aside ({refusals[-1]}).")
        if counted and task.stage == Stage.SPAN and not reasons:
            reasons.append("an earlier turn has been kept or deleted since.")
        earlier = counted and in_words(self._project.answer(counted[-1]), task.stage, turn, text)
        told = f" Your earlier answer: {earlier}." if earlier else ""
        return f"Do again: {' Also, '.join(reasons)}{told}" if reasons else ""

    def _why_returned(self, answer: int) -> str:
        query = """
            SELECT verdict, feedback FROM tasks JOIN answers USING (task)
            WHERE subject = ? AND verdict IS NOT NULL AND set_aside IS NULL ORDER BY answer DESC
        """
        verdict, feedback = next(iter(self._project.rows(query, answer)), (None, None))
        reason = "the auditor rejected it" if verdict == Verdict.REJECT else "its batch failed the audit"
        return f"{reason}. {feedback or ''}".strip()

    @cached_property
    def _revisions(self) -> dict[int, str | None]:
        if self._project.is_certification():  # each turn is judged as the dataset has it, before any fix
            return {}
        state = State(self._project)
        counting = {*state.spans["answer"].tolist(), *state.fixes(Stage.RULES)["answer"].tolist()}
        query = f"""
            SELECT answer, turn, answers.question FROM answers JOIN tasks USING (task) JOIN turns USING (turn)
            WHERE stage IN ({Stage.SPAN:d}, {Stage.AUDIT:d})
                AND (NOT answers.keep OR answers.question != original_question)
        """
        return {turn: question for answer, turn, question in self._project.rows(query) if answer in counting}


def turn_line(turn: Decision, question: str | None = None) -> str:
    """The turn with its original question, or with `question` in its place."""
    return f"Q{turn.turn_id}. {as_rewritten(turn, question or turn.original_question)} — {turn.original_answer}"


def as_rewritten(turn: Decision, question: str) -> str:
    return question if question == turn.original_question else f"{question} (was: {turn.original_question})"
