"""Fragments, which are questions without a verb, and the patterns that several rules share."""

import re
from collections.abc import Callable

from sqg_data.english.lexicon import AUXILIARIES, PREPOSITIONS, QUESTION_WORDS
from sqg_data.english.verbs import BASE_FORMS, COMMON_VERBS
from sqg_data.relabel.repair.turns import DeletedTurn, Question

Rule = Callable[[Question, Question, str], str | None]  # the fragment, the deleted question, the passage

WHY = re.compile(r"why(?: (?:is|was) (?:that|this))?|how come")
WHAT_KIND = re.compile(r"(?:what|which) (?:kind|type|sort)s?")
NAME_SOME = re.compile(r"(?:name|list) (?:one|two|three|\d|some)(?: of them)?")
FOR_EXAMPLE = re.compile(r"(?:like|such as)(?: what)?|for (?:example|instance)")
_MAX_FRAGMENT_WORDS = 5  # words
_PADDING = re.compile(r" (?:then|exactly|specifically|in particular|though|instead)$")
_IDENTITY = re.compile(r"(?:what|who) (?:is|was|are|were) (?:it|that|they)|which (?:is|was|are|were)")
_ECHO = re.compile(
    r"(?:why|when|where|how) (?P<auxiliary>do|does|did)(?:n't)? (?P<subject>\w+)(?: do (?:that|this|so))?"
)


def trimmed(question: Question, deleted: DeletedTurn) -> Question:
    """The bare fragment in "Who exactly?", or of a "When did he do that?" which echoes `deleted`."""
    if padding := _PADDING.search(question.plain):
        question = question.shortened(len(question.keys) - len(padding[0].split()))
    if deleted.affirmed and _IDENTITY.fullmatch(question.plain):
        return question.shortened(1)
    echo = _ECHO.fullmatch(question.plain)
    is_echo = echo and [echo["auxiliary"], echo["subject"]] == deleted.question.keys[:2]
    return question.shortened(1) if is_echo else question


def is_fragment(question: Question) -> bool:
    """Whether a question has no verb of its own: "Why not?", "For how long?", "To do what?"."""
    keys = question.keys
    if not 0 < len(keys) <= _MAX_FRAGMENT_WORDS or question.plain.startswith(("what about ", "how about ")):
        return False
    if keys[0] == "to" or question.plain == "how come":
        return not AUXILIARIES.intersection(keys) - {"do", "have"}
    if keys[0] in ("who", "what") and len(keys) > 2 and keys[1] not in ("kind", "type", "sort", "else", "other"):
        return False  # the second word is most likely a verb that we do not know
    if keys[0] == "who" and len(keys) == 2:
        return keys[1] in PREPOSITIONS or keys[1] in ("else", "exactly", "specifically")
    if keys[0] in ("name", "list", "describe") or (len(keys) > 3 and QUESTION_WORDS.isdisjoint(keys)):
        return keys[0] == "the" and not any(map(is_verb, keys))
    return not any(is_verb(key) for key in keys if key not in PREPOSITIONS)


def is_verb(key: str) -> bool:
    return key in AUXILIARIES or key in COMMON_VERBS or key in BASE_FORMS or key.endswith("ed") or "'" in key
