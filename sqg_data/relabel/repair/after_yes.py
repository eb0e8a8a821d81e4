"""Completing a fragment with a deleted question whose answer was yes."""

import re

from sqg_data.english.lexicon import (
    ARTICLES,
    AUXILIARIES,
    BE,
    DO,
    POSSESSIVES,
    PREPOSITIONS,
    SOMEONE,
    SOMETHING,
    SOMEWHERE,
    SUBJECT_PRONOUNS,
    are_people,
    is_person,
    word_set,
)
from sqg_data.english.verbs import BASE_FORMS, COMMON_VERBS
from sqg_data.relabel.repair import clauses, noun_phrases
from sqg_data.relabel.repair.fragments import FOR_EXAMPLE, NAME_SOME, WHAT_KIND, WHY, Rule
from sqg_data.relabel.repair.turns import Question

_ADJUNCT = re.compile(
    r"""(?P<asked>
        when | where | how | (?:for\ )?how\ long | how\ (?:often|many\ times|soon|fast|far|well|long\ ago|\w+ly)
      | (?:since|until)\ when | from\ where
      | (?:what|which)\ (?:year|month|day|date|time|age)s?
      | (?P<preposition>in|on|at|by|for|during|from)\ (?:what|which|whose|how\ many)\ \w+
    )(?:\ so | \ did\ (?:that|this)\ (?:happen|occur|take\ place) | \ was\ (?:that|this))?""",
    re.VERBOSE,
)
_WHO_OR_WHAT = re.compile(r"(who|whom|what)(?: else)?")
_WITH_WHOM = re.compile(r"(to|with|by|for|from|about|at|against|in|on|of|during|over|after) (?:who|whom|what)")
_WHAT_ABOUT = re.compile(r"(?:what|who) (?:about|for|with|by|to|of|from)")
_WHICH = re.compile(r"(?:what|which)(?: ones?)?")
_WHAT_NOUN = re.compile(r"(?:(?:what|which)(?: (?:kind|type|sort)s? of)?|how (?:many|much)) (\w+)")
_ONE_OF_THEM = re.compile(r"\w+ (?:either|one|any) of (?:them|those|these) ")
_TRANSITIVE = word_set("eat drink cook read write sing play study teach draw paint smoke win say answer reply")
_STATES_AN_ADJUNCT = word_set("long while once often close near nearby far fast quickly")
_NOT_OBJECTS = word_set("way place reason else language team school grade subject part kind type sort one ones")
_OBJECT_PRONOUNS = word_set("him her them it")
_VAGUE_AND_EXACT = (
    ("(?:for )?(?:long|a long time|a while)", "(?:for )?how long"),
    ("often|more than once", "how (?:often|many times)"),
    ("far(?: away)?", "how far|where"),
    ("close(?: by)?|nearby", "how close|where"),
    ("fast|quickly", "how (?:fast|quickly)"),
)
_VACUOUS_ADJECTIVES = word_set("special new unusual interesting specific")
_HOW_BIG = re.compile(r"how (?:old|young|big|large|small|tall|high|deep|wide|heavy|bad|hot|cold|expensive)")


def _why(question: Question, before: Question, passage: str) -> str | None:
    """Did he stay? Why? → Why did he stay?"""
    if not WHY.fullmatch(question.plain) or not clauses.takes_why(before) or clauses.is_open_ended(before):
        return None
    return question.opening_with("why", clauses.clause(before))


def _adjunct(question: Question, before: Question, passage: str) -> str | None:
    """Did they marry? When? → When did they marry?"""
    asked = _ADJUNCT.fullmatch(question.plain)
    if question.plain == "how well" and "well" in before.keys:
        return None
    if not asked or asked["preposition"] in before.keys or not clauses.is_one_clause(before):
        return None
    if question.plain == "where" and (places := before.positions(SOMEWHERE)):
        return _asking_for(question, before, places[0])
    is_state = before.keys[1] == "there" or ("have" in before.keys[1:] and before.keys[0] != "did")
    if is_state or clauses.is_open_ended(before) or not _STATES_AN_ADJUNCT.isdisjoint(before.keys):
        return None
    if before.keys[0] in BE and not any(map(_is_eventive, before.keys)):
        return None  # "Was he a teacher? Where did that happen?" describes no event
    return question.keeping(len(asked["asked"].split()), clauses.clause(before))


def _more_exactly(question: Question, before: Question, passage: str) -> str | None:
    """Did he stay long? How long? → How long did he stay?"""
    for vague, exact in _VAGUE_AND_EXACT:
        ending = re.search(rf" (?:very |really )?(?:{vague})$", before.plain)
        if ending and re.fullmatch(exact, question.plain) and clauses.is_one_clause(before):
            start = len(before.keys) - len(ending[0].split())
            return question.keeping(len(question.keys), clauses.clause(before, without=range(start, len(before.keys))))
    return None


