"""From columns of lines to blocks. A paragraph goes on past footnotes, figures, and the end of a column or a page."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from statistics import fmean

from sqg_data.documents.pdf.layout import Fragment
from sqg_data.documents.prose import CAPTION
from sqg_data.documents.records import Block
from sqg_data.documents.words import BULLET, ends_sentence
from sqg_data.text import split_sentences

_SMALL_PRINT = 0.87  # of the body's size. Footnotes are smaller, and an abstract is not
_LARGE_PRINT = 1.1
_PARAGRAPH_GAP = 1.2  # times the usual distance between lines
_LONGEST_HEADING = 25  # words
_ACCENTS = {"´": "\u0301", "¨": "\u0308", "ˆ": "\u0302", "˜": "\u0303", "ˇ": "\u030c", "˘": "\u0306", "˚": "\u030a"}
_ACCENTED = re.compile(f"([{''.join(_ACCENTS)}])([^\\W\\d_])")  # TeX draws an accent, and then its letter


@dataclass
class _Paragraph:
    block: Block
    size: float
    column: int
    is_cut_off: bool  # its last line is full, and ends no sentence


def blocks_of(columns: Sequence[tuple[int, list[Fragment]]]) -> list[Block]:
    """The blocks of columns that are given in reading order, each with its page."""
    if not (lines := [line for _, column in columns for line in column]):
        return []
    body = _commonest_size(lines)
    on_page: dict[int, list[Fragment]] = {}
    for page, column in columns:
        on_page.setdefault(page, []).extend(column)
    page_body = {  # an appendix may be set smaller throughout
        page: body if sum(line.size == body for line in its_lines) > 5 else min(body, _commonest_size(its_lines))
        for page, its_lines in on_page.items()
    }
    is_typewritten = sum(line.monospaced * len(line.text) for line in lines) > 0.9 * sum(len(x.text) for x in lines)
    spacing = _usual_spacing(column for _, column in columns)
    paragraphs = []
    for index, (page, column) in enumerate(columns):
        right = max(line.right for line in column)
        for group in _grouped(column, spacing, right):
            block = _block(group, page, body, page_body[page], is_typewritten)
            is_cut_off = right - group[-1].right < 0.2 * (right - group[-1].left) and not ends_sentence(block.text)
            paragraphs.append(_Paragraph(block, group[0].size, index, is_cut_off and not block.text.endswith(":")))
    return [paragraph.block for paragraph in _rejoined(paragraphs)]


def _commonest_size(lines: Iterable[Fragment]) -> float:
    sizes = Counter[float]()
    for line in lines:
        sizes[line.size] += len(line.text) * (1 if line.monospaced < 0.5 else 0) + 1
    return sizes.most_common(1)[0][0]


def _usual_spacing(columns: Iterable[list[Fragment]]) -> float:
    """The distance between the lines of a paragraph, in ems."""
    pairs = (pair for column in columns for pair in pairwise(column))
    distances = Counter(round((below.y - above.y) / above.size, 1) for above, below in pairs if below.text[0].islower())
    return distances.most_common(1)[0][0] if distances else 1.2


def _grouped(column: list[Fragment], spacing: float, right: float) -> Iterator[list[Fragment]]:
    group = column[:1]
    for above, line in pairwise(column):
        if _opens_paragraph(above, line, spacing, right):
            yield group
            group = []
        group.append(line)
    yield group


def _opens_paragraph(above: Fragment, line: Fragment, spacing: float, right: float) -> bool:
    em, is_closed = above.size, ends_sentence(above.text) or above.text.endswith((":", ";"))
    runs_on = not is_closed and line.text[0].islower()
    if line.y - above.y > (2 if runs_on else _PARAGRAPH_GAP) * spacing * em or above.has_cells != line.has_cells:
        return True
    is_inline_code = abs(line.monospaced - above.monospaced) > 0.3 and line.y - above.y < _PARAGRAPH_GAP * spacing * em
    if abs(line.size - em) > 0.06 * em and not is_inline_code:
        return True
    first_word = (line.right - line.left) * len(line.text.split()[0]) / len(line.text)
    had_room = right - above.right > first_word + 2 * em
    if bullet := BULLET.match(line.text):
        is_in_line = bullet[0][0] not in "•◦▪" and abs(line.left - above.left) < em / 2 and not BULLET.match(above.text)
        return ends_sentence(above.text) or had_room or not is_in_line  # as "(2)" may be, inside a sentence
    if runs_on:
        return had_room and max(line.monospaced, above.monospaced) == 1
    is_indented = line.left - above.left > 0.7 * em and not BULLET.match(above.text)
    is_short = had_room and (is_closed or above.right - above.left < 0.7 * (right - above.left))
    return is_short or (is_closed and is_indented) or (above.bold == 1 and line.bold == 0 and had_room)


def _block(lines: Sequence[Fragment], page: int, body: float, page_body: float, is_typewritten: bool) -> Block:
    text = _ACCENTED.sub(_composed, "\n".join(line.text for line in lines))
    size = _commonest_size(lines)
    is_code = not is_typewritten and fmean(line.monospaced for line in lines) > 0.7
    stands_out = size > _LARGE_PRINT * body or all(line.bold > 0.9 for line in lines)
    if size < _SMALL_PRINT * page_body or is_code or CAPTION.match(text):
        return Block(text, "other", page)
    if stands_out and len(text.split()) <= _LONGEST_HEADING and not text.endswith("."):
        return Block(text, "heading", page, rank=size)
    return Block(text, "other" if lines[0].has_cells else "paragraph", page)


def _composed(match: re.Match[str]) -> str:
    composed = unicodedata.normalize("NFC", match[2].replace("ı", "i") + _ACCENTS[match[1]])
    return composed if len(composed) == 1 else match[0]


def _rejoined(paragraphs: Iterable[_Paragraph]) -> list[_Paragraph]:
    joined: list[_Paragraph] = []
    waiting: _Paragraph | None = None
    for paragraph in paragraphs:
        block = paragraph.block
        if waiting and _interrupts(waiting, paragraph):
            joined.append(paragraph)
            continue
        if waiting and _continues(waiting, paragraph):
            # A sentence belongs to the page on which it begins.
            end = len(block.text) if block.page == waiting.block.page else split_sentences(block.text)[0].end
            waiting.block = replace(waiting.block, text=f"{waiting.block.text}\n{block.text[:end]}")
            waiting.column, waiting.is_cut_off = paragraph.column, paragraph.is_cut_off
            if not (rest := block.text[end:].strip()):
                continue
            paragraph.block = replace(block, text=rest)
        joined.append(paragraph)
        waiting = paragraph if block.kind == "paragraph" else None
    return joined


def _interrupts(first: _Paragraph, second: _Paragraph) -> bool:
    """Whether `second` is a footnote, a caption or a figure's label, after which `first` may go on."""
    text = second.block.text
    is_label = second.block.kind == "paragraph" and len(text.split()) < 5 and not ends_sentence(text)
    return second.block.kind == "other" or (first.is_cut_off and (is_label or second.size < 0.95 * first.size))


def _continues(first: _Paragraph, second: _Paragraph) -> bool:
    text = second.block.text
    if second.block.kind == "heading" or abs(first.size - second.size) > 0.05 * first.size or BULLET.match(text):
        return False
    if first.column == second.column or (second.block.page or 0) - (first.block.page or 0) > 2:
        return False
    return first.is_cut_off or (text[0].islower() and not ends_sentence(first.block.text))
