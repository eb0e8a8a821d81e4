"""Ellipsis detection: whether a question omits words that only the deleted turn before it had."""

import re
from collections.abc import Sequence

from sqg_data.english.lexicon import AUXILIARIES, BE, DEMONSTRATIVES, PREPOSITIONS, SOMEONE, SOMETHING, STOP_WORDS
from sqg_data.relabel.repair.fragments import is_fragment, is_verb
from sqg_data.relabel.repair.turns import DeletedTurn, KeptTurn, Question

_AUXILIARY = rf"(?:{'|'.join(sorted(AUXILIARIES))})(?:n't)?"
# These are matched at the question's start, which is far quicker than a search.
_ELLIPTICAL_OPENING = re.compile(
    rf"""
    # No noun: "How many were left?", "Name two."
      (?:\w+\ )?(?:how\ many|which|which\ ones?|(?:what|which)\ (?:kind|type|sort)s?)\ {_AUXILIARY}\b
    | (?:name|list|give)\ (?:me\ )?(?:one|two|three|\d|another|some|them)$ | which\ (?:ones?|\w+ed)\b
    # No verb: "Who did?", "Why don't they?"
    | \w+\ {_AUXILIARY}$ | (?:why|when|how|where)\ (?:do|does|did)(?:n't)?\ \w+(?:\ not)?$ | (?:what|how)\ about\b
    # Nothing but a pronoun: "What was it?"
    | (?:\w+\ )?(?:what|who|which)(?:'?s|\ (?:is|was|are|were))\ (?:it|they|that|those|one|1|some|another)$
    # About the event just asked of: "Why is that?", "How do you know?"
    | (?:why|when|how)\ (?:is|was)\ (?:that|this)$ | how\ (?:do|did|can)\ \w+\ (?:know|tell)$ | what\ happened$
    """,
    re.VERBOSE,
)
_ELLIPTICAL_PHRASE = re.compile(
    rf"""\b(?:
    # No noun: "Where are two of them?"
      of\ (?:them|those|these)\b | the\ (?:rest|others?(?:\ (?:ones?|two|three|four|\d))?)$
    # A noun without its "of" or "between": "What is an example?"
    | (?:an|one|another|some|the)\ (?:example|difference|reason|result|outcome|cause|exception|alternative)s?$
    # No verb: "Which of the boys didn't?"
    | \ {_AUXILIARY}(?:(?<=n't)|\ not)$
    # About the event just asked of: "When did that happen?"
    | (?:did|does|was|is|will)\ (?:that|this)\ (?:happen|occur|start|begin|end|take\ place)\b
    | (?:do|did|say)\ (?:that|this|so)$ | instead$
    )""",
    re.VERBOSE,
)
_INDEFINITES = SOMEONE | SOMETHING | {"any", "other", "others", "another", "else"}


def is_elliptical(question: Question, deleted: DeletedTurn, kept: Sequence[KeptTurn]) -> bool:
    before = deleted.question
    if not is_fragment(question):
        # "Was it a book? No. What was it?": the pronoun means what it meant before the deleted turn.
        asks_again = deleted.denied and question.keys[:1] == ["what"] and question.keys[1:] == before.keys[:2]
        if asks_again:
            return False
        omits_words = _ELLIPTICAL_OPENING.match(question.plain) or _ELLIPTICAL_PHRASE.search(question.plain)
        return bool(omits_words) or _has_anaphoric_demonstrative(question, before, kept)
    # "On foot? No. How?": both fragments depend on an earlier turn, which is kept.
    follows_fragment = is_fragment(before) or not PREPOSITIONS.isdisjoint(before.keys[:1])
    return not (follows_fragment and deleted.denied and _INDEFINITES.isdisjoint(before.keys))


def _has_anaphoric_demonstrative(question: Question, before: Question, kept: Sequence[KeptTurn]) -> bool:
    """Whether a "this" or "that" stands for the deleted question, or goes with a noun that only it had."""
    positions = question.positions(DEMONSTRATIVES)
    in_context = Question.read(" ".join(kept[-1])).keys if kept and positions else []
    for position in positions:
        following = question.keys[position + 1 : position + 2]
        follows_be = not BE.isdisjoint(question.keys[position - 1 : position])
        if not following:
            return not follows_be  # "What town is this?" is about the passage
        [noun] = following
        if follows_be and noun not in AUXILIARIES and is_verb(noun):
            return True
        if noun in before.keys and noun not in in_context and noun not in STOP_WORDS and not is_verb(noun):
            return True
    return False
