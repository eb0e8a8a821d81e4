"""Auditors' feedback on annotators' work. Only the latest verdict on an answer supplies feedback."""

from collections import defaultdict

from annotation.project.state.records import Stage, Verdict
from annotation.project.state.store import Project

_SHOWN_TO_ANNOTATOR = 5
_QUESTIONS_QUOTED = 10

_CURRENT_REMARKS = f"""
    SELECT name, day, original_question, verdicts.verdict, verdicts.feedback FROM answers AS verdicts
    JOIN tasks AS audits USING (task) JOIN turns USING (turn) JOIN answers AS work ON work.answer = audits.subject
    JOIN batches ON batches.batch = work.batch JOIN people ON people.person = batches.person
    WHERE verdicts.feedback NOT NULL AND verdicts.set_aside IS NULL AND verdicts.answer = (
        SELECT max(answer) FROM tasks JOIN answers USING (task)
        WHERE subject = audits.subject AND stage = {Stage.AUDIT:d} AND (set_aside IS NULL OR retracts)
    )
"""


def latest_remarks(project: Project, limit: int) -> list[list[str]]:
    """Rows of annotator, day, question, verdict and feedback."""
    rows = project.rows(f"{_CURRENT_REMARKS} ORDER BY verdicts.answer DESC LIMIT ?", limit)
    return [[*cells, Verdict(verdict).name.lower(), feedback] for *cells, verdict, feedback in rows]


def feedback_for(project: Project, person: int, stage: Stage) -> list[str]:
    """The latest distinct remarks on this person's work, each with the questions that it was about."""
    query = f"{_CURRENT_REMARKS} AND batches.person = ? AND batches.stage = ? ORDER BY verdicts.answer DESC"
    questions = defaultdict(list)
    for _, _, question, _, feedback in project.rows(query, person, stage):
        questions[feedback].append(question)
    return [
        f"On {_quoted(questions[feedback][::-1])}: {feedback}" for feedback in list(questions)[:_SHOWN_TO_ANNOTATOR]
    ]


def _quoted(questions: list[str]) -> str:
    quoted = ", ".join(f"“{question}”" for question in questions[-_QUESTIONS_QUOTED:])
    more = len(questions) - _QUESTIONS_QUOTED
    return f"{quoted} and {more:,} more" if more > 0 else quoted
