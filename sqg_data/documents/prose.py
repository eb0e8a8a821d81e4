"""Telling prose from what only looks like text: references, captions, formulas, code, labels and notices."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from sqg_data.documents.records import FORMULA, UNREADABLE, Block, UnreadableError
from sqg_data.documents.words import ends_sentence
from sqg_data.terminal import counted
from sqg_data.text import split_sentences

CAPTION = re.compile(r"(?i:figure|fig\.|table|listing|algorithm|exhibit|plate)\s+[A-Z]?[\d.-]*\d(?:[:.]|\s+[–—A-Z-])")

_APPARATUS = re.compile(
    r"(?i)(?:[\dA-Z]{1,3}(?:\.\d+)*\.?\s+)?(?:references|bibliography|(?:works|literature) cited|further reading"
    r"|external links|see also|footnotes|endnotes|index|(?:table of )?contents|acknowledge?ments?):?"
)
_YEAR = r"(?:1[5-9]|20)\d\d[a-z]?"
_REFERENCE = re.compile(
    rf"""
      \[\w{{1,12}}\]\s+[A-Z]                                    # [12] Reed
    | (?:[\w’'-]+\s){{0,2}}[A-Z][\w’'-]+,\s(?:[A-Z]\.[\s-]?)+ (?:[,&(]|and\s|et\sal|{_YEAR})   # Reed, T. (1998)
    | .{{0,300}}?\b(?:ISBN|doi:|arXiv:|Retrieved\s(?:on\s)?\w+\s\w+,?\s{_YEAR})
    """,
    re.VERBOSE,
)
_DATED_OR_LINKED = re.compile(rf"\b{_YEAR}\b|://")
_LICENCE = re.compile(
    r"(?i)©|\bcopyright\s+(?:\(c\)|\d{4})|all rights reserved|without any warranty|permission is (?:hereby )?granted"
    r"|you (?:can|may) redistribute it|should have received a copy of the|(?-i:IMPLIED WARRANT|WITHOUT WARRANT)"
)
_NOT_IN_PROSE = re.compile(
    rf"[{FORMULA}{{}}\\|^∀-∑∓-∻∽-≇≉-⋿]|://|\bwww\.|\w@[\w-]+\.\w|\S=|\s[=<>]\s|</?\w+>|(?:\.\s?){{5}}|\$\(|^[$#%>]\s"
)
_POINTER = re.compile(
    r"\(?(?:(?:Please s|S)ee (?!you|how|what|if)|Refer to |For (?:more|further) (?:information|details))"
)
_LEADS_ON = re.compile(r"(?:[:,]|\s(?:a|an|the|of|to|by|is|are|as|with|that|like|using))$")
_QUESTION = re.compile(r"\w(?:[^.!]|[.!]\S)*+(?<=\?)")
_PLAIN_WORD = re.compile(r"""[("'“‘\[*_]*(?:[^\W\d_]+(?:[-'’.—–][^\W\d_]+)*|[$£€]?\d[\d,.:–-]*\w{0,2}%?)[^\w\s]*_?""")
_FUNCTION_WORDS = frozenset(
    """a an the of in on at to for by with from and or is are was were has have had be can will that it its""".split()  # noqa: SIM905
)
_FEWEST_PLAIN = 0.7  # of a sentence's words
_FEWEST_WORDS = 3
_FEWEST_WITHOUT_STOP = 8  # words of a list's item or a slide's point, which often has no full stop
_SURELY_PROSE = 40  # words


def keep_prose(blocks: Sequence[Block], warnings: list[str]) -> list[Block]:
    """The headings, and the sentences of prose in each paragraph. A document without any is refused."""
    if len(blocks) == 1 and blocks[0].kind == "heading" and not blocks[0].rank:  # a few words are all there is
        return [replace(blocks[0], kind="paragraph")]
    kept: list[Block] = []
    unreadable, leads_to_prose = 0, False
    for block in reversed(list(_outside_apparatus(blocks))):
        sentences = _sentences(block.text) if _may_be_prose(block) else []
        unreadable += sum(UNREADABLE in sentence for sentence in sentences)
        if sentences and _LEADS_ON.search(sentences[-1][-12:]) and not leads_to_prose:
            sentences.pop()  # what it introduces is left out
        text = " ".join(filter(_is_prose, sentences))
        leads_to_prose = _is_paragraph(text)
        if leads_to_prose or block.kind == "heading":
            kept.append(replace(block, text=text) if leads_to_prose else block)
    damage = f"{counted(unreadable, 'sentence')} with unreadable characters, as from a PDF's font with no character map"
    if all(block.kind == "heading" for block in kept):
        if unreadable:
            raise UnreadableError(f"has no readable prose, only {damage}. Export it again, or run it through OCR.")
        raise UnreadableError("has no prose to ask about. Headings, tables, code and references are left out.")
    if unreadable:
        warnings.append(f"left out {damage}.")
    return kept[::-1]


def _outside_apparatus(blocks: Sequence[Block]) -> Iterator[Block]:
    """Without the sections that are a list of references, an index or the like."""
    opening: Block | None = None
    for block in blocks:
        if _APPARATUS.fullmatch(block.text) and block.kind != "other":
            opening = block
        elif opening and block.kind == "heading" and block.rank >= opening.rank:
            opening = None
        elif opening and len(block.text.split()) >= _SURELY_PROSE and not _DATED_OR_LINKED.search(block.text):
            opening = None if _share_of_function_words(block.text) > 0.25 else opening  # a heading went unnoticed
        if opening is None:
            yield block


def _may_be_prose(block: Block) -> bool:
    text = block.text
    return block.kind == "paragraph" and not (CAPTION.match(text) or _REFERENCE.match(text) or _LICENCE.search(text))


def _sentences(text: str) -> list[str]:
    """Cut only where it is safe to leave one side out, which it is not in "Reed et al. (1998) found"."""
    sentences: list[str] = []
    for sentence in (span.of(text) for span in split_sentences(text)):
        if sentences and not ends_sentence(sentences[-1]) and not sentence[0].isupper():
            sentence = f"{sentences.pop()} {sentence}"
        sentences.append(sentence)
    return sentences


def _is_prose(sentence: str) -> bool:
    words = [word for word in sentence.split() if word not in ("-", "–", "—", "&")]
    if UNREADABLE in sentence or _NOT_IN_PROSE.search(sentence) or _POINTER.match(sentence):
        return False
    plain = sum(len(word) < 60 and bool(_PLAIN_WORD.fullmatch(word)) for word in words)
    return plain >= _FEWEST_PLAIN * len(words) and 2 * sum(map(str.isalpha, sentence)) >= len("".join(words))


def _is_paragraph(text: str) -> bool:
    """As against a label, a title, a list of names or a scrap."""
    words = text.split()
    if len(words) < _FEWEST_WORDS or _QUESTION.fullmatch(text):  # a form's or a FAQ's question states nothing
        return False
    capitalised = sum(word[0].isupper() and not word.isupper() for word in words) / len(words)
    if ends_sentence(text) or text.endswith(":"):
        is_scrap = text[0].islower() and len(words) < _FEWEST_WITHOUT_STOP
        return capitalised < 0.8 and not is_scrap
    fewest = _FEWEST_WITHOUT_STOP if text[0].isupper() else 2 * _FEWEST_WITHOUT_STOP
    return len(words) >= fewest and capitalised < 0.5 and _share_of_function_words(text) >= 0.1


def _share_of_function_words(text: str) -> float:
    words = text.lower().split()
    return sum(word in _FUNCTION_WORDS for word in words) / len(words)
