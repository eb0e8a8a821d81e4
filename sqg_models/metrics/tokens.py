"""Tokenisation for scoring: lower case, NLTK's word tokens."""

import re
from collections.abc import Sequence
from functools import cache
from typing import Any

# Most questions are plain words and a question mark. Splitting those here gives NLTK's result many times faster.
_PLAIN_QUESTION = re.compile(r"[a-z0-9 ?-]*")
_SPLIT_BY_NLTK = re.compile(r"--|cannot|gimme|gonna|gotta|lemme|wanna")
# In text that is already tokenised, '' closes a quotation. NLTK would take it for an opening mark after a space.
_SPACE_BEFORE_CLOSING_QUOTE = re.compile(r" (?=''(?: |$))")
_SHARE_APART = 0.95  # tokenisers leave a few marks attached, as in "u.s.?"


def scoring_line(question: str) -> str:
    """`question` as the metrics read it: lower-cased tokens with one space between them."""
    text = " ".join(question.lower().split())
    if _PLAIN_QUESTION.fullmatch(text) and not _SPLIT_BY_NLTK.search(text):
        return " ".join(text.replace("?", " ? ").split())
    return " ".join(_nltk_tokenizer().tokenize(_SPACE_BEFORE_CLOSING_QUOTE.sub("", text)))


def is_tokenised(lines: Sequence[str]) -> bool:
    """Whether these are already in lower case, and nearly all their closing question marks stand apart."""
    apart = [line.endswith(" ?") for line in lines if line.endswith("?")]
    return bool(apart) and sum(apart) >= _SHARE_APART * len(apart) and all(line == line.lower() for line in lines)


def mean_length(lines: Sequence[str]) -> float:
    """Words per line, where a word is a token with a letter or a digit in it."""
    return sum(any(map(str.isalnum, token)) for line in lines for token in line.split()) / len(lines)


@cache
def _nltk_tokenizer() -> Any:
    from nltk.tokenize import NLTKWordTokenizer  # slow to import

    return NLTKWordTokenizer()
