"""Finding where a text quotes some words, however the two are typeset."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache, lru_cache

from sqg_data.records import Span

MAX_LOOSE_MATCH_WORDS = 300  # in repetitive text, a loose match takes quadratic time
EDGE_PUNCTUATION = " .,;:!?\"'“”‘’«»"

# Chinese, Japanese and Thai put no space between words, so a word may begin or end at any of their characters.
_WORD_CHARACTER = re.compile(r"[^\W\u0e00-\u0eff\u2e80-\u9fff\uf900-\ufaff]")
_HYPHEN_IN_WORD = re.compile(r"(?<=[^\W\d_])[-‐‑\xad](?:[^\S\n]*\n\s*)?(?=[^\W\d_])")  # perhaps at a line's end
_PLAIN_MARKS = {mark: plain for plain, marks in {"'": "‘’ʼ´`", '"': "“”„«»", "-": "‐‑–—−"}.items() for mark in marks}


def occurrences(text: str, quote: str, *, inside_words: bool = False) -> list[Span]:
    """Every place of the strictest kind of match that `quote` has. White space may always differ.

    The kinds are: as written; in any case; with other typography; without the punctuation at its edges; and, if it is
    allowed, `inside_words`. A very long quote must match exactly.
    """
    if len(quote.split()) > MAX_LOOSE_MATCH_WORDS:
        return [Span(*match.span()) for match in re.finditer(re.escape(quote), text)]
    return next(filter(None, _matches_by_kind(text, quote, inside_words)), [])


def nearest(spans: list[Span], offset: int) -> Span | None:
    return min(spans, key=lambda span: abs(span.start - offset), default=None)


def _matches_by_kind(text: str, quote: str, inside_words: bool) -> Iterator[list[Span]]:
    yield _matches(text, quote)
    yield _matches(text, quote, re.IGNORECASE)
    yield _matches_in_any_typography(text, quote)
    if inside_words:
        yield _matches(text, quote, re.IGNORECASE, whole_words=False)
    yield _matches_in_any_typography(text, quote.strip(EDGE_PUNCTUATION))


def _matches(text: str, quote: str, flags: int = 0, *, whole_words: bool = True) -> list[Span]:
    if not (words := quote.split()):
        return []
    pattern, spans, position = re.compile(r"\s+".join(map(re.escape, words)), flags), [], 0
    while match := pattern.search(text, position):
        is_cut = whole_words and any(_is_inside_word(text, edge) for edge in match.span())
        position = match.start() + 1 if is_cut else match.end()
        if not is_cut:
            spans.append(Span(*match.span()))
    return spans


def _is_inside_word(text: str, offset: int) -> bool:
    return bool(offset and _WORD_CHARACTER.match(text, offset - 1) and _WORD_CHARACTER.match(text, offset))


def _matches_in_any_typography(text: str, quote: str) -> list[Span]:
    plain, origins = _plain_form(text)
    spans = []
    for span in _matches(plain, _plain_form(quote)[0]):
        end = origins[span.end - 1] + 1
        while end < len(text) and unicodedata.combining(text[end]):
            end += 1
        spans.append(Span(origins[span.start], end))
    return spans


@lru_cache(maxsize=4)  # a passage's turns come one after another
def _plain_form(text: str) -> tuple[str, list[int]]:
    """`text` without case, accents, ligatures, curly quotes or hyphens in words, and each character's offset in it."""
    pieces = list(map(_plain_character, text))
    for hyphen in _HYPHEN_IN_WORD.finditer(text):
        pieces[hyphen.start() : hyphen.end()] = [""] * len(hyphen[0])
    return "".join(pieces), [offset for offset, piece in enumerate(pieces) for _ in piece]


@cache
def _plain_character(character: str) -> str:
    parts = unicodedata.normalize("NFKD", _PLAIN_MARKS.get(character, character)).casefold()
    return "".join(part for part in parts if not unicodedata.combining(part) and unicodedata.category(part) != "Cf")
