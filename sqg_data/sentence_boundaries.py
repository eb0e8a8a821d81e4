"""Which full stops, question marks and exclamation marks end a sentence.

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

_MARK = r"""[?!;:*@"'‘’“”«»()\[\]{}]"""  # is never part of a word
_SEQUEL = rf"(?:{_MARK}|\s+\S+)"
# Of several stops with no space between them, as in "What?!", only the last counts.
_STOP = re.compile(rf"[.?!](?=(?P<sequel>{_SEQUEL}))(?!\S*?[.?!]{_SEQUEL})")
_WORD_END = rf"(?:\s|$|{_MARK}|--|\.\.)"
_PIECE = re.compile(rf"""-{{2,}} | \.{{2,}} | [^\s"`:;&\#*@,()\[\]{{}}-] \S*? (?=,?{_WORD_END}) | \S""", re.VERBOSE)
_CLOSING_MARKS = re.compile(r"""\s*["'‘’“”«»)\]}]++(?=\s|--|$)""")
_INITIAL = re.compile(r"[^\W\d]\.")
_NUMBER = re.compile(r"\.?\d[\d,.-]*")


def sentence_ends(paragraph: str) -> Iterator[int]:
    """The offset after each stop that ends a sentence, and after its closing quotes. The text's own end needs none."""
    searched = 0
    for stop in _STOP.finditer(paragraph):
        word = paragraph[searched : stop.end()].rsplit(maxsplit=1)[-1]
        searched = stop.end()
        pieces = _PIECE.findall(word + stop["sequel"])
        if any(map(_ends_sentence, pieces, pieces[1:])):
            yield (_CLOSING_MARKS.match(paragraph, stop.end()) or stop).end()


def _ends_sentence(piece: str, following: str) -> bool:
    """A piece is a mark, or a word with its full stop if it has one."""
    if not piece.endswith(".") or piece.endswith(".."):
        return piece in ("?", "!")
    if piece[:-1].lower().rpartition("-")[2] in ABBREVIATIONS:
        return False
    runs_on = following[0].islower() or following in (";", ":", ",", ".", "!", "?")
    if _INITIAL.fullmatch(piece):
        return not (runs_on or following[0].isupper())
    return not (runs_on and _NUMBER.fullmatch(piece))
