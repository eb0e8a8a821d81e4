"""Question types and answer types, classified without the passage."""

import re
from enum import Enum, auto
from functools import partial

from rapidfuzz.distance import OSA

from sqg_data.english.lexicon import AUXILIARIES, FILLERS, QUESTION_WORDS


def _any_of(words: frozenset[str]) -> str:
    return f"(?:{'|'.join(sorted(words))})"


_pattern = partial(re.compile, flags=re.IGNORECASE | re.VERBOSE)
_AUXILIARY = rf"(?:{_any_of(AUXILIARIES)}(?:n['’]?t)?|can['’]?t|won['’]?t)"

_UNKNOWN = _pattern(r"""\W*(?:
      unknown | unkown | unanswerable | cannotanswer | (?:i\ )?don['’]?t\ know
    | not\ (?:known|stated|specified|mentioned)
    | (?:(?:it|the\ (?:story|passage|article))\ )?does(?:n['’]?t|\ not)\ say
)\W*$ | \W*$""")
_YES = r"(?:yes|yeah|yep|yup)\b"
_NO = r"(?:nope\b|nah\b|no(?=\W*$|\s*[,.;:!(](?!\s*\d)|\ (?:i|he|she|it|we|they|not|but)\b))"  # not "No one", "No. 5"
_YES_OR_NO = _pattern(rf"\W*(?:{_YES}|{_NO})")
_IMPLIED_YES_OR_NO = _pattern(rf"""\W*(?:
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
_WORD = re.compile(r"\w+")
_ALTERNATIVES = _pattern(r"(?<!true)\ or\ (?!not\b|no\b)")
_INVITES_DETAIL = _pattern(r"""
      \b(?:any|some)(?:one|body|thing|where)?\b | \b(?:another|other|else)\b
    | \byou\ (?:\w+\ )?(?:name|tell|give|list|know|describe)\b | \b(?:is|are|was|were)\ there\b
    | \b(?:do|does|did)\ .*\bhave\ (?:an?\ )?\w+\W*$
""")
_COUNT = _pattern(r"\bhow\ many\b|\bnumber\ of\b")
_SPEECH = _pattern(r"\b(?:say|said|answer|repl|respon|tell|told|shout|yell|scream|word|vot|writ|wrote)")
_ECHO = _pattern(rf".*\ {_AUXILIARY}(?:\ not)?\W*$")  # "Ann did"
_WHAT_ABOUT = _pattern(r"\b(?:what|how)\ about\b")


class QuestionType(Enum):
    YES_NO = auto()  # Was he late?
    OPEN_YES_NO = auto()  # Did he see anything?
    CHOICE = auto()  # Was he early or late?
    COUNT = auto()  # How many came?
    WH = auto()  # any other question with a question word
    UNCLEAR = auto()  # By train?  What about Ann?


def question_type(question: str) -> QuestionType:
    words = _WORD.findall(question.lower())
    if ("many" in words or "number" in words) and _COUNT.search(question):
        return QuestionType.COUNT
    if words and words[0] in QUESTION_WORDS and "about" not in words:  # most questions, which need no pattern
        return QuestionType.WH
    opens_with_auxiliary = _OPENS_WITH_AUXILIARY.match(question)
    has_question_word = not QUESTION_WORDS.isdisjoint(words)
    if (opens_with_auxiliary or not has_question_word) and _ALTERNATIVES.search(question):
        return QuestionType.CHOICE
    if has_question_word:
        return QuestionType.UNCLEAR if opens_with_auxiliary or _WHAT_ABOUT.search(question) else QuestionType.WH
    if not opens_with_auxiliary:
        return QuestionType.UNCLEAR
    return QuestionType.OPEN_YES_NO if _INVITES_DETAIL.search(question) else QuestionType.YES_NO


def is_about_speech(question: str) -> bool:
    return _SPEECH.search(question) is not None


def is_unknown(answer: str) -> bool:
    return _UNKNOWN.match(answer) is not None


def is_yes_or_no(answer: str) -> bool:
    return _YES_OR_NO.match(answer) is not None


def implies_yes_or_no(answer: str, asked: QuestionType) -> bool:
    """Whether an answer means only yes or no, without either word."""
    if asked in (QuestionType.WH, QuestionType.COUNT):
        return False
    if asked is QuestionType.YES_NO or _IMPLIED_YES_OR_NO.match(answer):
        return True
    return asked is QuestionType.OPEN_YES_NO and bool(_NEGATIVE.match(answer) or _ECHO.match(answer))


def resembles_yes_or_no(answer: str) -> bool:
    return OSA.distance(answer.lower(), "yes") == 1 or OSA.distance(answer.lower(), "no") == 1


def affirms(answer: str) -> bool:
    return _AFFIRMS.match(answer) is not None


def denies(answer: str) -> bool:
    return _DENIES.match(answer) is not None
