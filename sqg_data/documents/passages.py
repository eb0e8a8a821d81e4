"""Packing paragraphs into passages of the size that models train on. A passage keeps to one page."""

import math
import textwrap
from collections.abc import Iterator, Sequence

from sqg_data.documents.records import Block
from sqg_data.text import split_sentences

# In characters. Nine CoQA passages in ten have from 870 to 2,100.
_SHORTEST_SECTION, _USUAL, _LONGEST = 400, 1500, 2000


def pack(blocks: Sequence[Block]) -> Iterator[tuple[int | None, str]]:
    """Each passage with its page. Headings part passages, and are not in them."""
    for section in _sections(blocks):
        pieces = [piece for block in section for piece in _pieces(block.text)]
        for passage in _even_parts(pieces, "\n\n"):
            yield section[0].page, passage


def _sections(blocks: Sequence[Block]) -> Iterator[list[Block]]:
    """The paragraphs under one heading on one page. A short section runs on into the next."""
    section: list[Block] = []
    for block in blocks:
        is_complete = block.kind == "heading" and sum(len(each.text) for each in section) >= _SHORTEST_SECTION
        if section and (is_complete or block.page != section[0].page):
            yield section
            section = []
        if block.kind == "paragraph":
            section.append(block)
    if section:
        yield section


def _pieces(paragraph: str) -> list[str]:
    """A long paragraph is cut between sentences, and a long sentence between words."""
    if len(paragraph) <= _LONGEST:
        return [paragraph]
    sentences = (span.of(paragraph) for span in split_sentences(paragraph))
    lines = [line for sentence in sentences for line in textwrap.wrap(sentence, _USUAL, break_on_hyphens=False)]
    return list(_even_parts(lines, " "))


def _even_parts(pieces: Sequence[str], joint: str) -> Iterator[str]:
    """The pieces, joined into parts of about equal length, so that the last is no stub."""
    remaining = sum(len(piece) + len(joint) for piece in pieces)
    part = ""
    for piece in pieces:
        aim = remaining / math.ceil(remaining / _USUAL)
        if part and remaining > _LONGEST and (len(part) + len(piece) > _LONGEST or len(part) + len(piece) / 2 > aim):
            yield part
            remaining -= len(part) + len(joint)
            part = ""
        part = f"{part}{joint}{piece}" if part else piece
    yield part
