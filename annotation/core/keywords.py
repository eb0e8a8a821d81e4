"""The keywords that people type in sheets and in tables of votes."""

import unicodedata

VOTE_WORDS = {"keep": True, "k": True, "delete": False, "del": False, "d": False}


def plain_word(typed: str) -> str:
    """A keyword as it was meant: in any case or width, with stray spaces or a full stop."""
    word = " ".join(unicodedata.normalize("NFKC", typed).casefold().split())
    return word.rstrip(".!") or word
