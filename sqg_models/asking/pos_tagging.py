"""A rule-based part-of-speech tagger, from word lists, spelling and neighbours. It needs no trained model.

A tag is one letter, so that a sentence's tags are a string in which regular expressions can find phrases.
"""

import re
from collections.abc import Sequence, Set
from enum import StrEnum

from sqg_data.english import lexicon
from sqg_data.english.lexicon import word_set
from sqg_data.english.numbers import in_digits
from sqg_data.english.verbs import BASE_FORMS, COMMON_VERBS, conjugate


class Tag(StrEnum):
    NAME = "N"
    WORD = "w"  # a noun or an adjective
    TIME = "t"  # morning, week
    CALENDAR = "c"  # May, Friday
    YEAR = "y"
    NUMBER = "n"
    CURRENCY = "C"
    ROUGHLY = "R"  # about, more than
    DETERMINER = "d"
    POSSESSIVE = "s"
    PRONOUN = "P"
    VERB = "v"
    ING = "g"
    PARTICLE = "u"  # up, away
    BE = "b"
    AUXILIARY = "x"
    NEGATION = "X"
    TO = "o"
    OF = "f"
    PLACE_PREPOSITION = "l"
    PREPOSITION = "p"
    BECAUSE = "B"
    AND = "A"
    AGO = "G"
    OTHER = "a"  # adverbs and the remaining closed classes
    COMMA = "k"
    MARK = "m"
    TITLE_STOP = "S"  # the full stop in "Mr. Lee" and "J. Lee"


_LISTS = {  # a word in several lists takes the last
    Tag.OTHER: lexicon.CONJUNCTIONS
    | lexicon.QUESTION_WORDS
    | word_set("""
        there here now then again too also ever still yet already often soon well together instead just only even very
        quite rather almost always sometimes perhaps maybe however thus therefore once twice more most less least much
        such both either neither nor all any else enough yes oh ah please no none unless whatever whenever wherever
        meanwhile indeed anyway nevertheless moreover furthermore otherwise hence whereas today yesterday tomorrow
        tonight far according including etc
    """),
    Tag.PREPOSITION: lexicon.PREPOSITIONS | word_set("despite except per via throughout beyond unlike till amid"),
    Tag.PLACE_PREPOSITION: word_set("in at on near under behind inside outside beside into from across along beneath"),
    Tag.PRONOUN: lexicon.PRONOUNS
    | lexicon.DEMONSTRATIVES
    | word_set("""
        myself yourself himself herself itself ourselves themselves mine yours hers ours theirs someone somebody anyone
        anybody everyone everybody nobody something anything everything nothing somewhere anywhere everywhere others
        ones thee thou ye
    """),
    Tag.DETERMINER: lexicon.ARTICLES | lexicon.POSSESSIVES | word_set("some every each another several many"),
    Tag.AUXILIARY: lexicon.AUXILIARIES | word_set("'ll 'd 've ca wo cannot ought"),
    Tag.BE: lexicon.BE | word_set("be been being 'm 're"),
    Tag.NEGATION: word_set("not n't never"),
    Tag.PARTICLE: word_set("up down out off away back"),
    Tag.TIME: word_set("""
        morning afternoon evening night noon midnight dawn dusk spring summer autumn winter weekend day days week weeks
        month months year years hour hours minute minutes seconds decade decades century centuries a.m. p.m. o'clock
    """),
    Tag.AGO: word_set("ago later earlier"),
    Tag.CURRENCY: word_set("$ £ € ¥"),
    Tag.WORD: word_set("""
        % ° family ally supply rally butterfly assembly early lovely friendly ugly silly lonely daily elderly holy jelly
        speed seed breed weed sacred wicked building meeting painting wedding ceiling clothing string pudding sibling
    """),
    Tag.AND: word_set("and or &"),
    Tag.TO: {"to"},
    Tag.OF: {"of"},
    Tag.BECAUSE: {"because"},
    Tag.POSSESSIVE: {"'s"},
    Tag.COMMA: {","},
}
_LISTED = {word: tag for tag, words in _LISTS.items() for word in words}
_CALENDAR = word_set("""
    january february march april may june july august september october november december
    monday tuesday wednesday thursday friday saturday sunday jan feb aug sept oct nov dec
""")
_TITLES = word_set("mr mrs ms dr prof st mt gen col lt sgt capt gov sen rep rev")
_NAME_PARTICLES = word_set("de da di del van von der bin al la le")
_ROUGHLY = word_set("about around nearly almost roughly approximately over")
_BOUNDS = {("more", "than"), ("less", "than"), ("fewer", "than"), ("at", "least"), ("up", "to")}
_VERB_FORMS = COMMON_VERBS | BASE_FORMS.keys() | {conjugate(verb, "does") for verb in COMMON_VERBS}
_YEAR = re.compile(r"(?:1\d|20)\d\ds?")
_PLURAL = re.compile(r"[^siu]s$")
_BEFORE_NOUN = (Tag.DETERMINER, Tag.POSSESSIVE, Tag.NUMBER, Tag.OF, Tag.PLACE_PREPOSITION)
_AFTER_NOUN = (Tag.VERB, Tag.BE, Tag.AUXILIARY, Tag.OF, Tag.AND, Tag.COMMA, Tag.MARK)


