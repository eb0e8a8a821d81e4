"""What auditors have said of people's work. A verdict that was changed takes its feedback with it."""

from annotation.records import Stage, Verdict
from annotation.store import Project

_SHOWN_TO_ANNOTATOR = 5

_STANDING_REMARKS = """
    SELECT name, day, original_question, verdicts.verdict, verdicts.feedback FROM answers AS verdicts
    JOIN tasks AS audits USING (task) JOIN turns USING (turn) JOIN answers AS work ON work.answer = audits.subject
    JOIN batches ON batches.batch = work.batch JOIN people ON people.person = batches.person
    WHERE verdicts.feedback NOT NULL AND verdicts.answer = (
        SELECT max(answer) FROM tasks JOIN answers USING (task)
        WHERE subject = audits.subject AND verdict NOT NULL AND set_aside IS NULL
    )
"""


def latest_remarks(project: Project, limit: int) -> list[list[str]]:
    """Rows of annotator, day, question, verdict and feedback."""
    rows = project.rows(f"{_STANDING_REMARKS} ORDER BY verdicts.answer DESC LIMIT ?", limit)
    return [[*cells, Verdict(verdict).name.lower(), feedback] for *cells, verdict, feedback in rows]


def feedback_for(project: Project, person: int, stage: Stage) -> list[str]:
    """The latest remarks on this person's work, none of them twice."""
    query = f"""
        {_STANDING_REMARKS} AND batches.person = ? AND batches.stage = ?
        GROUP BY verdicts.feedback ORDER BY max(verdicts.answer) DESC LIMIT ?
    """
    rows = project.rows(query, person, stage, _SHOWN_TO_ANNOTATOR)
    return [f"On “{question}”: {feedback}" for _, _, question, _, feedback in rows]
