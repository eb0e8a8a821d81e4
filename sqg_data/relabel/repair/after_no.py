"""Completing a fragment with a deleted question whose answer was no, without the part that was denied."""

import re

from sqg_data.english.lexicon import BE, PREPOSITIONS, SOMEONE
from sqg_data.relabel.repair import clauses, noun_phrases
from sqg_data.relabel.repair.fragments import WHAT_KIND, WHY, Rule
from sqg_data.relabel.repair.turns import Question

_VERB_WITH_TO = re.compile(r"\b(?:want|able|like|have|going|try|need|get|plan|allowed|agree|willing|listen|talk) to\b")
_CLOSING_TIME = re.compile(
    r"""\b(?:
        right\ away | immediately | today | yesterday | tomorrow | recently
      | (?:(?:in|on|at|during)(?:\ the|\ a)? | every | last | next | that | this)
        \ (?:\w*day | \d{4} | morning | afternoon | evening | night | noon | week(?:end)? | month | year
           | spring | summer | autumn | fall | winter)
    )$""",
    re.VERBOSE,
)
_NUMBER = re.compile(
    r"(?<= )(?:\d[\d,]*|two|three|four|five|six|seven|eight|nine|ten)(?: (?:hundred|thousand|million))?(?= )"
)


def _why_not(question: Question, before: Question, passage: str) -> str | None:
    """Did he stay? Why not? → Why didn't he stay?"""
    if question.plain != "why not":
        # After "Did he go for the food? No", a bare "Why?" asks why he went.
        offers_a_reason = not {"for", "to"}.isdisjoint(_VERB_WITH_TO.sub("", before.plain).split())
        if offers_a_reason or not WHY.fullmatch(question.plain):
            return None
    if not clauses.takes_why(before) or before.keys[1] in SOMEONE | {"any", "that", "this"}:
        return None
    negated = clauses.negated(before)
    return question.opening_with("why", negated) if negated else None


def _who_did(question: Question, before: Question, passage: str) -> str | None:
    """Did Ann win? Who did? → Who won?"""
    if question.keys not in (["who", before.keys[0]], ["what", before.keys[0]]) or clauses.is_open_ended(before):
        return None
    subject = noun_phrases.subject(before, passage)
    predicate = clauses.predicate(before, subject.stop, passage) if subject else None
    return question.keeping(1, predicate) if predicate else None


def _where_instead(question: Question, before: Question, passage: str) -> str | None:
    """Did he write it at home? Where? → Where did he write it?"""
    prepositions = before.positions(PREPOSITIONS)
    if question.plain not in ("where", "where at") or len(prepositions) != 1 or not clauses.is_one_clause(before):
        return None
    [start] = prepositions
    if before.keys[start] == "from" and before.keys[0] in BE and start > 1:
        return question.keeping(1, clauses.clause(before, without=range(start + 1, len(before.keys))))
    is_place = before.keys[start] in ("at", "in") or before.keys[start - 1 : start + 1] == ["go", "to"]
    if not is_place or start < 2 or clauses.is_open_ended(before):
        return None
    return question.keeping(1, clauses.clause(before, without=range(start, len(before.keys))))


def _when_instead(question: Question, before: Question, passage: str) -> str | None:
    """Did he leave on Monday? When? → When did he leave?"""
    time = _CLOSING_TIME.search(before.plain) if question.plain == "when" else None
    if not time or not clauses.is_one_clause(before) or clauses.is_open_ended(before):
        return None
    start = len(before.keys) - len(time[0].split())
    return question.keeping(1, clauses.clause(before, without=range(start, len(before.keys)))) if start > 1 else None


def _about_what_instead(question: Question, before: Question, passage: str) -> str | None:
    """Was it about a war? What about? → What was it about?   Did he go with Ann? With whom? → With whom did he go?"""
    prepositions = before.positions(PREPOSITIONS)
    if len(question.keys) != 2 or len(prepositions) != 1 or not clauses.is_one_clause(before):
        return None
    [start] = prepositions
    others = set(question.keys) - {before.keys[start]}
    if start < 2 or not others < {"who", "whom", "what"} or len(others) != 1 or before.keys[start] == "of":
        return None
    rest = clauses.clause(before, without=range(start, len(before.keys)))
    return question.keeping(1, [*rest, question.words[1]]) if question.keys[0] in others else question.keeping(2, rest)


def _how_many_instead(question: Question, before: Question, passage: str) -> str | None:
    """Does it have ten rooms? How many? → How many rooms does it have?"""
    number = _NUMBER.search(before.plain) if question.plain == "how many" else None
    if not number:
        return None
    start = len(before.plain[: number.start()].split())
    nouns = noun_phrases.nouns_from(before, start + len(number[0].split()))
    is_plural = nouns and noun_phrases.is_plural(before.keys[nouns[-1]])
    if not nouns or not is_plural or start < 2 or before.keys[start - 1] in PREPOSITIONS:
        return None
    rest = clauses.around(before, range(start, nouns.stop))
    return question.keeping(2, [*before.words[nouns.start : nouns.stop], *rest]) if rest else None


def _kind_instead(question: Question, before: Question, passage: str) -> str | None:
    """Did he buy a red car? What kind? → What kind of car?"""
    phrase = noun_phrases.indefinite_phrase(before) if WHAT_KIND.fullmatch(question.plain) else None
    is_modified = phrase and len(noun_phrases.without_article(before, phrase)) == 2
    return question.keeping(2, ["of", before.words[phrase[-1]]]) if phrase and is_modified else None


RULES: tuple[Rule, ...] = (
    _why_not,
    _who_did,
    _where_instead,
    _when_instead,
    _about_what_instead,
    _how_many_instead,
    _kind_instead,
)
