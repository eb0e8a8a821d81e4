"""Noun phrase chunking without a tagger. The passage shows which words are names and compounds."""

from itertools import groupby

from sqg_data.english import lexicon
from sqg_data.english.lexicon import POSSESSIVES, SUBJECT_PRONOUNS, word_set
from sqg_data.english.verbs import BASE_FORMS, COMMON_VERBS
from sqg_data.relabel.repair.turns import Question

_INDEFINITE_ARTICLES = word_set("a an any some another")
_ADVERBS = word_set("""
    there here now then today yesterday again too also ever still yet already often soon later first back away home
    up down out else not well together nearby alone instead present available
""")
_CLOSED_CLASS = (
    (lexicon.ARTICLES | lexicon.PRONOUNS | lexicon.DEMONSTRATIVES | lexicon.AUXILIARIES | lexicon.QUESTION_WORDS)
    | (lexicon.PREPOSITIONS | lexicon.CONJUNCTIONS | lexicon.SOMEONE | lexicon.SOMETHING | lexicon.SOMEWHERE)
    | (_ADVERBS | _INDEFINITE_ARTICLES | {"be", "been", "such"})
)
_LIGHT_NOUNS = word_set("lot few bit little while couple one ones other others more way kind type part long number")
_QUANTITIES = word_set("lot few couple many multiple")
_IRREGULAR_PLURALS = word_set("people children men women police feet teeth mice")
_NOUNS_IN_ING = word_set("building meeting painting wedding morning evening feeling warning ending setting sibling")
_NOUNS_IN_LY = word_set("family assembly ally supply reply rally bully butterfly")
_MAX_PHRASE_WORDS = 3  # words after the determiner


def subject(question: Question, passage: str) -> range | None:
    """The subject of a question that opens with its auxiliary, if its end is clear."""
    keys = question.keys
    if len(keys) < 3:
        return None
    if keys[1] in SUBJECT_PRONOUNS:
        return range(1, 2)
    end = 1
    while end < len(keys) - 1 and is_name(question.words[end], passage):
        end += 1
    is_named = end > 1 and not keys[end - 1].endswith("'s")
    if not is_named:
        is_determined = end > 1 or keys[1] == "the" or keys[1] in POSSESSIVES
        noun_end = _end_of_compound(keys, max(end, 2) if is_determined else 1, passage)
        if not noun_end or not (is_determined or is_plural(keys[noun_end - 1])):
            return None
        end = noun_end
    if keys[end] in ("and", "or", "of"):
        return None
    # After a name, any open-class word is the verb. After a noun, it might be the rest of a compound.
    is_verb_next = keys[end] in COMMON_VERBS | _ADVERBS or (is_named and keys[end] not in _CLOSED_CLASS)
    return range(1, end) if keys[0] not in lexicon.DO or is_verb_next else None


def indefinite_phrase(question: Question) -> range | None:
    """The only indefinite noun phrase, with its article if it has one: "any pets", "have children"."""
    keys = question.keys
    articles = [position for position, key in enumerate(keys) if key in _INDEFINITE_ARTICLES]
    if len(articles) == 1:
        nouns = nouns_from(question, articles[0] + 1)
        # As a subject it would swallow its verb, unless the verb is in the lexicon.
        if nouns and articles == [1] and keys[0] not in lexicon.BE and not _is_verb_at(keys, nouns.stop):
            return None
        return range(articles[0], nouns.stop) if nouns else None
    for position, key in enumerate(keys[1:-1] if not articles else [], 2):
        follows_verb = position == 3 and keys[1] in SUBJECT_PRONOUNS and keys[0] not in lexicon.BE
        nouns = nouns_from(question, position) if follows_verb or key in ("have", "there") else None
        if nouns and is_plural(keys[nouns[-1]]):
            return nouns
    return None


def names(question: Question, passage: str) -> list[range]:
    """Each run of words that the passage writes as a name."""
    runs = groupby(range(len(question.words)), key=lambda position: is_name(question.words[position], passage))
    named = [list(positions) for are_names, positions in runs if are_names]
    return [range(positions[0], positions[-1] + 1) for positions in named]


