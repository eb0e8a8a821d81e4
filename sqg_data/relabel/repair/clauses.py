"""Turning a deleted yes/no question into the body of a wh-question."""

import re

from sqg_data.english.lexicon import (
    ARTICLES,
    AUXILIARIES,
    BE,
    DO,
    PREPOSITIONS,
    PRONOUNS,
    QUESTION_WORDS,
    SOMETHING,
    word_set,
)
from sqg_data.english.verbs import COMMON_VERBS, conjugate, is_regular
from sqg_data.relabel.repair import noun_phrases
from sqg_data.relabel.repair.turns import Question

_NEGATED = {"can": "can't", "will": "won't"} | {
    auxiliary: f"{auxiliary}n't" for auxiliary in AUXILIARIES - word_set("can will am may might shall must")
}
_SINGULAR = {"am": "is", "are": "is", "were": "was", "have": "has"}
# With these, a fragment may be about a subclause: "Did he say that she left? When?"
_OPENS_SUBCLAUSE = QUESTION_WORDS | word_set("""
    if whether because know think say said believe mention mentioned tell told remember sure true given stated
""")
_BLOCKS_WHY = word_set("why because if whether mention mentioned stated true reason")
_OPENS_AN_OBJECT = ARTICLES | PRONOUNS | word_set("to with for")
_MAY_FOLLOW_A_GAP = (PREPOSITIONS - {"of", "like", "than"}) | word_set("there here then today back last")
_OPEN_ENDED = re.compile(r"\b(?:anywhere|anymore|anytime|else)\b|\bany(?: (?:others?|of|more)\b|$)")
_ADJECTIVES_AFTER_ANY = word_set("good better worse different longer further closer")
_ENDS_IN_PERSON_OBJECT = re.compile(r"\b(?:know|remember|tell) (?:him|her|them|each other|(?:the|his|her|their) \w+)$")
_TIMES = word_set("day night morning evening week month year summer winter time")


def clause(before: Question, without: range = range(0)) -> list[str]:
    """The words of `before`, except those at `without` and polarity items such as "ever"."""
    words = [before.keys[0], *(_asserted(before, position) for position in range(1, len(before.keys)))]
    return [
        word
        for position, word in enumerate(words)
        if position not in without and not _is_polarity_item(before, position)
    ]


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
    if rest[:1] == ["still"]:
        del rest[0]
    if not rest or rest[0].lower() in ("who", "that", "of"):
        return None
    if auxiliary not in DO:
        return [_SINGULAR.get(auxiliary, auxiliary), *rest]
    verb = conjugate(rest[0].lower(), auxiliary)
    is_attested = rest[0].lower() in COMMON_VERBS or noun_phrases.occurs(verb, passage)
    # A word with only an object or nothing after it must be the verb.
    is_evident = (len(rest) == 1 or rest[1].lower() in _OPENS_AN_OBJECT) and is_regular(rest[0].lower())
    return [verb, *rest[1:]] if (is_attested or is_evident) and "and" not in rest else None


def is_one_clause(before: Question) -> bool:
    inner = before.keys[1:]
    if not SOMETHING.isdisjoint(inner):  # "Did he say anything?" has no subclause
        inner = [key for key in inner if key not in ("say", "tell", "know")]
    if _ENDS_IN_PERSON_OBJECT.search(before.plain):
        inner = [key for key in inner if key not in ("know", "remember", "tell")]
    if before.keys[0] in BE and "given" in inner[:-1]:  # "Was he given a medal?", unlike "Is a date given?"
        inner = [key for key in inner if key != "given"]
    return _OPENS_SUBCLAUSE.isdisjoint(inner) and "and" not in inner[2:]


def takes_why(before: Question) -> bool:
    """Whether "Why" can go before a question. Unlike "When", it is taken to ask about the main verb."""
    asks_the_reader = before.keys[1:3] in (["you", "know"], ["you", "tell"])
    return not asks_the_reader and _BLOCKS_WHY.isdisjoint(before.keys) and "and" not in before.keys[3:]


def is_open_ended(before: Question) -> bool:
    """Whether a question has an "anyone else" or an "any other", so that "When" or "Why" cannot simply go before it."""
    return _OPEN_ENDED.search(before.plain) is not None


def _is_polarity_item(before: Question, position: int) -> bool:
    key = before.keys[position]
    if key == "any":
        return not _is_before_singular(before, position)
    return key in ("ever", "also", "yet") or (key == "too" and position == len(before.keys) - 1)


def _asserted(before: Question, position: int) -> str:
    """A word's affirmative form: "anyone" is "someone", and "any reward" is "some reward"."""
    key = before.keys[position]
    return key.replace("any", "some") if key in ("any", "anyone", "anybody", "anything") else before.words[position]


def _is_before_singular(before: Question, position: int) -> bool:
    """Whether "any" precedes a singular noun, which may need a determiner."""
    nouns = noun_phrases.nouns_from(before, position + 1)
    if not nouns:
        return False
    head = before.keys[nouns[-1]]
    return not noun_phrases.is_plural(head) and head not in _ADJECTIVES_AFTER_ANY
