"""Telling a document's format, from its first bytes where they say, and else from its name."""

import re
from pathlib import Path
from typing import Literal

from sqg_data.documents.records import UnreadableError
from sqg_data.io.files import format_suffix

Format = Literal["text", "markdown", "html", "pdf", "docx"]

SUFFIXES: dict[str, Format] = {
    ".txt": "text",
    ".md": "markdown",
    ".markdown": "markdown",
    ".html": "html",
    ".htm": "html",
    ".xhtml": "html",
    ".pdf": "pdf",
    ".docx": "docx",
}
UNSUPPORTED_SUFFIXES = frozenset({".doc", ".odt", ".rtf", ".pages", ".epub", ".ppt", ".pptx", ".odp", ".mhtml"})
BYTES_INSPECTED = 1024

_PDF = re.compile(rb"(?:\A|[\r\n])(?:\xef\xbb\xbf)?%PDF-\d")
_WEB_PAGE = re.compile(rb"(?is)(?:\xef\xbb\xbf)?\s*(?:<\?xml[^>]*>\s*)?<(?:!doctype\s+html|html[\s>])")
_ZIP, _COMPOUND_FILE, _RICH_TEXT = b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"{\\rtf"
_SOMETIMES_TEXT = frozenset({".doc", ".rtf"})  # the real formats are told by their first bytes


def format_of(name: str, head: bytes) -> Format:
    """The format of the document that begins with `head`. Whatever is not recognised is taken for text."""
    suffix = format_suffix(Path(name))
    named = SUFFIXES.get(suffix, "text")
    if _PDF.search(head[:BYTES_INSPECTED]):
        return "pdf"
    if named == "docx" and head.startswith(_COMPOUND_FILE):
        raise UnreadableError("is locked with a password, or is in Word's old format. Save a copy as plain .docx.")
    if suffix in UNSUPPORTED_SUFFIXES - _SOMETIMES_TEXT or head.startswith((_COMPOUND_FILE, _RICH_TEXT)):
        raise UnreadableError("is in a format that is not read. Save it as DOCX, PDF, HTML, Markdown or text.")
    if head.startswith(_ZIP):
        return "docx"
    if named in ("pdf", "docx"):
        raise UnreadableError(f"is damaged, or is not a {named.upper()} file. Fetch or save it again.")
    return "html" if _WEB_PAGE.match(head) else named
