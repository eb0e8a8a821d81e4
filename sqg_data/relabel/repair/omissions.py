"""Telling that a question leaves out words which only the turn before it had."""

import re

from sqg_data.relabel.lexicon import AUXILIARIES, PREPOSITIONS, QUESTION_WORDS, SOMEONE, SOMETHING
from sqg_data.relabel.repair.reading import Question, Removed
from sqg_data.relabel.verbs import BASE_FORMS, COMMON_VERBS

_AUXILIARY = rf"(?:{'|'.join(sorted(AUXILIARIES))})(?:n't)?"
_LONGEST_FRAGMENT = 5  # words
_OMISSION = re.compile(
    rf"""
    # No noun: "How many were left?", "Name two of them."
      ^(?:\w+\ )?(?:how\ many|which|which\ ones?|(?:what|which)\ (?:kind|type|sort)s?)\ {_AUXILIARY}\b
    | ^(?:name|list|give)\ (?:me\ )?(?:one|two|three|\d|another|some|them)$
    | \bof\ (?:them|those|these)\b | \bthe\ others?(?:\ ones?)?$
    # No verb: "Who did?", "Why don't they?"
    | ^\w+\ {_AUXILIARY}$ | ^(?:why|when|how|where)\ (?:do|does|did)(?:n't)?\ \w+(?:\ not)?$
    # Nothing but a pronoun: "What was it?"
    | ^(?:\w+\ )?(?:what|who|which)(?:'s|\ (?:is|was|are|were))\ (?:it|they|that|those|one|some)$
    # About the event just asked of: "When did that happen?", "How do you know?"
    | \b(?:did|does|was|is|will)\ (?:that|this)\ (?:happen|occur|start|begin|end|take\ place)\b
    | ^(?:why|when|how)\ (?:is|was)\ (?:that|this)$ | \b(?:do|did|say)\ (?:that|this|so)$ | \binstead$
    | ^how\ (?:do|did|can)\ \w+\ (?:know|tell)$ | ^what\ happened$
    """,
    re.VERBOSE,
)
_INDEFINITES = SOMEONE | SOMETHING | {"any", "other", "others", "another", "else"}


def leans_on(question: Question, removed: Removed) -> bool:
    before = removed.question
    if not _is_fragment(question):
        # "Was it a book? No. What was it?": the pronoun means what it meant before the deleted turn.
        asks_again = removed.denied and question.keys[:1] == ["what"] and question.keys[1:] == before.keys[:2]
        return not asks_again and _OMISSION.search(question.plain) is not None
    # "On foot? No. How?": both fragments lean on an earlier turn, and that one is still there.
    follows_fragment = _is_fragment(before) or not PREPOSITIONS.isdisjoint(before.keys[:1])
    return not (follows_fragment and removed.denied and _INDEFINITES.isdisjoint(before.keys))


def _is_fragment(question: Question) -> bool:
    """Whether a question has no verb of its own: "Why not?", "For how long?", "To do what?"."""
    keys = question.keys
    if not 0 < len(keys) <= _LONGEST_FRAGMENT or question.plain.startswith(("what about ", "how about ")):
        return False
    if keys[0] == "to" or question.plain == "how come":
        return not AUXILIARIES.intersection(keys) - {"do", "have"}
    if keys[0] in ("who", "what") and len(keys) > 2 and keys[1] not in ("kind", "type", "sort", "else", "other"):
        return False  # the second word is most likely a verb that we do not know
    if keys[0] == "who" and len(keys) == 2:
        return keys[1] in PREPOSITIONS or keys[1] in ("else", "exactly", "specifically")
    if keys[0] in ("name", "list", "describe") or (len(keys) > 3 and QUESTION_WORDS.isdisjoint(keys)):
        return keys[0] == "the" and not any(map(_is_verb, keys))
    return not any(_is_verb(key) for key in keys if key not in PREPOSITIONS)


def _is_verb(key: str) -> bool:
    return key in AUXILIARIES or key in COMMON_VERBS or key in BASE_FORMS or key.endswith("ed") or "'" in key
