"""Sentence boundary detection: which full stops, question marks and exclamation marks end a sentence.

The decisions are those of NLTK's Punkt (Kiss and Strunk 2006) when it knows only a list of abbreviations. Punkt itself
is several times slower, and importing it loads SciPy, for seconds, in every worker process.
"""

import re
from collections.abc import Iterator

_ABBREVIATED = """
    mr mrs ms dr prof sr jr st mt ft rev hon gen col lt sgt capt cmdr adm maj cpl pvt gov sen rep pres
    inc ltd co corp bros dept univ ave blvd rd vs etc approx vol pp fig ca cf
    jan feb apr jun jul aug sep sept oct nov dec e.g i.e a.m p.m u.s u.k u.n u.s.a d.c l.a b.c a.d ph.d
"""
ABBREVIATIONS = frozenset(_ABBREVIATED.split())

_PUNCTUATION = r"""[?!;:*@"'‘’“”«»()\[\]{}]"""  # is never part of a word
_FOLLOWING = rf"(?:{_PUNCTUATION}|\s+\S+)"
# Of several terminators with no space between them, as in "What?!", only the last counts.
_TERMINATOR = re.compile(rf"[.?!](?=(?P<following>{_FOLLOWING}))(?!\S*?[.?!]{_FOLLOWING})")
_WORD_END = rf"(?:\s|$|{_PUNCTUATION}|--|\.\.)"
_TOKEN = re.compile(rf"""-{{2,}} | \.{{2,}} | [^\s"`:;&\#*@,()\[\]{{}}-] \S*? (?=,?{_WORD_END}) | \S""", re.VERBOSE)
_CLOSING_MARKS = re.compile(r"""\s*["'‘’“”«»)\]}]++(?=\s|--|$)""")
_INITIAL = re.compile(r"[^\W\d]\.")
_NUMBER = re.compile(r"\.?\d[\d,.-]*")


def sentence_ends(paragraph: str) -> Iterator[int]:
    """The offset after each sentence's terminator and closing quotes. The text's own end is not reported."""
    searched = 0
    for stop in _TERMINATOR.finditer(paragraph):
        word = paragraph[searched : stop.end()].rsplit(maxsplit=1)[-1]
        searched = stop.end()
        is_plain_word = len(word) > 2 and word[:-1].isalpha() and word[:-1].lower() not in ABBREVIATIONS
        tokens = [] if is_plain_word else _TOKEN.findall(word + stop["following"])
        if is_plain_word or any(map(_ends_sentence, tokens, tokens[1:])):
            yield (_CLOSING_MARKS.match(paragraph, searched) or stop).end()


def _ends_sentence(token: str, following: str) -> bool:
    """A token is a punctuation mark, or a word with its full stop if it has one."""
    if not token.endswith(".") or token.endswith(".."):
        return token in ("?", "!")
    if token[:-1].lower().rpartition("-")[2] in ABBREVIATIONS:
        return False
    continues = following[0].islower() or following in (";", ":", ",", ".", "!", "?")
    if _INITIAL.fullmatch(token):
        return not (continues or following[0].isupper())
    return not (continues and _NUMBER.fullmatch(token))
