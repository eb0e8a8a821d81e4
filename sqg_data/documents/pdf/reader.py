"""The blocks of a PDF, or the reason why it has none."""

import json
import subprocess
import sys
from importlib import import_module
from pathlib import Path
from typing import Any

from sqg_data.documents.page_ranges import PageRanges
from sqg_data.documents.pdf.layout import Fragment, columns_of, without_margins
from sqg_data.documents.pdf.paragraphs import blocks_of
from sqg_data.documents.records import Block, UnreadableError
from sqg_data.notices import listed

_SCRIPT = Path(__file__).with_name("extraction.py")
_NEIGHBOURS = 4  # pages read around those chosen, which show the running headers, and end a page's last sentence
_OCR = "Add a text layer with OCR, as `ocrmypdf` does."


def read_pdf(content: bytes, chosen: PageRanges, warnings: list[str]) -> list[Block]:
    count, records = _extract(content, [(first - _NEIGHBOURS, last + _NEIGHBOURS) for first, last in chosen.ranges])
    if not (numbers := [number for number in range(1, count + 1) if number in chosen]):
        raise UnreadableError(f"ends at page {count}, before the pages chosen.")
    pages = {page["number"]: [Fragment(**each) for each in page["fragments"] if each["text"]] for page in records}
    drawn = {page["number"] for page in records if page["is_drawn"]}
    damaged = [number for number in numbers if number not in pages]
    pictures = [number for number in numbers if number in drawn and not pages[number]]
    if damaged == numbers:
        raise UnreadableError("is damaged: none of its pages opens. Fetch or save it again.")
    if not any(pages.get(number) for number in numbers):
        raise UnreadableError(f"has pictures but no text, as a scan does. {_OCR}" if pictures else "has no text.")
    if damaged:
        warnings.append(f"left out the pages that are damaged ({listed(map(str, damaged))}).")
    if pictures:
        warnings.append(f"left out the pages that are only pictures ({listed(map(str, pictures))}). {_OCR}")
    columns = [(number, lines) for number, page in without_margins(pages).items() for lines in columns_of(page)]
    return [block for block in blocks_of(columns) if block.page and block.page in chosen]


def _extract(content: bytes, ranges: list[tuple[int, int]]) -> tuple[int, list[Any]]:
    """The number of pages, and the records of those in `ranges`."""
    import_module("pypdfium2")  # so that a missing extra is not taken for a damaged file
    command = [sys.executable, "-P", str(_SCRIPT), json.dumps(ranges)]
    extraction = subprocess.run(command, input=content, capture_output=True, check=False)
    if extraction.returncode:
        raise UnreadableError("is damaged, or has a page past the limits of time and memory. Print it to a new PDF.")
    header, *pages = map(json.loads, extraction.stdout.splitlines())
    if header.get("locked"):
        raise UnreadableError("is locked with a password. Save a copy without one.")
    if "pages" not in header:
        raise UnreadableError("is damaged or cut short. Fetch or save it again.")
    return header["pages"], pages
