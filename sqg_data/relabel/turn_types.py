"""Kinds of question and of answer that can be told without the passage."""

import re
from enum import Enum, auto

from rapidfuzz.distance import OSA

from sqg_data.english.lexicon import AUXILIARIES, FILLERS, QUESTION_WORDS


def _any_of(words: frozenset[str]) -> str:
    return f"(?:{'|'.join(sorted(words))})"


def _pattern(source: str) -> re.Pattern[str]:
    return re.compile(source, re.IGNORECASE | re.VERBOSE)


_AUXILIARY = rf"(?:{_any_of(AUXILIARIES)}(?:n['’]?t)?|can['’]?t|won['’]?t)"

_UNKNOWN = _pattern(r"""\W*(?:
      unknown | unkown | unanswerable | cannotanswer | (?:i\ )?don['’]?t\ know
    | not\ (?:known|stated|specified|mentioned)
    | (?:(?:it|the\ (?:story|passage|article))\ )?does(?:n['’]?t|\ not)\ say
)\W*$ | \W*$""")
_YES = r"(?:yes|yeah|yep|yup)\b"
_NO = r"(?:nope\b|nah\b|no(?=\W*$|\s*[,.;:!(](?!\s*\d)|\ (?:i|he|she|it|we|they|not|but)\b))"  # not "No one", "No. 5"
_YES_OR_NO = _pattern(rf"\W*(?:{_YES}|{_NO})")
_OTHER_VERDICT = _pattern(rf"""\W*(?:
      true | false | maybe | probably | possibly | apparently | definitely | sure | of\ course | kind\ of | sort\ of
    | not\ (?:really|yet|exactly|always|necessarily|at\ all|quite) | (?:probably|apparently)\ not
    | (?:i|he|she|it|we|they|there)\ {_AUXILIARY}(?:\ not)?
)\W*$""")
_AFFIRMS = _pattern(rf"\W*(?:{_YES}|true\b|(?:he|she|it|they)\ {_any_of(AUXILIARIES)}\W*$)")
_DENIES = _pattern(rf"\W*(?:{_NO}|false\b|not\ (?:really|at\ all)\b|(?:he|she|it|they)\ \w+(?:n['’]t|\ not)\W*$)")
_NEGATIVE = _pattern(r"\W*(?:no|not|never)\b")

_OPENS_WITH_AUXILIARY = _pattern(
    rf"\W*(?:{_any_of(FILLERS)}\W+)*(?:{_AUXILIARY}\s+(?!{_AUXILIARY}\b)\w|true\ or\ false)"
)
_QUESTION_WORD = _pattern(rf"\b{_any_of(QUESTION_WORDS)}\b")
_ALTERNATIVES = _pattern(r"(?<!true)\ or\ (?!not\b|no\b)")
_INVITES_A_THING = _pattern(r"""
      \b(?:any|some)(?:one|body|thing|where)?\b | \b(?:another|other|else)\b
    | \byou\ (?:\w+\ )?(?:name|tell|give|list|know|describe)\b | \b(?:is|are|was|were)\ there\b
    | \b(?:do|does|did)\ .*\bhave\ (?:an?\ )?\w+\W*$
""")
_COUNT = _pattern(r"\bhow\ many\b|\bnumber\ of\b")
_SPEECH = _pattern(r"\b(?:say|said|answer|repl|respon|tell|told|shout|yell|scream|word|vot|writ|wrote)")
_ECHO = _pattern(rf".*\ {_AUXILIARY}(?:\ not)?\W*$")  # "Ann did"
_WHAT_ABOUT = _pattern(r"\b(?:what|how)\ about\b")


class Asks(Enum):
    """What a question asks for."""

    WHETHER = auto()  # Was he late?
    WHETHER_AND_WHAT = auto()  # Did he see anything?
    CHOICE = auto()  # Was he early or late?
    COUNT = auto()  # How many came?
    WHAT = auto()  # any other question with a question word
    UNCLEAR = auto()  # By train?  What about Ann?


def asks(question: str) -> Asks:
    if _COUNT.search(question):
        return Asks.COUNT
    opens_with_auxiliary = _OPENS_WITH_AUXILIARY.match(question)
    has_question_word = _QUESTION_WORD.search(question)
    if (opens_with_auxiliary or not has_question_word) and _ALTERNATIVES.search(question):
        return Asks.CHOICE
    if has_question_word:
        return Asks.UNCLEAR if opens_with_auxiliary or _WHAT_ABOUT.search(question) else Asks.WHAT
    if not opens_with_auxiliary:
        return Asks.UNCLEAR
    return Asks.WHETHER_AND_WHAT if _INVITES_A_THING.search(question) else Asks.WHETHER


def is_about_speech(question: str) -> bool:
    return _SPEECH.search(question) is not None


def is_unknown(answer: str) -> bool:
    return _UNKNOWN.match(answer) is not None


def is_yes_or_no(answer: str) -> bool:
    return _YES_OR_NO.match(answer) is not None


def implies_verdict(answer: str, asked: Asks) -> bool:
    """Whether an answer without a "yes" or a "no" serves only to say one."""
    if asked in (Asks.WHAT, Asks.COUNT):
        return False
    if asked is Asks.WHETHER or _OTHER_VERDICT.match(answer):
        return True
    return asked is Asks.WHETHER_AND_WHAT and bool(_NEGATIVE.match(answer) or _ECHO.match(answer))


def resembles_yes_or_no(answer: str) -> bool:
    return OSA.distance(answer.lower(), "yes") == 1 or OSA.distance(answer.lower(), "no") == 1


def affirms(answer: str) -> bool:
    return _AFFIRMS.match(answer) is not None


def denies(answer: str) -> bool:
    return _DENIES.match(answer) is not None
