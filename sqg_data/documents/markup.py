"""The readers of Markdown, web pages and DOCX."""

import codecs
import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from sqg_data.documents.elements import blocks_of, parse, prune
from sqg_data.documents.plain import decode
from sqg_data.documents.records import Block, UnreadableError
from sqg_data.io.files import MEBIBYTE

MAX_UNPACKED_BYTES = 64 * MEBIBYTE  # of a DOCX file's XML; a novel has 5

_WORD = re.compile(r"[^\W_]+")
_RUN_OF_WORDS = 3
# Browsers read Latin-1 as Windows-1252, which has quotes and dashes in place of these control codes.
_AS_WINDOWS = {code: bytes([code]).decode("cp1252", "replace") for code in range(0x80, 0xA0)}
_DIRECTIVE = re.compile(r"^[ \t]*(?::::|!!! |\{[{%]).*$", re.MULTILINE)  # of site generators, on a line of its own
_NOTE_IN_WORD = "//li[starts-with(@id, 'footnote-') or starts-with(@id, 'endnote-')]"
_NOT_PROSE_STYLE = re.compile(r"(?i)caption|^toc|^table of|bibliograph|code|preformatted|verbatim|^index|subtitle")
_MONOSPACED = re.compile(r"(?i)mono|courier|consolas|menlo")


def read_markdown(content: bytes) -> list[Block]:
    from markdown_it import MarkdownIt
    from mdit_py_plugins.dollarmath import dollarmath_plugin
    from mdit_py_plugins.footnote import footnote_plugin
    from mdit_py_plugins.front_matter import front_matter_plugin

    markdown = MarkdownIt("commonmark").enable(["table", "strikethrough"]).use(front_matter_plugin).use(footnote_plugin)
    markdown.use(dollarmath_plugin, allow_space=False, allow_digits=False)  # so that "$5 or $6" is no formula
    tree = parse(markdown.render(_DIRECTIVE.sub("", decode(content))).encode())
    prune(tree)
    return list(blocks_of(tree))


def read_web_page(content: bytes) -> list[Block]:
    """Trafilatura says where the page's main text begins and ends. Its own output can lack much of what is between."""
    with warnings.catch_warnings(action="ignore"):  # about proxies, for the downloads that we never ask of it
        import trafilatura

    if b"\0" in content and not content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise UnreadableError("is damaged, or is not a web page. Fetch or save it again.")
    is_utf8 = len(content.decode(errors="ignore").encode()) == len(content)
    tree = parse(content, "utf-8" if is_utf8 else None)
    prune(tree)
    blocks = [replace(block, text=block.text.translate(_AS_WINDOWS)) for block in blocks_of(tree)]
    main = set(_runs_of_words(trafilatura.extract(tree, include_comments=False, favor_recall=True, fast=True) or ""))

    def is_main(block: Block) -> bool:
        found = [run in main for run in _runs_of_words(block.text)]
        return 2 * sum(found) > len(found)

    inside = [index for index, block in enumerate(blocks) if is_main(block)] or [0, len(blocks)]
    return [
        block for index, block in enumerate(blocks) if inside[0] <= index <= inside[-1] or block.kind != "paragraph"
    ]


def read_docx(content: bytes) -> list[Block]:
    import mammoth

    try:
        _check_archive(zipfile.ZipFile(io.BytesIO(content)))
        converted = mammoth.convert_to_html(
            io.BytesIO(content),
            convert_image=lambda image: [],
            transform_document=mammoth.transforms.paragraph(_restyled),
            style_map="p.NotProse => pre\np[style-name='Title'] => h1:fresh",
            include_embedded_style_map=False,
            external_file_access=False,
        )
    except UnreadableError:
        raise
    except Exception as error:  # mammoth passes on whatever its ZIP and XML layers raise
        raise UnreadableError("is damaged, or is not a DOCX file. Fetch or save it again.") from error
    tree = parse(converted.value.encode())
    for note in tree.xpath(_NOTE_IN_WORD):
        note.drop_tree()
    prune(tree)
    return list(blocks_of(tree))


def _runs_of_words(text: str) -> Iterator[int]:
    words = _WORD.findall(text)
    return (hash(tuple(words[start : start + _RUN_OF_WORDS])) for start in range(len(words) - _RUN_OF_WORDS + 1))


def _check_archive(archive: zipfile.ZipFile) -> None:
    """Pictures are never unpacked, and `zipfile` gives no more of a member than its declared size."""
    if not any(name.startswith("word/") for name in archive.namelist()):
        raise UnreadableError("is an archive, but not a DOCX file. Unpack it, or save it as DOCX or PDF.")
    parts = (each for each in archive.infolist() if each.filename.endswith((".xml", ".rels")) or _is_xml(archive, each))
    if sum(part.file_size for part in parts) > MAX_UNPACKED_BYTES:
        raise UnreadableError(f"unpacks to more than the limit of {MAX_UNPACKED_BYTES // MEBIBYTE} MiB. Divide it.")


def _is_xml(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bool:
    """A part can have any name."""
    with archive.open(member) as stream:
        return stream.read(16).lstrip(b"\xef\xbb\xbf\xfe\xff\0 \t\r\n")[:1] in (b"<", b"")


def _restyled(paragraph: Any) -> Any:
    """Gives captions, contents and code one style, which the style map then names."""
    fonts = [getattr(child, "font", None) or "" for child in paragraph.children if getattr(child, "children", None)]
    if _NOT_PROSE_STYLE.search(paragraph.style_name or "") or (fonts and all(map(_MONOSPACED.search, fonts))):
        return paragraph.copy(style_id="NotProse", style_name=None, numbering=None)
    return paragraph