def _who_or_what(question: Question, before: Question, passage: str) -> str | None:
    """Did anyone help? Who? → Who helped?   Did he see anything? What? → What did he see?"""
    asked = _WHO_OR_WHAT.fullmatch(question.plain)
    positions = before.positions(SOMETHING if asked[1] == "what" else SOMEONE) if asked else []
    if not asked or len(positions) != 1:
        return None
    is_existential = before.keys[1] == "there"
    if positions[0] > (2 if is_existential else 1):
        return None if is_existential else _asking_for(question, before, positions[0])
    also = ["else"] if "else" in before.keys else []
    end = positions[0] + 1 + len(also)
    rest = before.keys[end:]
    if is_existential and rest[:1] in (["who"], ["that"]):  # Was there anyone who saw it?
        opens_with_verb = len(rest) > 1 and (_is_inflected(rest[1]) or rest[1].removesuffix("n't") in AUXILIARIES)
        predicate = before.words[end + 1 :] if opens_with_verb else None
    elif before.keys[0] in BE and len(rest) > (0 if is_existential else 1) and not _may_follow_be(rest[0]):
        predicate = None  # Was someone famous born there?
    else:
        predicate = clauses.predicate(before, end, passage)
    return question.opening_with(asked[1].removesuffix("m"), also + predicate) if predicate else None


def _with_whom(question: Question, before: Question, passage: str) -> str | None:
    """Was she married? To whom? → To whom was she married?"""
    asked = _WITH_WHOM.fullmatch(question.plain)
    if not asked or not clauses.is_one_clause(before) or before.keys[1] == "there":
        return None
    for position in before.positions(SOMEONE | SOMETHING):
        if before.keys[position - 1] == asked[1] and (
            rest := clauses.around(before, range(position - 1, position + 1))
        ):
            return question.keeping(2, rest)
    is_cleft = before.keys[1] == "it" and before.keys[0] in BE and not _is_eventive(before.keys[2])
    if asked[1] in before.keys or is_cleft or clauses.is_open_ended(before):
        return None
    # After a noun, most prepositions belong to the noun: "Did he take pictures? Of what?"
    ends_in_verb = before.keys[-1] in COMMON_VERBS or before.keys[-1].endswith("ed")
    ends_in_no_noun = before.keys[-1] in _OBJECT_PRONOUNS or (
        ends_in_verb and before.keys[-2] not in ARTICLES | POSSESSIVES
    )
    if ends_in_no_noun or asked[1] in ("with", "to", "for", "during"):
        return question.keeping(2, clauses.clause(before))
    return None


def _what_about(question: Question, before: Question, passage: str) -> str | None:
    """Did they argue? What about? → What did they argue about?"""
    if not _WHAT_ABOUT.fullmatch(question.plain) or question.keys[1] in before.keys:
        return None
    subject = noun_phrases.subject(before, passage)
    is_bare_verb = subject and subject.stop == len(before.keys) - 1 - (before.keys[-1] in _OBJECT_PRONOUNS)
    return question.keeping(1, [*clauses.clause(before), question.words[1]]) if is_bare_verb else None


def _noun(question: Question, before: Question, passage: str) -> str | None:
    """Was he taking any pills? What kind? → What kind of pills?   How many? → How many pills was he taking?"""
    phrase = noun_phrases.indefinite_phrase(before)
    if not phrase:
        return None
    nouns = noun_phrases.without_article(before, phrase)
    is_plural = noun_phrases.is_plural(before.keys[phrase[-1]])
    is_mass = not is_plural and before.keys[phrase.start] in ("any", "some")
    if WHAT_KIND.fullmatch(question.plain):
        return question.keeping(2, ["of", *nouns])
    completed = nouns + _after_fronting(before, phrase, passage)
    if (question.plain == "how many" and is_plural) or (question.plain == "how much" and is_mass):
        return question.keeping(2, completed)
    if _WHICH.fullmatch(question.plain) and (is_plural or question.keys[-1] != "ones"):
        return question.keeping(1, completed)
    if question.plain == "who" and phrase.start == 1:
        return question.opening_with("which", completed)
    if FOR_EXAMPLE.fullmatch(question.plain) and (is_plural or is_mass):
        return question.opening_with("what", completed)
    if NAME_SOME.fullmatch(question.plain) and is_plural:
        return question.keeping(2, ["of", "the", *nouns])
    return None


def _description(question: Question, before: Question, passage: str) -> str | None:
    """Was there a witness? Who? → Who was the witness?   Has he a van? What color? → What color is the van?"""
    phrase = noun_phrases.indefinite_phrase(before)
    if not phrase:
        return None
    head = before.keys[phrase[-1]]
    asks_for_a_name = question.plain == "who" and (are_people(head) or is_person(head))
    if not asks_for_a_name and question.plain not in ("what color", "what colour", "what size"):
        return None
    singular, plural = ("was", "were") if before.keys[0] in ("did", "was", "were", "had") else ("is", "are")
    verb = plural if noun_phrases.is_plural(head) else singular
    return question.keeping(len(question.keys), [verb, "the", *noun_phrases.without_article(before, phrase)])


