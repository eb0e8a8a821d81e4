"""A project's answers that were set aside or replaced, in words."""

from collections.abc import Iterable
from functools import lru_cache

from annotation.core.notices import Notice
from annotation.project.state.records import Answer, Stage
from annotation.project.state.store import Project
from sqg_data.records import Decision

_SAME_WORK = f"""
    FROM tasks AS other JOIN answers AS its USING (task)
    WHERE other.turn = tasks.turn AND other.stage = tasks.stage AND other.person = tasks.person
        AND (tasks.stage != {Stage.AUDIT:d} OR other.subject = tasks.subject) AND its.set_aside IS NULL
"""


def notices_of(project: Project, answers: Iterable[int]) -> list[Notice]:
    query = f"""
        SELECT name, stage, turn, origin, set_aside,
            (SELECT max(its.answer) {_SAME_WORK} AND its.task = answers.task AND its.answer < answers.answer)
        FROM answers JOIN tasks USING (task) JOIN people USING (person) WHERE answer = ?
    """
    dialogue_of, notices = lru_cache(maxsize=64)(project.dialogue), []
    for number in answers:
        name, stage, turn, origin, reason, earlier = project.rows(query, number)[0]
        dialogue = dialogue_of(project.passage_of(turn))
        decision, text = dialogue.decisions[turn - dialogue.first_turn], dialogue.passage.passage
        words = in_words(project.answer(number), Stage(stage), decision, text)
        before = in_words(project.answer(earlier), Stage(stage), decision, text) if earlier else None
        place = f"{decision.passage_id}:{decision.turn_id}"
        notices.append(Notice(name, Stage(stage).label, place, words, before, origin, reason))
    return notices


def unresolved_notices(project: Project) -> list[Notice]:
    """The answers that are set aside, on turns that their person has not answered since."""
    query = f"""
        SELECT answer FROM answers JOIN tasks USING (task)
        WHERE set_aside NOT NULL AND NOT EXISTS (SELECT 1 {_SAME_WORK} AND its.answer > answers.answer) ORDER BY answer
    """
    return notices_of(project, [answer for (answer,) in project.rows(query)])


def in_words(answer: Answer, stage: Stage, turn: Decision, text: str) -> str:
    """Such as `keep`, `reject` or `“the barn”`. It is empty for an answer that could not be read."""
    if answer.verdict is not None:
        return answer.verdict.name.lower()
    if answer.span:
        rewrite = "" if answer.question == turn.original_question else f", asked as “{answer.question}”"
        return f"“{' '.join(answer.span.of(text).split())}”{rewrite}"
    if answer.keep is None:
        return ""
    return "keep" if answer.keep else "no span" if stage == Stage.SPAN else "delete"