def tag(words: Sequence[str], passage_words: Set[str]) -> str:
    """The tags of a sentence's tokens. `passage_words` shows which words are also written without a capital."""
    keys = [word.lower().replace("’", "'") for word in words]
    tags = [_alone(word, key) for word, key in zip(words, keys, strict=True)]
    # The padding stands for both ends of the sentence: index -1 reaches it too.
    keys.append("")
    tags.append(Tag.MARK)
    for index, word in enumerate(words):
        opens = tags[index - 1] == Tag.MARK
        if word[0].isupper() and _is_name(keys[index], tags[index], opens, passage_words):
            tags[index] = Tag.CALENDAR if keys[index] in _CALENDAR else Tag.NAME
        else:
            tags[index] = _in_context(keys, tags, index, words[index + 1 : index + 2])
    return "".join(tags[:-1])


def _alone(word: str, key: str) -> Tag:
    if len(word) > 1 and word.isupper() and key in ("us", "it", "who"):
        return Tag.NAME
    if key in _LISTED:
        return _LISTED[key]
    if not key[0].isalnum():
        return Tag.MARK
    if _YEAR.fullmatch(key):
        return Tag.YEAR
    if (key[0].isdigit() and not re.search("[a-z]", key)) or (in_digits(key) or "").isdigit():
        return Tag.NUMBER
    return _by_ending(key)


def _by_ending(key: str) -> Tag:
    if key in _VERB_FORMS:
        return Tag.VERB
    if "-" in key or len(key) <= 4:  # red, king, fly
        return Tag.VERB if key in ("used", "died", "tied", "aged") else Tag.WORD
    if key.endswith("ed"):
        return Tag.VERB
    if key.endswith("ing") and key != "thing":
        return Tag.ING
    return Tag.OTHER if key.endswith("ly") else Tag.WORD


def _is_name(key: str, alone: Tag, opens: bool, passage_words: Set[str]) -> bool:
    """Whether a capitalised word is a name, rather than capitalised for its position."""
    if opens:
        return alone == Tag.WORD and key not in passage_words
    return key in ("may", "will") or key not in _LISTED or alone in (Tag.WORD, Tag.TIME)


def _in_context(keys: Sequence[str], tags: Sequence[Tag], index: int, next_word: Sequence[str]) -> Tag:
    """The tag at `index`, given the settled one before it and a first guess at the one after."""
    key, before, alone, after = keys[index], tags[index - 1], tags[index], tags[index + 1]
    is_before_capital = any(word[0].isupper() for word in next_word)
    if key == "." and before == Tag.NAME and (is_before_capital or keys[index + 1] in _NAME_PARTICLES):
        return Tag.TITLE_STOP if keys[index - 1] in _TITLES or len(keys[index - 1]) == 1 else alone
    if key in _NAME_PARTICLES and is_before_capital:
        return Tag.NAME
    if _is_roughly(keys, tags, index):
        return Tag.ROUGHLY
    if key == "one" and after not in (Tag.WORD, Tag.NUMBER):
        return Tag.PRONOUN
    if key == "'" and before in (Tag.WORD, Tag.NAME) and keys[index - 1].endswith("s") and after == Tag.WORD:
        return Tag.POSSESSIVE
    if alone == Tag.POSSESSIVE and before not in (Tag.WORD, Tag.NAME, Tag.TIME):
        return Tag.BE
    if alone in (Tag.WORD, Tag.VERB, Tag.ING):
        return _noun_or_verb(keys, tags, index)
    return alone


def _is_roughly(keys: Sequence[str], tags: Sequence[Tag], index: int) -> bool:
    following = index + 2 if (keys[index], keys[index + 1]) in _BOUNDS else index + 1
    qualifies = following > index + 1 or keys[index] in _ROUGHLY or tags[index - 1] == Tag.ROUGHLY
    return qualifies and tags[index] != Tag.NUMBER != tags[index - 1] and tags[following] in (Tag.NUMBER, Tag.CURRENCY)


def _noun_or_verb(keys: Sequence[str], tags: Sequence[Tag], index: int) -> Tag:
    key, before, alone, after = keys[index], tags[index - 1], tags[index], tags[index + 1]
    previous = keys[index - 1]
    if alone == Tag.ING:
        return Tag.WORD if before in (Tag.DETERMINER, Tag.POSSESSIVE) else alone
    if alone == Tag.VERB:
        is_bare = key in COMMON_VERBS and conjugate(key, "did") != key
        ends_compound = is_bare and before == Tag.WORD and not _PLURAL.search(previous) and previous != "people"
        is_modifier = before == Tag.NUMBER and after == Tag.WORD
        is_noun = ends_compound or is_modifier or (before in _BEFORE_NOUN and (before != Tag.NUMBER or is_bare))
        return Tag.WORD if is_noun and not (previous == "her" and is_bare and after != Tag.MARK) else alone
    has_object = after == Tag.DETERMINER or (after == Tag.PRONOUN and keys[index + 1] not in lexicon.SUBJECT_PRONOUNS)
    is_verb = (
        previous in lexicon.SUBJECT_PRONOUNS - {"it", "you"}
        or previous in ("who", "which")
        or (before == Tag.AUXILIARY and previous not in lexicon.HAVE)
        or (before == Tag.NEGATION and tags[index - 2] == Tag.AUXILIARY)
        or (before == Tag.TO and not _PLURAL.search(key) and after not in (Tag.MARK, Tag.COMMA))
        or (before in (Tag.NAME, Tag.PRONOUN) and bool(_PLURAL.search(key)) and after not in _AFTER_NOUN)
        or (has_object and before not in _BEFORE_NOUN and keys[index + 1] != "that")
    )
    return Tag.VERB if is_verb else alone
