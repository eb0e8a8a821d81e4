"""The blocks of an HTML tree. Markdown and DOCX are read through HTML too."""

import re
from collections.abc import Iterator

from lxml import etree, html

from sqg_data.documents.records import FORMULA, Block, UnreadableError

_HEADINGS = {f"h{level}": -level for level in range(1, 7)}
_BLOCKS = frozenset(
    """address article blockquote body caption center dd details div dl dt fieldset form header hr html legend li main
    ol p section summary table tbody td tfoot th thead tr ul""".split()  # noqa: SIM905
)
_NOT_PROSE = frozenset({"pre", "figure", "figcaption", "nav", "aside", "footer", "menu", "textarea", "xmp"})
_UNSEEN = frozenset(
    """audio button canvas del dialog head iframe noscript object rp rt s script select strike style svg template title
    video""".split()  # noqa: SIM905
)
_UNSEEN_STYLE = re.compile(r"line-through|display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
_STRIKING_RULE = re.compile(r"(?<![^{}])([^{}]*+)\{[^{}]*?line-through")
_CLASS_SELECTOR = re.compile(r"\s*\w*\.([\w-]+)\s*")
_NOT_PROSE_NAME = re.compile(
    r"(?:^|[-_])(?:caption|thumb|infobox|navbox|hatnote|sidebar|toc|breadcrumbs?|footnotes?|references|reflist"
    r"|bibliography|editsection|headerlink|sr-only|cookies?|copyright|legalnotice|byline)$",
    re.IGNORECASE,
)
_MATH_NAME = re.compile(r"math|katex|mathjax|texhtml|mwe-math-\S+|latex", re.IGNORECASE)
_NOTE_MARK = re.compile(r"\s*(?:\[[^\]]{1,40}\]\s*|[*†‡])+")
_DIGITS = str.maketrans("0123456789-", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻")
_LAYOUT_CELL_WORDS = 60  # a table that has a longer cell lays out a page, and holds no data
_LARGEST_FURNITURE = 0.5  # of the text: a page's wrapper may well have the class "has-sidebar"


def parse(markup: bytes, encoding: str | None = "utf-8") -> html.HtmlElement:
    """The tree, without comments. With no `encoding`, the page's own declaration counts."""
    parser = html.HTMLParser(encoding=encoding, remove_comments=True, remove_pis=True, no_network=True)
    try:
        tree = html.document_fromstring(markup, parser)
    except etree.LxmlError as error:
        raise UnreadableError("has no text.") from error
    if any(entry.type_name == "ERR_RESOURCE_LIMIT" for entry in parser.error_log):  # the rest was not parsed
        raise UnreadableError("is nested more than 256 deep, or has a text of over 10 MB. Save it as text or PDF.")
    return tree


def prune(tree: html.HtmlElement) -> None:
    """Remove what a reader does not see or is told to ignore, and empty what is not prose, leaving a `<pre>`."""
    struck = _striking_classes(tree)
    most = _LARGEST_FURNITURE * len(tree.text_content())
    pending = list(tree)
    while pending:
        element = pending.pop()
        names = f"{element.get('class', '')} {element.get('id', '')}".split()
        is_furniture = any(map(_NOT_PROSE_NAME.search, names)) and len(element.text_content()) < most
        if element.tag == "math" or any(map(_MATH_NAME.fullmatch, names)):
            _replace(element, "pre" if element.tag in _BLOCKS else "span", FORMULA)
        elif _is_unseen(element) or not struck.isdisjoint(names) or _is_note_mark(element) or _is_lone_link(element):
            element.drop_tree()
        elif element.tag in _NOT_PROSE or is_furniture or _is_table_of_data(element):
            _replace(element, "pre" if element.tag in _BLOCKS | _NOT_PROSE else "span", "")
        else:
            if element.tag == "sup" and element.text:
                element.text = element.text.translate(_DIGITS)  # or 10³ would read as 103
            pending.extend(element)


def blocks_of(tree: html.HtmlElement) -> Iterator[Block]:
    """The blocks of a pruned tree, in order."""
    pieces: list[str] = []
    for event, element in etree.iterwalk(tree, events=("start", "end")):
        tag = element.tag
        is_second_break = tag == "br" and event == "start" and "".join(pieces[-2:]).rstrip(" ").endswith("\n")
        if tag in _BLOCKS or tag in _HEADINGS or tag == "pre" or is_second_break:
            if text := "".join(pieces).strip():
                is_heading = event == "end" and tag in _HEADINGS
                yield Block(text, "heading", rank=_HEADINGS[tag]) if is_heading else Block(text)
            pieces.clear()
        if tag == "pre" and event == "start":
            yield Block("", "other")
        else:
            pieces.append((element.text or "\n" * (tag == "br")) if event == "start" else element.tail or "")


def _replace(element: html.HtmlElement, tag: str, text: str) -> None:
    element.clear(keep_tail=True)
    element.tag, element.text = tag, text


def _striking_classes(tree: html.HtmlElement) -> set[str]:
    """Word processors export struck-out text with a class of their own, which the page's style sheet defines."""
    rules = (rule for sheet in tree.iter("style") for rule in _STRIKING_RULE.findall(sheet.text or ""))
    return {match[1] for rule in rules for each in rule.split(",") if (match := _CLASS_SELECTOR.fullmatch(each))}


def _is_unseen(element: html.HtmlElement) -> bool:
    if element.tag == "body":  # which a script reveals
        return False
    return element.tag in _UNSEEN or "hidden" in element.attrib or bool(_UNSEEN_STYLE.search(element.get("style", "")))


def _is_note_mark(element: html.HtmlElement) -> bool:
    if element.tag != "sup":
        return False
    is_link = element.find(".//a") is not None or element.getparent().tag == "a"
    return is_link or bool(_NOTE_MARK.fullmatch(element.text_content()))


def _is_lone_link(element: html.HtmlElement) -> bool:
    """An entry of a menu, or of a table of contents."""
    parent = element.getparent()
    if element.tag != "a" or "href" not in element.attrib or parent.tag not in ("li", "dt", "dd", "p"):
        return False
    is_alone = element.getprevious() is None and element.getnext() is None
    return is_alone and not any(map(str.isalpha, f"{parent.text or ''}{element.tail or ''}"))


def _is_table_of_data(element: html.HtmlElement) -> bool:
    if element.tag != "table":
        return False
    cells = [len(cell.text_content().split()) for cell in element.iter("td", "th")]
    return len(cells) > 1 and max(cells) < _LAYOUT_CELL_WORDS
