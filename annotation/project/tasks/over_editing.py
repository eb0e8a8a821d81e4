"""Flagging rewrites that change more than they should. Most need only a name in place of a pronoun."""

import re
from typing import NamedTuple

from rapidfuzz.distance import LCSseq

from annotation.project.state.store import Project

_WORDS_FREELY_REMOVED = 2
_WORDS_FREELY_ADDED = 8  # "Where?" can need a whole clause


class Rewrite(NamedTuple):
    annotator: str
    original: str
    question: str


def is_over_edited(original: str, question: str | None) -> bool:
    """Whether the rewrite adds more than eight words, or removes more than two and over half of the original's."""
    if question is None:
        return False
    before, after = (re.findall(r"\w+", text.casefold()) for text in (original, question))
    shared = LCSseq.similarity(before, after)
    removed, added = len(before) - shared, len(after) - shared
    return removed > max(_WORDS_FREELY_REMOVED, len(before) / 2) or added > _WORDS_FREELY_ADDED


def over_edited(project: Project, answers: set[int]) -> list[Rewrite]:
    """Those of `answers` whose question is over-edited."""
    rewrites = project.rows("""
        SELECT answer, name, original_question, answers.question
        FROM answers JOIN tasks USING (task) JOIN turns USING (turn) JOIN people USING (person)
        WHERE answers.question IS NOT NULL AND answers.question != original_question
    """)
    return [Rewrite(*cells) for answer, *cells in rewrites if answer in answers and is_over_edited(*cells[1:])]