def _kind_of_mass_noun(question: Question, before: Question, passage: str) -> str | None:
    """Do they sell cheese? What kind? → What kind of cheese?"""
    if not WHAT_KIND.fullmatch(question.plain) or before.keys[0] in BE or before.keys[1] not in SUBJECT_PRONOUNS:
        return None
    nouns = noun_phrases.nouns_from(before, 3)
    return question.keeping(2, ["of", *before.words[nouns.start : nouns.stop]]) if nouns else None


def _same_noun(question: Question, before: Question, passage: str) -> str | None:
    """Did they buy food? What food? → What food did they buy?"""
    asked = _WHAT_NOUN.fullmatch(question.plain)
    if not asked or asked[1] not in before.keys[3:]:
        return None
    position = before.keys.index(asked[1], 3)
    start = position - (before.keys[position - 1] in ("a", "an", "any", "some"))
    follows_verb = start < position or (position == 3 and before.keys[1] in SUBJECT_PRONOUNS)
    rest = clauses.around(before, range(start, position + 1)) if follows_verb else None
    return question.keeping(len(question.keys), rest) if rest else None


def _which_of_them(question: Question, before: Question, passage: str) -> str | None:
    """Did either of them win? Which one? → Which one won?"""
    if question.plain not in ("which", "which one") or not _ONE_OF_THEM.match(before.plain):
        return None
    predicate = clauses.predicate(before, 4, passage)
    return question.keeping(len(question.keys), predicate) if predicate else None


def _object(question: Question, before: Question, passage: str) -> str | None:
    """Does he cook? What? → What does he cook?   What kind of food? → What kind of food does he cook?"""
    asked = _WHAT_NOUN.fullmatch(question.plain)
    if (question.plain != "what" and not asked) or before.keys[0] not in DO:
        return None
    subject = noun_phrases.subject(before, passage)
    if not subject or before.keys[subject.stop] not in _TRANSITIVE or (asked and asked[1] in _NOT_OBJECTS):
        return None
    rest = clauses.around(before, range(subject.stop + 1, subject.stop + 1))
    return question.keeping(len(question.keys), rest) if rest else None


def _degree(question: Question, before: Question, passage: str) -> str | None:
    """Was the thief a child? How old? → How old was the thief?"""
    asks_for_degree = _HOW_BIG.fullmatch(question.plain) and before.keys[0] in BE
    subject = noun_phrases.subject(before, passage) if asks_for_degree else None
    # With a verb or a preposition, the measure may be of something else: "Was she holding a baby? How old?"
    if not subject or any(key in PREPOSITIONS or _is_eventive(key) for key in before.keys[subject.stop :]):
        return None
    return question.keeping(2, clauses.clause(before, without=range(subject.stop, len(before.keys))))


def _asking_for(question: Question, before: Question, position: int) -> str | None:
    """`before` with wh-fronting: the question word replaces its "anything" at `position`."""
    also = ["else"] if before.keys[position + 1 : position + 2] == ["else"] else []
    end = position + 1 + len(also)
    if not _VACUOUS_ADJECTIVES.isdisjoint(before.keys[end : end + 1]):  # "anything special"
        end += 1
    rest = clauses.around(before, range(position, end))
    return question.keeping(1, also + rest) if rest else None


def _after_fronting(before: Question, phrase: range, passage: str) -> list[str]:
    """What follows `phrase` once it is fronted, or nothing if the rewrite is unsafe."""
    if phrase.start > 1:
        return clauses.around(before, phrase) or []
    if before.keys[0] == "did":
        return clauses.predicate(before, phrase.stop, passage) or []
    rest = clauses.clause(before, without=range(phrase.stop))
    return [before.keys[0], *rest] if rest and before.keys[0] not in DO else []


def _is_inflected(key: str) -> bool:
    return key.endswith("ed") or key in BASE_FORMS or (key.endswith("s") and key[:-1] in COMMON_VERBS)


def _may_follow_be(key: str) -> bool:
    return key in PREPOSITIONS or key in ARTICLES or key.endswith("ing") or _is_inflected(key) or key in COMMON_VERBS


def _is_eventive(key: str) -> bool:
    return key.endswith(("ed", "ing")) or key in BASE_FORMS or key == "able"


RULES: tuple[Rule, ...] = (
    _why,
    _more_exactly,
    _adjunct,
    _who_or_what,
    _with_whom,
    _what_about,
    _noun,
    _description,
    _same_noun,
    _which_of_them,
    _object,
    _degree,
    _kind_of_mass_noun,
)
