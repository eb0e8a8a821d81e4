import sys
import zlib

import pytest

from sqg_data.documents.page_ranges import PageRanges
from sqg_data.documents.reading import read_document
from sqg_data.documents.records import UnreadableError
from sqg_data.errors import SqgError
from tests.documents import LOCK, PICTURE, as_pdf, lines

MILL = "The mill was built in 1832 by Ida Brandt."


def read(content, pages=None):
    return read_document("a.pdf", content, pages and PageRanges.parse(pages))


def passages(content, pages=None):
    return [(passage.page, passage.text) for passage in read(content, pages).passages]


def test_a_paragraph_goes_on_past_a_footnote_into_the_next_column():
    left = [
        "The mill at Norhaven was built in",
        "1832 by Ida Brandt, who ran it for",
        "forty years and sold it to Mar-",
    ]
    right = ["garet Hale, a teacher from the town", "of Leeds, who closed it in 1901."]
    page = (
        lines(*right, x=320)
        + lines("A History of the Mill at Norhaven and of Those Who Ran It", y=740, size=16)
        + lines(*left)
        + lines("Some say that it was built later.", y=100, size=8)
        + lines("The whole page is spanned by this sentence, which comes after both of the columns.", y=60)
    )
    ((_, text),) = passages(as_pdf(page))
    assert text.startswith(" ".join(left + right).replace("- ", ""))
    assert text.endswith("1901.\n\nThe whole page is spanned by this sentence, which comes after both of the columns.")


def book():
    bodies = [
        ["The ferry to Skarra leaves the north pier at seven and"],
        ["carries twelve cars. The crossing takes an hour."],
        [MILL],
    ]
    header = "This is the story of the town."
    return [
        lines(header, y=760) + lines(*body) + lines(f"Page {number} of 3", y=40)
        for number, body in enumerate(bodies, 1)
    ]


def test_pages_lose_their_headers_and_a_sentence_belongs_where_it_begins():
    ferry = (1, "The ferry to Skarra leaves the north pier at seven and carries twelve cars.")
    assert passages(as_pdf(*book())) == [ferry, (2, "The crossing takes an hour."), (3, MILL)]
    assert passages(as_pdf(*book()), "1,3-") == [ferry, (3, MILL)]


def test_code_tables_marks_stamps_and_struck_out_words_are_left_out():
    page = (
        "BT /roman 11 Tf 72 700 Td (The mill was built in ) Tj ET BT /roman 11 Tf 175 700 Td (1823) Tj ET "
        "175 703 25 0.6 re f BT /roman 11 Tf 203 700 Td (1832 by Ida Brandt.) Tj /roman 7 Tf 4 Ts (12) Tj 0 Ts ET "
        + lines("Print the speed of the wheel.", y=660, font="code")
        + "".join(lines("It is a cell.", x=x, y=620) for x in (72, 200, 330))
        + "BT /roman 11 Tf 0 1 -1 0 30 300 Tm (This is a stamp.) Tj ET "
        + lines("References", y=500, font="bold")
        + lines("The mill and the town that it made. London.", y=480)
    )
    assert passages(as_pdf(page)) == [(1, MILL)]


def test_a_page_that_is_turned_on_its_side():
    assert passages(as_pdf(f"0 1 -1 0 792 0 cm {lines('The mill was built in', '1832 by Ida Brandt.')}")) == [(1, MILL)]


def test_scanned_pages_among_others_are_named():
    (warning,) = read(as_pdf(PICTURE, lines(MILL), "", PICTURE)).warnings
    assert "only pictures (1, 4)" in warning


@pytest.mark.parametrize(
    ("content", "pages", "reason"),
    [
        (as_pdf(PICTURE), None, "as a scan does"),
        (as_pdf(lines(MILL), trailer=LOCK), None, "is locked with a password"),
        (as_pdf(lines(MILL))[:60], None, "is damaged or cut short"),
        (as_pdf(lines(MILL)), "2-5", "ends at page 1"),
    ],
    ids=["scan", "locked", "cut short", "too few pages"],
)
def test_refusals(content, pages, reason):
    with pytest.raises(UnreadableError, match=f"a.pdf .*{reason}"):
        read(content, pages)


@pytest.mark.skipif(sys.platform != "linux", reason="the limit on memory is Linux's")
def test_a_page_that_unpacks_to_gigabytes_is_refused():
    packer = zlib.compressobj()
    start, block = (packer.compress(b"q " * 2**19) + packer.flush(zlib.Z_FULL_FLUSH) for _ in range(2))
    with pytest.raises(UnreadableError, match="past the limits"):
        read(as_pdf(start + block * 3000))


@pytest.mark.parametrize("text", ["", "0", "5-3", "3-x", "1,,2", "-4"])
def test_a_bad_range(text):
    with pytest.raises(SqgError, match="not a range of pages"):
        PageRanges.parse(text)
