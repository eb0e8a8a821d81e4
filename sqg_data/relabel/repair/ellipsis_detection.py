"""Telling that a question leaves out words which only the turn before it had."""

import re
from collections.abc import Sequence

from sqg_data.english.lexicon import AUXILIARIES, BE, DEMONSTRATIVES, LIGHT_WORDS, PREPOSITIONS, SOMEONE, SOMETHING
from sqg_data.relabel.repair.fragments import is_fragment, is_verb
from sqg_data.relabel.repair.turns import Kept, Question, Removed

_AUXILIARY = rf"(?:{'|'.join(sorted(AUXILIARIES))})(?:n't)?"
_OMISSION = re.compile(
    rf"""
    # No noun: "How many were left?", "Name two of them."
      ^(?:\w+\ )?(?:how\ many|which|which\ ones?|(?:what|which)\ (?:kind|type|sort)s?)\ {_AUXILIARY}\b
    | ^(?:name|list|give)\ (?:me\ )?(?:one|two|three|\d|another|some|them)$
    | \bof\ (?:them|those|these)\b | \bthe\ (?:rest|others?(?:\ (?:ones?|two|three|four|\d))?)$
    | ^which\ (?:ones?|\w+ed)\b
    # A noun without its "of" or "between": "What is an example?"
    | \b(?:an|one|another|some|the)\ (?:example|difference|reason|result|outcome|cause|exception|alternative)s?$
    # No verb: "Who did?", "Why don't they?"
    | ^\w+\ {_AUXILIARY}$ | ^(?:why|when|how|where)\ (?:do|does|did)(?:n't)?\ \w+(?:\ not)?$
    | \w\ {_AUXILIARY}(?:(?<=n't)|\ not)$ | ^(?:what|how)\ about\b
    # Nothing but a pronoun: "What was it?"
    | ^(?:\w+\ )?(?:what|who|which)(?:'?s|\ (?:is|was|are|were))\ (?:it|they|that|those|one|1|some|another)$
    # About the event just asked of: "When did that happen?", "How do you know?"
    | \b(?:did|does|was|is|will)\ (?:that|this)\ (?:happen|occur|start|begin|end|take\ place)\b
    | ^(?:why|when|how)\ (?:is|was)\ (?:that|this)$ | \b(?:do|did|say)\ (?:that|this|so)$ | \binstead$
    | ^how\ (?:do|did|can)\ \w+\ (?:know|tell)$ | ^what\ happened$
    """,
    re.VERBOSE,
)
_INDEFINITES = SOMEONE | SOMETHING | {"any", "other", "others", "another", "else"}


def leans_on(question: Question, removed: Removed, kept: Sequence[Kept]) -> bool:
    before = removed.question
    if not is_fragment(question):
        # "Was it a book? No. What was it?": the pronoun means what it meant before the deleted turn.
        asks_again = removed.denied and question.keys[:1] == ["what"] and question.keys[1:] == before.keys[:2]
        if asks_again:
            return False
        return bool(_OMISSION.search(question.plain)) or _points_back(question, before, kept)
    # "On foot? No. How?": both fragments lean on an earlier turn, and that one is still there.
    follows_fragment = is_fragment(before) or not PREPOSITIONS.isdisjoint(before.keys[:1])
    return not (follows_fragment and removed.denied and _INDEFINITES.isdisjoint(before.keys))


def _points_back(question: Question, before: Question, kept: Sequence[Kept]) -> bool:
    """Whether a "this" or "that" stands for the deleted question, or goes with a noun that only it had."""
    positions = question.positions(DEMONSTRATIVES)
    at_hand = Question.read(" ".join(kept[-1])).keys if kept and positions else []
    for position in positions:
        following = question.keys[position + 1 : position + 2]
        follows_be = not BE.isdisjoint(question.keys[position - 1 : position])
        if not following:
            return not follows_be  # "What town is this?" is about the passage
        [noun] = following
        if follows_be and noun not in AUXILIARIES and is_verb(noun):
            return True
        if noun in before.keys and noun not in at_hand and noun not in LIGHT_WORDS and not is_verb(noun):
            return True
    return False
