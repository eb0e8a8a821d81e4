"""From the fragments of text on a page to its columns of lines, by position and whatever the order of drawing."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise
from operator import attrgetter

from sqg_data.documents.words import ends_sentence

_EDGE_ROWS = 3  # at a page's top or foot, where a running header may be
_FEWEST_PAGES = 3  # on which one recurs
_LONGEST_HEADER = 10  # words
_HEADER_GAP = 2.4  # ems
_NARROWEST_COLUMN = 7  # ems; labels, bullets and most cells are narrower
_GUTTERS_TRIED = 8
_MOST_CUTS = 6
_CELL_GAP = 1.8  # ems

_NUMBER = re.compile(r"\d+|\b[ivx]+\b")
_PAGE_NUMBER = re.compile(r"(?i)[-– ]*(?:page )?#(?: ?(?:/|of) ?#)?[-– ]*")


@dataclass(frozen=True)
class Fragment:
    """Text on one baseline `y`, which grows down the page. `bold` and `monospaced` are shares of its glyphs."""

    text: str
    left: float
    right: float
    y: float
    size: float
    bold: float
    monospaced: float
    has_cells: bool = False


def without_margins(pages: Mapping[int, list[Fragment]]) -> dict[int, list[Fragment]]:
    """The pages without their numbers, and without running headers and footers: text that recurs at one height."""
    edges = {number: _edges(page) for number, page in pages.items()}
    pages_with = Counter(key for rows in edges.values() for key in {_key(each) for row in rows for each in row})
    fewest = max(min(_FEWEST_PAGES, len(pages)), 2)

    def recurs(row: list[Fragment]) -> bool:
        return all(pages_with[_key(each)] >= fewest or _PAGE_NUMBER.fullmatch(_key(each)[0]) for each in row)

    rows_at = Counter(round(row[0].y) for rows in edges.values() for row in rows)
    recurring_at = Counter(round(row[0].y) for rows in edges.values() for row in rows if any(recurs([f]) for f in row))
    # A header that names the section changes, but keeps its height.
    heights = {y for y, count in recurring_at.items() if count >= fewest and 2 * count > rows_at[y]}
    margins = [row for rows in edges.values() for row in rows if round(row[0].y) in heights or recurs(row)]
    margins += [rows[0] for rows in edges.values() if len(rows) > 1 and _is_header(*rows[:2])]
    left_out = {id(each) for row in margins for each in row}
    return {number: [each for each in page if id(each) not in left_out] for number, page in pages.items()}


def columns_of(fragments: Sequence[Fragment], cuts: int = _MOST_CUTS) -> Iterator[list[Fragment]]:
    """The columns in reading order, each as its lines. Text that spans columns is a column of its own."""
    starts = Counter(round(each.left) for each in fragments if _is_wide(each))
    choices = [_bands(fragments, start - 2) for start, _ in starts.most_common(_GUTTERS_TRIED if cuts else 0)]
    bands = max(choices, key=lambda bands: sum(min(map(len, band)) for band in bands if len(band) == 2), default=[])
    if any(len(band) == 2 for band in bands):
        yield from (column for band in bands for side in band for column in columns_of(side, cuts - 1))
    elif fragments:
        yield [_line(row) for row in _rows(fragments)]


def _bands(fragments: Sequence[Fragment], gutter: float) -> list[list[list[Fragment]]]:
    """The page from top to bottom. A band has two sides where prose runs on both sides of `gutter`, and else one."""
    bands: list[list[list[Fragment]]] = []
    downwards = sorted(fragments, key=attrgetter("y"))
    for _, group in groupby(downwards, key=lambda each: each.left < gutter < each.right):
        band = list(group)
        sides = [[each for each in band if each.left < gutter], [each for each in band if each.left >= gutter]]
        left, right = ([each for each in side if _is_wide(each)] for side in sides)
        if left and right and len(left) + len(right) >= 4 and right[0].y < left[-1].y + left[-1].size:
            bands.append(sides)
        elif bands and len(bands[-1]) == 1:
            bands[-1][0] += band
        else:
            bands.append([band])
    return bands


def _is_wide(fragment: Fragment) -> bool:
    return fragment.right - fragment.left >= _NARROWEST_COLUMN * fragment.size


def _rows(fragments: Sequence[Fragment]) -> list[list[Fragment]]:
    rows: list[list[Fragment]] = []
    for fragment in sorted(fragments, key=attrgetter("y")):
        if rows and fragment.y - rows[-1][0].y < 0.5 * min(fragment.size, rows[-1][0].size):
            rows[-1].append(fragment)
        else:
            rows.append([fragment])
    return [sorted(row, key=attrgetter("left")) for row in rows]


def _edges(page: Sequence[Fragment]) -> list[list[Fragment]]:
    rows = _rows(page)
    return rows[:_EDGE_ROWS] + rows[_EDGE_ROWS:][-_EDGE_ROWS:]


def _is_header(row: list[Fragment], next_row: list[Fragment]) -> bool:
    """A few plain words that stand well above the text. A short chapter's header does not recur."""
    first, words = row[0], sum(len(each.text.split()) for each in row)
    is_plain = first.size <= next_row[0].size and not first.bold and not ends_sentence(row[-1].text)
    return is_plain and words <= _LONGEST_HEADER and next_row[0].y - first.y > _HEADER_GAP * first.size


def _key(fragment: Fragment) -> tuple[str, int]:
    return _NUMBER.sub("#", fragment.text), round(fragment.y)


def _line(row: Sequence[Fragment]) -> Fragment:
    main = max(row, key=lambda each: len(each.text))
    gaps = [(after.left - before.right) / main.size for before, after in pairwise(row)]
    text = row[0].text + "".join(" " * (gap > 0.1) + each.text for gap, each in zip(gaps, row[1:], strict=True))
    length = sum(len(each.text) for each in row)
    bold = sum(each.bold * len(each.text) for each in row) / length
    monospaced = sum(each.monospaced * len(each.text) for each in row) / length
    # The gap after a bullet or a clause's number may be wide too.
    has_cells = any(gap > _CELL_GAP for gap in gaps[len(row[0].text) <= 5 :])
    return Fragment(text, row[0].left, row[-1].right, main.y, main.size, bold, monospaced, has_cells)
