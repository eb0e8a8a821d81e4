"""Ellipsis resolution: completing a fragment such as "Why not?" (a sluice) from the deleted question before it.

Each rule matches one pattern of fragment and of deleted question, and returns None for any other.
"""

import re
from collections.abc import Sequence

from sqg_data.english.lexicon import are_people
from sqg_data.relabel.repair import after_no, after_yes, noun_phrases
from sqg_data.relabel.repair.fragments import FOR_EXAMPLE, NAME_SOME, Rule, trimmed
from sqg_data.relabel.repair.turns import DeletedTurn, Question

_ASKS_FOR_MORE = re.compile(
    r"(?:\w+ there |did |does )?(?:(?:any|some)(?:one|body|thing|where) else|any others|any other (?P<noun>\w+))"
)


def complete(question: Question, deleted: Sequence[DeletedTurn], passage: str) -> str | None:
    """`question` with what it leaves out, if a rule can supply that safely from the `deleted` turns."""
    turn = _antecedent_turn(deleted)
    rules: tuple[Rule, ...] = ()
    if turn.affirmed and turn.is_simple_yes_no:
        rules = (*after_yes.RULES, _who_else)
    elif turn.denied and turn.is_simple_yes_no:
        rules = after_no.RULES
    elif turn.is_plain:
        rules = (_counted, _who_else) if turn.affirmed else (_counted,)
    fragment = trimmed(question, turn)
    return next(filter(None, (rule(fragment, turn.question, passage) for rule in rules)), None)


def _antecedent_turn(deleted: Sequence[DeletedTurn]) -> DeletedTurn:
    """The turn with the missing words. In "Has she goats? How many? What kind?", both fragments depend on the first."""
    skips_a_count = len(deleted) > 1 and deleted[-2].affirmed and deleted[-1].question.plain in ("how many", "how much")
    return deleted[-2] if skips_a_count else deleted[-1]


def _counted(question: Question, before: Question, passage: str) -> str | None:
    """How many towns joined? Which ones? → Which towns joined?   Name one. → Name one of the towns."""
    counted = noun_phrases.nouns_from(before, 2) if before.keys[:2] == ["how", "many"] else None
    if not counted or not noun_phrases.is_plural(before.keys[counted[-1]]):
        return None
    if NAME_SOME.fullmatch(question.plain):
        return question.keeping(2, ["of", "the", *before.words[counted.start : counted.stop]])
    if question.plain == "who" and are_people(before.keys[counted[-1]]):
        return question.opening_with("which", before.words[2:])
    is_measure = before.keys[counted[-1]] == "times"
    asks_which = question.plain in ("which", "which ones", "what", "what ones")
    return question.keeping(1, before.words[2:]) if asks_which and not is_measure else None


def _who_else(question: Question, before: Question, passage: str) -> str | None:
    """Anyone else? Who? → Who else?   Any other song? What? → What other song?"""
    more = _ASKS_FOR_MORE.fullmatch(before.plain)
    if not more:
        return None
    if FOR_EXAMPLE.fullmatch(question.plain) or question.plain == "what":
        return question.opening_with("what", ["other", before.words[-1]] if more["noun"] else ["else"])
    return question.keeping(1, ["else"]) if question.plain in ("who", "where") and not more["noun"] else None
