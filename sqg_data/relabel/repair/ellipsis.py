"""Completing a fragment such as "Why not?" with the words of the deleted question before it.

Each rule knows one shape of fragment and one of deleted question, and gives None for any other.
"""

import re
from collections.abc import Callable

from sqg_data.relabel.lexicon import (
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
    word_set,
)
from sqg_data.relabel.repair import clauses, phrases
from sqg_data.relabel.repair.reading import Question, Removed
from sqg_data.relabel.verbs import BASE_FORMS, COMMON_VERBS

_Rule = Callable[[Question, Question, str], str | None]  # the fragment, the deleted question, the passage

_WHY = re.compile(r"why(?: (?:is|was) (?:that|this))?|how come")
_CIRCUMSTANCE = re.compile(
    r"""(?P<asked>
        when | where | how | (?:for\ )?how\ long | how\ (?:often|many\ times|soon|fast|quickly|far) | since\ when
      | (?:what|which)\ (?:year|month|day|date|time|age)s?
      | (?P<preposition>in|on|at|by|for)\ (?:what|which|whose|how\ many)\ \w+
    )(?:\ so | \ did\ (?:that|this)\ (?:happen|occur|take\ place) | \ was\ (?:that|this))?""",
    re.VERBOSE,
)
_WHO_OR_WHAT = re.compile(r"(who|whom|what)(?: else| (?:is|was) (?:it|that))?")
_WITH_WHOM = re.compile(r"(to|with|by|for|from|about|at|against|in|on|of) (?:who|whom|what)")
_WHAT_ABOUT = re.compile(r"(?:what|who) (?:about|for|with|by|to|of|from)")
_WHICH = re.compile(r"(?:what|which)(?: ones?)?")
_WHAT_KIND = re.compile(r"(?:what|which) (?:kind|type|sort)s?")
_WHAT_NOUN = re.compile(r"(?:(?:what|which)(?: (?:kind|type|sort)s? of)?|how (?:many|much)) (\w+)")
_NAME_SOME = re.compile(r"(?:name|list) (?:one|two|three|\d|some)(?: of them)?")
_ONE_OF_THEM = re.compile(r"\w+ (?:either|one|any) of (?:them|those|these) ")
_TAKES_AN_OBJECT = word_set("eat drink cook read write sing play study teach draw paint smoke win say answer reply")
_STATES_A_CIRCUMSTANCE = word_set("long while once often close near nearby far fast quickly")


def complete(question: Question, removed: Removed, passage: str) -> str | None:
    """`question` with what it leaves out, if a rule can supply that safely."""
    rules: tuple[_Rule, ...] = ()
    if removed.is_simple_yes_no and removed.affirmed:
        rules = (_why, _circumstance, _who_or_what, _with_whom, _what_about, _noun, _same_noun, _which_of_them, _object)
    elif removed.is_simple_yes_no and removed.denied:
        rules = (_why_not, _who_did, _where_instead, _kind_instead)
    elif removed.is_plain:
        rules = (_counted, _who_else) if removed.affirmed else (_counted,)
    return next(filter(None, (rule(question, removed.question, passage) for rule in rules)), None)


# After a yes


def _why(question: Question, before: Question, passage: str) -> str | None:
    """Did he stay? Why? → Why did he stay?"""
    if not _WHY.fullmatch(question.plain) or not clauses.is_one_clause(before) or clauses.is_open_ended(before):
        return None
    return question.opening_with("why", clauses.clause(before))


