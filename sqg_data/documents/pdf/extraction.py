"""A script that reads a PDF on standard input, and prints a line of JSON for each page with the text on it.

It runs in a process of its own because PDFium is native code that is not thread-safe, and that a damaged file can crash
or a small one can fill the memory with. It imports nothing of the toolkit's.
"""

import ctypes
import json
import math
import re
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

import pypdfium2 as pdfium
import pypdfium2.raw as raw

MAX_BYTES = 2**30
MAX_SECONDS_A_PAGE = 15

_WIDEST_SPACE = 0.8  # ems; the gap between columns can be as narrow as 1
_MONOSPACED = re.compile(r"(?i)mono(?!type)|monl|courier|consol|menlo|typewriter|cm\w?tt|sftt|txtt|lettergothic")
_BOLD = re.compile(r"(?i)bold|black|heavy|demi|-medi|cmbx|sfbx")
_MATH = re.compile(r"(?i)cm(?:mi|sy|ex)|math|ms[ab]m|[tp]x(?:mi|sy)")
_BEFORE_A_POWER = re.compile(r"(?:\d[\d,]*0|\b(?:[kcm]?m|ft|mi))$")
_RAISED = str.maketrans("0123456789-−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁻")


class Style(NamedTuple):
    size: float
    direction: complex
    font: str


class Glyph(NamedTuple):
    """`text` begins with a space if one comes before it. `y` is the baseline, and grows down the page."""

    text: str
    left: float
    right: float
    y: float
    style: Style


def main(ranges: list[list[int]]) -> None:
    _limit("RLIMIT_CORE", 0)
    _limit("RLIMIT_DATA", MAX_BYTES)
    _limit("RLIMIT_CPU", 4 * MAX_SECONDS_A_PAGE)
    try:
        document = pdfium.PdfDocument(sys.stdin.buffer.read())
    except pdfium.PdfiumError as error:
        print(json.dumps({"locked": error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY)}))
        return
    print(json.dumps({"pages": len(document)}))
    for number in range(1, len(document) + 1):
        if any(first <= number <= last for first, last in ranges):
            _limit("RLIMIT_CPU", math.ceil(time.process_time()) + MAX_SECONDS_A_PAGE)
            with suppress(pdfium.PdfiumError):  # the reader notices which pages are missing
                page = document[number - 1]
                fragments = [_described(run) for run in _runs(_glyphs(page))]
                is_drawn = raw.FPDFPage_CountObjects(page) > 0
                print(json.dumps({"number": number, "fragments": fragments, "is_drawn": is_drawn}))
                page.close()


def _limit(name: str, value: int) -> None:
    with suppress(ImportError, ValueError, OSError):  # Windows has no limits, and a lower one may be set already
        import resource

        resource.setrlimit(getattr(resource, name), (value, resource.getrlimit(getattr(resource, name))[1]))


def _glyphs(page: Any) -> list[Glyph]:
    """The glyphs that run in the page's main direction, in the order of drawing."""
    text_page, strokes = page.get_textpage(), _strokes(page)
    handle, box, x, y = text_page.raw, raw.FS_RECTF(), ctypes.c_double(), ctypes.c_double()
    glyphs: list[Glyph] = []
    styles: dict[bytes, Style] = {}
    space = ""
    for index in range(text_page.count_chars()):
        character = chr(min(raw.FPDFText_GetUnicode(handle, index), sys.maxunicode))
        if character in " \t\r\n\xa0":
            space = space if character in "\r\n" else " "
            continue
        if (drawn_by := bytes(raw.FPDFText_GetTextObject(handle, index))) not in styles:
            styles[drawn_by] = _style(handle, index)
        style = styles[drawn_by]
        if character in "\x02\ufffe":  # PDFium's marks for a hyphen at a line's end
            character = "-"
        elif style.font and raw.FPDFText_HasUnicodeMapError(handle, index):
            character = "\ufffd"
        raw.FPDFText_GetLooseCharBox(handle, index, box)
        raw.FPDFText_GetCharOrigin(handle, index, x, y)
        origin = complex(x.value, y.value) / style.direction
        ends = (
            (complex(box.left, box.bottom) / style.direction).real,
            (complex(box.right, box.top) / style.direction).real,
        )
        glyph = Glyph(space + character, min(ends), max(ends), -origin.imag, style)
        if math.isfinite(sum(ends) + glyph.y):  # one that is struck out keeps its place, or a table's gap would appear
            glyphs.append(glyph._replace(text=f"{space}\u200b") if _is_struck(glyph, strokes) else glyph)
        space = ""
    directions = Counter(glyph.style.direction for glyph in glyphs)
    main_direction = max(directions, key=directions.__getitem__, default=1)
    return [glyph for glyph in glyphs if glyph.style.direction == main_direction and glyph.style.size]


