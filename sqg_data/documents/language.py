"""Keeping to English. Its commonest words settle most cases, which spares loading the language identifier."""

import re
from collections.abc import Sequence
from functools import cache
from typing import Any

from sqg_data.documents.records import Block, UnreadableError
from sqg_data.terminal import counted

# Frequent in English, and in no other language.
_ENGLISH = frozenset(
    """the and that with this from which were have has had been they their there would what when who you your she his
    its it not are by be to of or can""".split()  # noqa: SIM905
)
_SURELY_ENGLISH = 0.1  # as a share of the words. English prose has about 0.25
_FEWEST_WORDS = 12  # for a paragraph to be judged by itself
_SAMPLE = 5000  # characters
_CONFIDENCE = 0.9
_WORD = re.compile(r"[^\W\d_]+")


def in_english(blocks: Sequence[Block], warnings: list[str]) -> list[Block]:
    """The blocks, less the paragraphs in another language. A document that has no others is refused."""
    paragraphs = [block.text for block in blocks if block.kind == "paragraph"]
    long = {text: _foreign_language(text) for text in paragraphs if _is_long(text)}
    foreign = {text for text, language in long.items() if language}
    if len(foreign) == len(long) and (language := _foreign_language(" ".join(paragraphs or [b.text for b in blocks]))):
        raise UnreadableError(f"is not in English: its language seems to be '{language}'. Translate it first.")
    if not foreign:
        return list(blocks)
    warnings.append(f"left out {counted(len(foreign), 'paragraph')} not in English.")
    is_mostly_foreign = 2 * len(foreign) > len(long)  # then so are the paragraphs that are too short to tell
    return [
        block
        for block in blocks
        if block.kind != "paragraph" or (block.text not in foreign and (block.text in long or not is_mostly_foreign))
    ]


def _is_long(text: str) -> bool:
    """Lists of names and code do not count. Scripts without spaces have neither case nor short words."""
    words = [word for word in text.split() if not word[0].isupper() and (word.isalpha() or not word.isascii())]
    return len(words) >= _FEWEST_WORDS or sum(len(word) for word in words if not word.isascii()) >= 4 * _FEWEST_WORDS


def _foreign_language(text: str) -> str | None:
    words = _WORD.findall(text[:_SAMPLE])
    english = [word for word in map(str.lower, words) if word in _ENGLISH]
    if len(english) >= _SURELY_ENGLISH * len(words) and len(set(english)) > 1:
        return None
    # Names say nothing of the language around them.
    common = " ".join(word for word in words if not word.istitle()).lower()
    language, confidence = _identifier().classify(common)
    is_other_script = 2 * sum(map(str.isascii, common)) < len(common)  # its languages share the confidence
    is_sure = is_other_script or confidence >= _CONFIDENCE
    return str(language) if common and is_sure and language not in ("en", "zxx") else None


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