def _circumstance(question: Question, before: Question, passage: str) -> str | None:
    """Did they marry? When? → When did they marry?"""
    asked = _CIRCUMSTANCE.fullmatch(question.plain)
    if not asked or asked["preposition"] in before.keys or not clauses.is_one_clause(before):
        return None
    if question.plain == "where" and (places := _positions(before, SOMEWHERE)):
        return _asking_for(question, before, places[0])
    is_state = before.keys[1] == "there" or "have" in before.keys[1:]
    if is_state or clauses.is_open_ended(before) or not _STATES_A_CIRCUMSTANCE.isdisjoint(before.keys):
        return None
    if before.keys[0] in BE and not any(key.endswith(("ed", "ing")) or key in BASE_FORMS for key in before.keys):
        return None  # "Was he a teacher? Where did that happen?" tells of no event
    return question.keeping(len(asked["asked"].split()), clauses.clause(before))


def _who_or_what(question: Question, before: Question, passage: str) -> str | None:
    """Did anyone help? Who? → Who helped?   Did he see anything? What? → What did he see?"""
    asked = _WHO_OR_WHAT.fullmatch(question.plain)
    positions = _positions(before, SOMETHING if asked[1] == "what" else SOMEONE) if asked else []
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
    if not asked or not clauses.is_one_clause(before) or before.keys[1] in ("there", "it"):
        return None
    for position in _positions(before, SOMEONE | SOMETHING):
        if before.keys[position - 1] == asked[1] and (
            rest := clauses.around(before, range(position - 1, position + 1))
        ):
            return question.keeping(2, rest)
    if asked[1] in before.keys or clauses.is_open_ended(before):
        return None
    # After a noun, most prepositions belong to the noun: "Did he take pictures? Of what?"
    ends_in_verb = before.keys[-1] in COMMON_VERBS or before.keys[-1].endswith("ed")
    if (ends_in_verb and before.keys[-2] not in ARTICLES | POSSESSIVES) or asked[1] in ("with", "to", "for"):
        return question.keeping(2, clauses.clause(before))
    return None


def _what_about(question: Question, before: Question, passage: str) -> str | None:
    """Did they argue? What about? → What did they argue about?"""
    if not _WHAT_ABOUT.fullmatch(question.plain) or question.keys[1] in before.keys:
        return None
    subject = phrases.subject(before, passage)
    is_bare_verb = subject and subject.stop == len(before.keys) - 1
    return question.keeping(1, [*clauses.clause(before), question.words[1]]) if is_bare_verb else None


def _noun(question: Question, before: Question, passage: str) -> str | None:
    """Was he taking any pills? What kind? → What kind of pills?   How many? → How many pills was he taking?"""
    phrase = phrases.indefinite_phrase(before)
    if not phrase:
        return None
    nouns = phrases.without_article(before, phrase)
    is_plural = phrases.is_plural(before.keys[phrase[-1]])
    is_mass = not is_plural and before.keys[phrase.start] in ("any", "some")
    if _WHAT_KIND.fullmatch(question.plain):
        return question.keeping(2, ["of", *nouns])
    completed = nouns + _after_moving(before, phrase, passage)
    if (question.plain == "how many" and is_plural) or (question.plain == "how much" and is_mass):
        return question.keeping(2, completed)
    if _WHICH.fullmatch(question.plain) and (is_plural or question.keys[-1] != "ones"):
        return question.keeping(1, completed)
    if question.plain == "who" and phrase.start == 1:
        return question.opening_with("which", completed)
    return None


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
    """Does he cook? What? → What does he cook?"""
    if question.plain != "what" or before.keys[0] not in DO or before.keys[-1] not in _TAKES_AN_OBJECT:
        return None
    subject = phrases.subject(before, passage)
    return question.keeping(1, clauses.clause(before)) if subject and subject.stop == len(before.keys) - 1 else None


def _who_else(question: Question, before: Question, passage: str) -> str | None:
    """Anyone else? Who? → Who else?"""
    asks_for_more = before.plain in ("anyone else", "anybody else", "anything else", "any others")
    return question.keeping(1, ["else"]) if asks_for_more and question.plain in ("who", "what") else None


# After a no