def _style(handle: Any, index: int) -> Style:
    matrix, name = raw.FS_MATRIX(), ctypes.create_string_buffer(256)
    raw.FPDFText_GetMatrix(handle, index, matrix)
    raw.FPDFText_GetFontInfo(handle, index, name, len(name), None)
    size = abs(raw.FPDFText_GetFontSize(handle, index)) * math.hypot(matrix.c, matrix.d)
    angle = round(math.atan2(matrix.b, matrix.a) / (math.pi / 8)) % 16 * math.pi / 8  # a scan may be a little askew
    direction = complex(round(math.cos(angle), 3), round(math.sin(angle), 3))
    return Style(round(size, 1), direction, name.value.decode(errors="replace"))


def _strokes(page: Any) -> dict[int, list[tuple[float, float]]]:
    """The left and right ends of the level lines drawn on the page, and of its strike-out annotations, by `y`."""
    boxes = [path.get_bounds() for path in page.get_objects([raw.FPDF_PAGEOBJ_PATH], max_depth=1)]
    boxes = [box for box in boxes if box[3] - box[1] < 2.5]
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation, quad = raw.FPDFPage_GetAnnot(page, index), raw.FS_QUADPOINTSF()
        if raw.FPDFAnnot_GetSubtype(annotation) == raw.FPDF_ANNOT_STRIKEOUT:
            for part in range(raw.FPDFAnnot_CountAttachmentPoints(annotation)):
                raw.FPDFAnnot_GetAttachmentPoints(annotation, part, quad)
                boxes.append((quad.x1, quad.y3, quad.x2, quad.y1))
        raw.FPDFPage_CloseAnnot(annotation)
    strokes = defaultdict(list)
    for left, bottom, right, top in boxes:
        strokes[round(-(bottom + top) / 2)].append((left, right))
    return strokes


def _is_struck(glyph: Glyph, strokes: dict[int, list[tuple[float, float]]]) -> bool:
    if not strokes or glyph.style.direction != 1 or glyph.style.size > 100:
        return False
    middle = (glyph.left + glyph.right) / 2
    heights = range(round(glyph.y - 0.45 * glyph.style.size), round(glyph.y - 0.15 * glyph.style.size) + 1)
    return any(left < middle < right for y in heights for left, right in strokes.get(y, ()))


def _runs(glyphs: list[Glyph]) -> Iterator[list[Glyph]]:
    """Glyphs that follow each other on a line, with no gap wider than a space."""
    run: list[Glyph] = []
    for glyph in glyphs:
        if run:
            last, em = run[-1], max(glyph.style.size, run[-1].style.size)
            gap = (glyph.left - last.right) / em
            if abs(glyph.y - last.y) > 0.6 * em or not -1.5 < gap < _WIDEST_SPACE:
                yield run
                run = []
            elif gap > 0.2 and glyph.y != last.y:  # after a superscript, PDFium gives a line break for a space
                glyph = glyph._replace(text=f" {glyph.text[-1]}")
        run.append(glyph)
    if run:
        yield run


def _described(run: list[Glyph]) -> dict[str, object]:
    """The fields of a `Fragment`. The marks of footnotes are left out, and a formula's letters become U+FFFC."""
    size = Counter(glyph.style.size for glyph in run).most_common(1)[0][0]
    y = next(glyph.y for glyph in run if glyph.style.size == size)
    fonts = Counter(glyph.style.font for glyph in run)
    of_formulas = set(filter(_MATH.search, fonts))
    text = ""
    for glyph in run:
        if glyph.style.font in of_formulas and glyph.text[-1].isalpha():
            text += f"{glyph.text[:-1]}\ufffc"
        elif glyph.style.size > 0.85 * size or y - glyph.y < 0.2 * size or glyph.text[-1].isalpha():
            text += glyph.text
        elif _BEFORE_A_POWER.search(text[-20:].rstrip("⁰¹²³⁴⁵⁶⁷⁸⁹⁻")):
            text += glyph.text.translate(_RAISED)
    return {
        "text": text.strip().encode("utf-16", "surrogatepass").decode("utf-16", "replace"),
        "left": run[0].left,
        "right": run[-1].right,
        "y": y,
        "size": size,
        "bold": sum(count for font, count in fonts.items() if _BOLD.search(font)) / len(run),
        "monospaced": sum(count for font, count in fonts.items() if _MONOSPACED.search(font)) / len(run),
    }


if __name__ == "__main__":
    main(json.loads(sys.argv[1]))
