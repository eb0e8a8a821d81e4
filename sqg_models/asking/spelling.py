"""Giving a question's names the spelling that the passage has, where the generator lost letters or capitals."""

import re
import unicodedata

from sqg_data.english.lexicon import STOP_WORDS

_WORD = re.compile(r"[\w\u0300-\u036f]{2,}")
_NAME = re.compile(r"(?:(?<=[\w,] )|(?<=\())[A-Z]\w+(?: [A-Z]\w+)*")  # not a sentence's first word
_DOTTED, _GLUED = re.compile(r"(?<![\w.])\.\w+"), re.compile(r"\b(\w+)(\.\w+)")


def respell(question: str, passage: str) -> str:
    return _with_capitals(_with_letters(_with_spaces(question, passage), passage), passage)


def _with_spaces(question: str, passage: str) -> str:
    """Tidying a question's punctuation takes the space out of "a .gitignore file"."""
    dotted = set(_DOTTED.findall(passage))
    return _GLUED.sub(lambda at: f"{at[1]} {at[2]}" if at[2] in dotted and at[0] not in passage else at[0], question)


def _with_letters(question: str, passage: str) -> str:
    """T5's vocabulary lacks many letters, and writes "Świątek" as "witek"."""
    words = dict.fromkeys(_WORD.findall(passage))
    spellings = {
        remains: word
        for word in words
        if not word.isascii()
        for remains in (_in_ascii(word), _in_ascii(unicodedata.normalize("NFKD", word)))
        if remains
    }

    def as_in_passage(found: re.Match[str]) -> str:
        is_right = found[0] in words or found[0] in STOP_WORDS or not found.start()
        return found[0] if is_right else spellings.get(_in_ascii(found[0]), found[0])

    return _WORD.sub(as_in_passage, question)


def _with_capitals(question: str, passage: str) -> str:
    """CoQA's workers often left them out. Only whole names count, or "Post Office" would change any "office"."""
    for name in dict.fromkeys(_NAME.findall(passage)):
        if name.lower() not in STOP_WORDS and not re.search(rf"\b{name.lower()}\b", passage):
            question = re.sub(rf"\b{name}\b", name, question, flags=re.IGNORECASE)
    return question


def _in_ascii(word: str) -> str:
    return word.encode("ascii", "ignore").decode().lower()
