"""From a file, or its bytes, to passages of English prose."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from sqg_data.documents.finding import STANDARD_INPUT
from sqg_data.documents.formats import BYTES_INSPECTED, Format, format_of
from sqg_data.documents.language import in_english
from sqg_data.documents.page_ranges import PageRanges
from sqg_data.documents.passages import pack
from sqg_data.documents.pdf.reader import read_pdf
from sqg_data.documents.plain import decode, read_plain
from sqg_data.documents.prose import keep_prose
from sqg_data.documents.records import Block, Document, Excerpt, UnreadableError
from sqg_data.documents.words import mend_words
from sqg_data.errors import SqgError
from sqg_data.io.files import MEBIBYTE, open_binary

MAX_BYTES: dict[Format, int] = {
    "pdf": 256 * MEBIBYTE,
    "docx": 256 * MEBIBYTE,
    "html": 32 * MEBIBYTE,
    "text": 16 * MEBIBYTE,
    "markdown": 16 * MEBIBYTE,
}


def name_of(path: Path) -> str:
    """The path as text that can be stored. A name on disk need not be valid Unicode."""
    return "Standard input" if path == STANDARD_INPUT else str(path).encode(errors="replace").decode()


def read_bytes(path: Path) -> bytes:
    """A document's content, unpacked if it is gzip. `-` is standard input. Reading stops just past the limit."""
    if path == STANDARD_INPUT:
        if sys.stdin is None or sys.stdin.isatty():
            raise SqgError("There is no text to ask about. Name a file or a folder, or pipe a text in.")
        return _read_within_limit(name_of(path), sys.stdin.buffer)
    try:
        if path.is_dir():  # one that `find_documents` could not enter
            raise SqgError(f"{path} is a folder that may not be read. Check its permissions.")
        with open_binary(path) as stream:
            return _read_within_limit(name_of(path), stream)
    except OSError as error:
        raise SqgError(f"{path} could not be read: {error.strerror}.") from error


def read_document(name: str, content: bytes, pages: PageRanges | None = None) -> Document:
    """The prose of the document called `name`. If there is none, an `UnreadableError` names it and says why."""
    warnings: list[str] = []
    with naming(name):
        blocks = _blocks(name, content, pages, warnings)
        prose = keep_prose(in_english(mend_words(blocks), warnings), warnings)
    passages = tuple(Excerpt(name, page, text) for page, text in pack(prose))
    return Document(name, passages, tuple(f"{name}: {warning}" for warning in warnings))


@contextmanager
def naming(name: str) -> Iterator[None]:
    """Gives a reader's error its subject."""
    try:
        yield
    except UnreadableError as error:
        raise UnreadableError(f"{name} {error}") from error


def checked_format(name: str, content: bytes) -> Format:
    kind = format_of(name, content)
    if len(content) > MAX_BYTES[kind]:
        raise UnreadableError(f"is larger than the limit of {MAX_BYTES[kind] // MEBIBYTE} MiB. Divide it.")
    return kind


def _read_within_limit(name: str, stream: IO[bytes]) -> bytes:
    head = stream.read(BYTES_INSPECTED)
    try:
        limit = MAX_BYTES[format_of(name, head)]
    except UnreadableError:
        return head  # which is enough for `read_document` to say why
    return head + stream.read(limit + 1 - len(head))


def _blocks(name: str, content: bytes, pages: PageRanges | None, warnings: list[str]) -> list[Block]:
    if not content.strip():
        raise UnreadableError("is empty.")
    kind = checked_format(name, content)
    if kind == "pdf":
        return read_pdf(content, pages or PageRanges(), warnings)
    if pages:
        warnings.append("only a PDF has pages to choose from, so all of it is read.")
    if kind == "text":
        return read_plain(decode(content))
    from sqg_data.documents import markup  # needs the extra, which plain text does not

    return {"markdown": markup.read_markdown, "html": markup.read_web_page, "docx": markup.read_docx}[kind](content)
