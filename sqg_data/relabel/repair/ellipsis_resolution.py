"""Completing a fragment such as "Why not?" with the words of the deleted question before it.

Each rule knows one shape of fragment and one of deleted question, and gives None for any other.
"""

import re
from collections.abc import Sequence

from sqg_data.english.person_nouns import are_people
from sqg_data.relabel.repair import after_no, after_yes, noun_phrases
from sqg_data.relabel.repair.fragments import FOR_EXAMPLE, NAME_SOME, Rule, trimmed
from sqg_data.relabel.repair.turns import Question, Removed

_ASKS_FOR_MORE = re.compile(
    r"(?:\w+ there |did |does )?(?:(?:any|some)(?:one|body|thing|where) else|any others|any other (?P<noun>\w+))"
)


def complete(question: Question, run: Sequence[Removed], passage: str) -> str | None:
    """`question` with what it leaves out, if a rule can supply that safely from the deleted turns in `run`."""
    removed = _source(run)
    rules: tuple[Rule, ...] = ()
    if removed.is_simple_yes_no and removed.affirmed:
        rules = (*after_yes.RULES, _who_else)
    elif removed.is_simple_yes_no and removed.denied:
        rules = after_no.RULES
    elif removed.is_plain:
        rules = (_counted, _who_else) if removed.affirmed else (_counted,)
    fragment = trimmed(question, removed)
    return next(filter(None, (rule(fragment, removed.question, passage) for rule in rules)), None)


def _source(run: Sequence[Removed]) -> Removed:
    """The turn with the missing words. In "Has she goats? How many? What kind?", both fragments lean on the first."""
    passes_on = len(run) > 1 and run[-2].affirmed and run[-1].question.plain in ("how many", "how much")
    return run[-2] if passes_on else run[-1]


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
