"""The blocks of plain text, whether its lines are wrapped or each is a paragraph."""

import codecs
import re
from collections.abc import Iterator

from sqg_data.documents.records import Block, UnreadableError
from sqg_data.documents.words import BULLET, ends_sentence

_WIDEST_WRAP = 130  # characters; a longer line is a whole paragraph
_FULL = 0.8  # of the longest line: a wrapped line reaches this, with the next word
_LONGEST_HEADING = 8  # words

_BLANK_LINES = re.compile(r"\n\s*\n")
_RULE = re.compile(r"^[ \t]*([-=~*_#^+])\1{2,}[ \t]*$", re.MULTILINE)
_FENCED = re.compile(r"^```.*\n(?:(?!```).*\n)*+```[ \t]*$", re.MULTILINE)
_CELL_GAP = re.compile(r"[^\s.?!:](?:\t| {3})\s*\S|\|")
_HASH_HEADING = re.compile(r"#{1,6} +")


def decode(content: bytes) -> str:
    """UTF-8, or the UTF-16 that Windows marks as such."""
    is_utf16 = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        text = content.decode("utf-16" if is_utf16 else "utf-8-sig")
    except UnicodeDecodeError as error:
        byte, line = error.object[error.start], error.object.count(b"\n", 0, error.start) + 1
        raise UnreadableError(
            f"is not UTF-8 text: it has byte 0x{byte:02x} on line {line}. Save it as UTF-8."
        ) from error
    if "\0" in text:
        raise UnreadableError("has a zero byte, as binary files do. Give text in UTF-8, a PDF or a DOCX file.")
    return text


def read_plain(text: str) -> list[Block]:
    text = _RULE.sub("", _FENCED.sub("", "\n".join(text.splitlines())))
    stanzas = (stanza.strip("\n").split("\n") for stanza in _BLANK_LINES.split(text) if stanza.strip())
    return [_block(lines) for stanza in stanzas for lines in _paragraphs(stanza)]


def _paragraphs(lines: list[str]) -> Iterator[list[str]]:
    """Lines with no blank one among them may still be a title and its text, a list, or a paragraph each."""
    width, paragraph = max(map(len, lines)), lines[:1]
    for line in filter(str.strip, lines[1:]):
        if not _continues(paragraph[-1].rstrip(), line.strip(), width):
            yield paragraph
            paragraph = []
        paragraph.append(line)
    yield paragraph


def _continues(previous: str, line: str, width: int) -> bool:
    is_closed = ends_sentence(previous) or previous.endswith(":")
    is_full = len(previous) + len(line.split()[0]) >= _FULL * min(width, _WIDEST_WRAP)
    if bullet := BULLET.match(line):
        return is_full and not is_closed and bullet[0][0].isdigit() and not BULLET.match(previous.lstrip())
    if not is_closed and (line[0].islower() or previous.endswith((",", "-"))):
        return True
    return is_full and (width <= _WIDEST_WRAP or not is_closed)


def _block(lines: list[str]) -> Block:
    text = "\n".join(map(str.strip, lines))
    if hashes := _HASH_HEADING.match(text):
        return Block(text[hashes.end() :], "heading")
    if 2 * sum(bool(_CELL_GAP.search(BULLET.sub("", line.strip()))) for line in lines) > max(len(lines), 2):
        return Block(text, "other")
    is_title = len(lines) == 1 and len(text.split()) <= _LONGEST_HEADING and text[-1:].isalpha()
    return Block(text, "heading" if is_title and not BULLET.match(text) else "paragraph")
