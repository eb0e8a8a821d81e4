"""The keywords that people type in sheets and in tables of votes."""

import unicodedata

VOTE_WORDS = {"keep": True, "k": True, "delete": False, "del": False, "d": False}


def normalise_keyword(typed: str) -> str:
    """`typed` in lower case and NFKC form, without stray spaces or a final full stop."""
    word = " ".join(unicodedata.normalize("NFKC", typed).casefold().split())
    return word.rstrip(".!") or word
