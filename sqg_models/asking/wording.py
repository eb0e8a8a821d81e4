"""What a question's words alone show: whether it is well formed, and which pronouns point outside it."""

import re
from itertools import pairwise

from sqg_data.english import lexicon
from sqg_data.english.lexicon import word_set
from sqg_data.english.verbs import BASE_FORMS, COMMON_VERBS, conjugate
from sqg_models.asking.topics import is_balanced, stems_of, topic_of

MOST_WORDS = 25

_LONGEST_ECHO = 3  # words, as in "And then what?"
_QUESTION_WORD, _PREPOSITION = "|".join(lexicon.QUESTION_WORDS), "|".join(lexicon.PREPOSITIONS)
_OPENING_CLAUSE = rf"when (?!(?:{'|'.join(lexicon.AUXILIARIES)})\b)[^,]*,"
_ASKS_FIRST = re.compile(
    rf"(?:^|, )(?:(?:and|but|then|{_PREPOSITION}) )*(?!{_OPENING_CLAUSE})(?:{_QUESTION_WORD})\b(?! to\b)", re.IGNORECASE
)
_DISAGREES = re.compile(
    r"\b(?:does (?:i|you|we|they|many|people)|(?:is|was) the \w+(?:ion|ence|ment)s of|what are an?)\b"
)
_NO_LAST_WORD = lexicon.ARTICLES | lexicon.CONJUNCTIONS | lexicon.POSSESSIVES - {"her"}
_BEFORE_BE = lexicon.AUXILIARIES | word_set("to not n't")
_BEFORE_LAST_PREPOSITION = (
    BASE_FORMS.keys()
    | lexicon.PRONOUNS
    | word_set("known written drawn taken born part up short similar equal equivalent famous good afraid")
)
_OPENS_CLAUSE = word_set("when if that before after because while until once")
# As in "Why is it not possible to load it?", where the first "it" stands for nothing.
_EMPTY_IT = re.compile(
    r"\b(?:(?:is|was) it|it (?:is|was)) (?:not )?(?:(?:im)?possible|necessary|important|useful|good|best|better|easy"
    r"|easier|hard|difficult|common|safe|wise|advisable|recommended|a good idea)(?= (?:to|for|that) \w)"
)


def is_malformed(text: str, words: list[str]) -> bool:
    stems = stems_of(words)
    return (
        not _ASKS_FIRST.search(text)  # "Did she?", "She bought what?", "How to buy it?"
        or words[-1] in _NO_LAST_WORD
        or (words[-1] in lexicon.QUESTION_WORDS and len(words) > _LONGEST_ECHO)
        or len(words) > MOST_WORDS
        or len(set(stems)) < len(stems)  # "How many rescues did Nora rescue?"
        or bool(_DISAGREES.search(text.lower()))
        or _has_wrong_verb(words)
        or _strands_preposition(words)
        or not is_balanced(text)
        or "**" in text  # from the prompt
    )


def _has_wrong_verb(words: list[str]) -> bool:
    """As in "Who create it?", "What does it be made of?" and "What does Git keep in an area called?"."""
    first, second = [*words, ""][:2]
    if first == "who" and second in COMMON_VERBS - lexicon.AUXILIARIES and conjugate(second, "did") != second:
        return True
    if _first_auxiliary(words) not in lexicon.DO:
        return False
    has_bare_be = any(word == "be" and before not in _BEFORE_BE for before, word in pairwise(words))
    return has_bare_be or words[-1] in ("called", "named")


def _strands_preposition(words: list[str]) -> bool:
    """With a noun, as in "What is the command with?". One may end "What is it made of?" or "What is it for?"."""
    if len(words) < 2 or words[-1] not in lexicon.PREPOSITIONS or _first_auxiliary(words) not in lexicon.BE:
        return False
    before = words[-2]
    return not (before.endswith(("ed", "ing", "able", "ible")) or before in _BEFORE_LAST_PREPOSITION)


def _first_auxiliary(words: list[str]) -> str:
    return next((word for word in words if word in lexicon.AUXILIARIES), "")


def free_pronouns(words: list[str]) -> frozenset[str]:
    """In "What does Cargo do when it builds its files?", both refer to something in the question, and are not free."""
    words = _EMPTY_IT.sub("is", " ".join(words)).split()
    verb = next((index for index, word in enumerate(words) if word in lexicon.AUXILIARIES), 0)
    has_subject = words[:1] == ["who"] and verb != 1

    def is_bound(index: int, before: str, word: str) -> bool:
        # Any noun can be an "it" or a "they", as in "What happens to modules after they load?".
        start = 0 if verb > index and word in ("it", "they") else verb
        can_be = before in _OPENS_CLAUSE or word in lexicon.POSSESSIVES
        return can_be and bool(has_subject or topic_of(words[start:index]))

    return frozenset(
        lexicon.PRONOUN_OF[word]
        for index, (before, word) in enumerate(pairwise(["", *words]))
        if word in lexicon.PRONOUN_OF and not is_bound(index, before, word)
    )