def without_article(question: Question, phrase: range) -> list[str]:
    """The words of an indefinite phrase as they follow "the" or "what"."""
    words = question.words[phrase.start : phrase.stop]
    first = question.keys[phrase.start]
    return ["other", *words[1:]] if first == "another" else words[1:] if first in _INDEFINITE_ARTICLES else words


def nouns_from(question: Question, start: int) -> range | None:
    """The adjectives and nouns from `start` up to the next word of another kind."""
    keys, end = question.keys, start
    while end < len(keys) and keys[end] not in _CLOSED_CLASS and not _ends_phrase(keys, start, end):
        end += 1
    if keys[end : end + 1] == ["of"] and end > start:
        rest = nouns_from(question, end + 1)
        if rest and keys[end - 1] not in _LIGHT_NOUNS:
            return range(start, rest.stop)
    if not 0 < end - start <= _MAX_PHRASE_WORDS or keys[end - 1] in _LIGHT_NOUNS or keys[end : end + 1] == ["and"]:
        return None
    return None if _is_past_participle(keys[end - 1]) or keys[start] in _QUANTITIES else range(start, end)


def is_plural(key: str) -> bool:
    return key in _IRREGULAR_PLURALS or (key.endswith("s") and not key.endswith(("ss", "us", "is", "'s", "news")))


def is_name(word: str, passage: str) -> bool:
    """Whether the passage writes a word with a capital, and never without."""
    bare = word.removesuffix("'s").removesuffix("’s")
    if bare.lower() in _CLOSED_CLASS or not bare[:1].isalpha():
        return False
    return occurs(bare[0].upper() + bare[1:], passage) and (word.istitle() or not occurs(bare.lower(), passage))


def occurs(words: str, passage: str) -> bool:
    """Whether the passage has `words`, whole and in the same case."""
    start = passage.find(words)
    while start >= 0:
        end = start + len(words)
        if not passage[start - 1 : start].isalnum() and not passage[end : end + 1].isalnum():
            return True
        start = passage.find(words, end)
    return False


def _ends_phrase(keys: list[str], start: int, position: int) -> bool:
    """Whether a word after the first is a verb or an adverb, as in "a judge named" and "any kids come"."""
    key = keys[position]
    if position == start or keys[position - 1] == "other":
        return False
    is_participle = _is_past_participle(key) or (key.endswith("ing") and len(key) > 5 and key not in _NOUNS_IN_ING)
    is_main_verb = start == 2 and keys[0] not in lexicon.BE and key in COMMON_VERBS
    is_adverb = key.endswith("ly") and key not in _NOUNS_IN_LY
    return is_participle or is_main_verb or is_adverb or key in BASE_FORMS or is_plural(keys[position - 1])


def _is_past_participle(key: str) -> bool:
    return key.endswith("ed") and not key.endswith("eed") and len(key) > 4  # not "seed", "shed"


def _is_verb_at(keys: list[str], position: int) -> bool:
    return any(key in COMMON_VERBS or key in ("be", "been", "ever", "also") for key in keys[position : position + 1])


def _end_of_compound(keys: list[str], start: int, passage: str) -> int | None:
    """Where the noun at `start` ends: "tree house" is one only if the passage has it too."""
    if start >= len(keys) - 1 or keys[start] in _CLOSED_CLASS:
        return None
    lowered, end = passage.lower(), start + 1
    while end < len(keys) - 1 and keys[end] not in _CLOSED_CLASS and not _ends_phrase(keys, start, end):
        if keys[0] in lexicon.DO and keys[end] in COMMON_VERBS:
            break
        if not keys[end - 1].endswith("'s") and not occurs(f"{keys[end - 1]} {keys[end]}", lowered):
            return end if keys[0] not in lexicon.DO and keys[end + 1] in _CLOSED_CLASS else None
        end += 1
    return end