def _why_not(question: Question, before: Question, passage: str) -> str | None:
    """Did he stay? Why not? → Why didn't he stay?"""
    if question.plain != "why not":
        # After "Did he go for the food? No", a bare "Why?" asks why he went.
        offers_a_reason = not {"for", "to"}.isdisjoint(before.keys)
        if offers_a_reason or not _WHY.fullmatch(question.plain):
            return None
    if not clauses.is_one_clause(before) or before.keys[1] in SOMEONE | {"any", "that", "this"}:
        return None
    negated = clauses.negated(before)
    return question.opening_with("why", negated) if negated else None


def _who_did(question: Question, before: Question, passage: str) -> str | None:
    """Did Ann win? Who did? → Who won?"""
    if question.keys not in (["who", before.keys[0]], ["what", before.keys[0]]) or clauses.is_open_ended(before):
        return None
    subject = phrases.subject(before, passage)
    predicate = clauses.predicate(before, subject.stop, passage) if subject else None
    return question.keeping(1, predicate) if predicate else None


def _where_instead(question: Question, before: Question, passage: str) -> str | None:
    """Did he write it at home? Where? → Where did he write it?"""
    prepositions = _positions(before, PREPOSITIONS)
    if question.plain != "where" or len(prepositions) != 1 or not clauses.is_one_clause(before):
        return None
    [start] = prepositions
    is_place = before.keys[start] in ("at", "in") or before.keys[start - 1 : start + 1] == ["go", "to"]
    if not is_place or start < 2 or clauses.is_open_ended(before):
        return None
    return question.keeping(1, clauses.clause(before, without=range(start, len(before.keys))))


def _kind_instead(question: Question, before: Question, passage: str) -> str | None:
    """Did he buy a red car? What kind? → What kind of car?"""
    phrase = phrases.indefinite_phrase(before) if _WHAT_KIND.fullmatch(question.plain) else None
    is_modified = phrase and len(phrases.without_article(before, phrase)) == 2
    return question.keeping(2, ["of", before.words[phrase[-1]]]) if phrase and is_modified else None


# After a count


def _counted(question: Question, before: Question, passage: str) -> str | None:
    """How many towns joined? Which ones? → Which towns joined?   Name one. → Name one of the towns."""
    counted = phrases.nouns_from(before, 2) if before.keys[:2] == ["how", "many"] else None
    if not counted or not phrases.is_plural(before.keys[counted[-1]]):
        return None
    if _NAME_SOME.fullmatch(question.plain):
        return question.keeping(2, ["of", "the", *before.words[counted.start : counted.stop]])
    return question.keeping(1, before.words[2:]) if question.plain in ("which", "which ones") else None


def _asking_for(question: Question, before: Question, position: int) -> str | None:
    """`before` with the question word in front, in place of its "anything" at `position`."""
    also = ["else"] if before.keys[position + 1 : position + 2] == ["else"] else []
    rest = clauses.around(before, range(position, position + 1 + len(also)))
    return question.keeping(1, also + rest) if rest else None


def _after_moving(before: Question, phrase: range, passage: str) -> list[str]:
    """What follows `phrase` once it opens the question, or nothing if that is not safe to say."""
    if phrase.start > 1:
        return clauses.around(before, phrase) or []
    if before.keys[0] == "did":
        return clauses.predicate(before, phrase.stop, passage) or []
    rest = clauses.clause(before, without=range(phrase.stop))
    return [before.keys[0], *rest] if rest and before.keys[0] not in DO else []


def _positions(question: Question, words: frozenset[str]) -> list[int]:
    return [position for position, key in enumerate(question.keys) if key in words]


def _is_inflected(key: str) -> bool:
    return key.endswith("ed") or key in BASE_FORMS or (key.endswith("s") and key[:-1] in COMMON_VERBS)


def _may_follow_be(key: str) -> bool:
    return key in PREPOSITIONS or key in ARTICLES or key.endswith("ing") or _is_inflected(key) or key in COMMON_VERBS
