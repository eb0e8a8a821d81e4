"""Turning a deleted yes/no question into the rest of a question that opens with a question word."""

import re

from sqg_data.relabel.lexicon import AUXILIARIES, DO, PREPOSITIONS, QUESTION_WORDS, SOMETHING, word_set
from sqg_data.relabel.repair import phrases
from sqg_data.relabel.repair.reading import Question
from sqg_data.relabel.verbs import COMMON_VERBS, conjugate

_NEGATED = {"can": "can't", "will": "won't"} | {
    auxiliary: f"{auxiliary}n't" for auxiliary in AUXILIARIES - word_set("can will am may might shall must")
}
_SINGULAR = {"am": "is", "are": "is", "were": "was", "have": "has"}
# With these, a fragment may be about an inner clause: "Did he say that she left? When?"
_OPENS_INNER_CLAUSE = QUESTION_WORDS | word_set("""
    if whether because know think say said believe mention mentioned tell told remember sure true given stated
""")
_MAY_FOLLOW_A_GAP = (PREPOSITIONS - {"of", "like", "than"}) | word_set("there here then today back last")
_OPEN_ENDED = re.compile(r"\b(?:any\w+|else)\b|\bany(?: (?:others?|of|more)\b|$)")
_TIMES = word_set("day night morning evening week month year summer winter time")


def clause(before: Question, without: range = range(0)) -> list[str]:
    """The words of `before`, less those at `without` and those that only yes/no questions take, such as "ever"."""
    words = [before.keys[0], *before.words[1:]]
    return [word for position, word in enumerate(words) if position not in without and not _is_aside(before, position)]


def negated(before: Question) -> list[str] | None:
    if before.keys[0] not in _NEGATED:
        return None
    return [_NEGATED[before.keys[0]], *(word for word in before.words[1:] if word.lower() != "also")]


def around(before: Question, gap: range) -> list[str] | None:
    """The clause that is left once the object at `gap` moves to the front, if the object is known to end there."""
    following = before.keys[gap.stop :]
    ends_there = not following or following[0] in _MAY_FOLLOW_A_GAP or (len(following) == 2 and following[1] in _TIMES)
    return clause(before, without=gap) if ends_there and is_one_clause(before) else None


def predicate(before: Question, subject_end: int, passage: str) -> list[str] | None:
    """What follows the subject, as it would follow "who": "Did Ann win it?" gives "won it"."""
    auxiliary, rest = before.keys[0], clause(before, without=range(subject_end))
    if not rest or rest[0].lower() in ("who", "that", "of"):
        return None
    if auxiliary not in DO:
        return [_SINGULAR.get(auxiliary, auxiliary), *rest]
    verb = conjugate(rest[0].lower(), auxiliary)
    is_attested = rest[0].lower() in COMMON_VERBS or phrases.occurs(verb, passage)
    return [verb, *rest[1:]] if is_attested and "and" not in rest else None


def is_one_clause(before: Question) -> bool:
    inner = before.keys[1:]
    if not SOMETHING.isdisjoint(inner):  # "Did he say anything?" has no inner clause
        inner = [key for key in inner if key not in ("say", "tell", "know")]
    return _OPENS_INNER_CLAUSE.isdisjoint(inner) and "and" not in inner[2:]


def is_open_ended(before: Question) -> bool:
    """Whether a question has an "anyone" or an "any other", so that "When" or "Why" cannot simply go before it."""
    return _OPEN_ENDED.search(before.plain) is not None


def _is_aside(before: Question, position: int) -> bool:
    key = before.keys[position]
    return key in ("ever", "also", "yet", "any") or (key == "too" and position == len(before.keys) - 1)
