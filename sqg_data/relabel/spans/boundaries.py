"""Adjusting a span's boundaries, so that it is a whole phrase."""

import re

from sqg_data.english.lexicon import (
    ARTICLES,
    AUXILIARIES,
    CONJUNCTIONS,
    POSSESSIVES,
    PREPOSITIONS,
    PRONOUNS,
    QUESTION_WORDS,
    STOP_WORDS,
)
from sqg_data.records import Span
from sqg_data.relabel.spans.fuzzy_match import FuzzyMatch
from sqg_data.relabel.spans.words import Words

_CURRENCIES = frozenset("$£€¥")
_LEADING_SIGNS = frozenset("#@")
_TRAILING_SIGNS = frozenset("%°+#™®")
_PAIRS = (("(", ")"), ("[", "]"), ("“", "”"), ('"', '"'))
_PAIRED_MARK = re.compile(f"[{re.escape(''.join(map(''.join, _PAIRS)))}]")
_INTERCHANGEABLE = (ARTICLES | POSSESSIVES, PRONOUNS, AUXILIARIES)
_DANGLING = ARTICLES | CONJUNCTIONS | PREPOSITIONS | (POSSESSIVES - {"her"}) | AUXILIARIES | QUESTION_WORDS
_NOT_SUBSTITUTES = (STOP_WORDS | QUESTION_WORDS) - {
    "he",
    "she",
    "they",
    "him",
    "them",
}  # a pronoun can stand for a name
_MAX_LINK_WORDS = 3  # stop words between two content words


def expand_to_phrase(passage: Words, match: FuzzyMatch, evidence: range) -> range:
    """The matched run, extended over the passage's substitutes for the answer's unmatched words.

    For "wed a tall prince", the match "tall prince" grows to "marry a tall prince".
    """
    matched = [index for index, key in enumerate(match.keys) if key in match.found]
    before, after = match.keys[: matched[0]][::-1], match.keys[matched[-1] + 1 :]
    start = _grow(passage, match.run[0], -1, before, evidence)
    last = _grow(passage, match.run[-1], +1, after, evidence)
    while last > match.run[-1] and passage.keys[last] in _DANGLING and passage.keys[last] != match.keys[-1]:
        last -= 1
    while start < match.run[0] and passage.keys[start] in ("and", "or", "but", "s"):
        start += 1
    while start > 0 and _are_joined(passage, start, is_new=start < match.run[0]):
        start -= 1
    while last + 1 in passage.whole and _are_joined(passage, last + 1, is_new=last > match.run[-1], found=match.found):
        last += 1
    return range(start, last + 1)


def without_dangling_words(passage: Words, run: range) -> range:
    while run and passage.keys[run[0]] in CONJUNCTIONS | {"s"}:
        run = run[1:]
    while run and passage.keys[run[-1]] in _DANGLING:
        run = run[:-1]
    return run


def with_signs(passage: str, span: Span, answer: str) -> Span:
    """`span` with its currency, the signs that the answer has too, and the brackets that it leaves unpaired."""
    start, end = span.start, span.end
    sign = passage[start - 1 : start]
    if sign in _CURRENCIES or (sign in _LEADING_SIGNS and sign in answer):
        start -= 1
    while end < len(passage) and passage[end] in _TRAILING_SIGNS and passage[end] in answer:
        end += 1
    if passage.startswith(".", end) and passage[max(end - 2, start)] == "." and passage[end - 1].isalpha():  # U.S.
        end += 1
    text = passage[start:end]
    for opening, closing in _PAIRS if _PAIRED_MARK.search(text) else ():
        if (opening in text or closing in text) and sum(map(text.count, {opening, closing})) % 2:
            if passage.startswith(closing, end):
                end += 1
            elif passage.startswith(("." + closing, "," + closing, "!" + closing, "?" + closing), end):
                end += 2
            elif passage.endswith(opening, 0, start):
                start -= 1
    return span if (start, end) == (span.start, span.end) else Span(start, end)


def _grow(passage: Words, edge: int, step: int, keys: list[str], evidence: range) -> int:
    """Move `edge` outwards by a word for each of `keys`: any content word, or a stop word of the same class."""
    for key in keys:
        ahead = _neighbours(passage, edge, step)
        if key not in STOP_WORDS and (len(key) > 1 or key.isdigit()):
            substitute = next((position for position in ahead if passage.keys[position] not in _NOT_SUBSTITUTES), None)
            if substitute is None or substitute not in evidence:
                break
            edge = substitute
        elif ahead and _interchangeable(key, passage.keys[ahead[0]]):
            edge = ahead[0]
    return edge


def _are_joined(passage: Words, position: int, *, is_new: bool, found: frozenset[str] = frozenset()) -> bool:
    """Whether a boundary before `position` would split a compound, or a name that the span has just grown into."""
    gap = passage.gap_before(position)
    if gap != " ":
        return gap == "-"
    is_name = all(
        passage.written(word).istitle() and passage.keys[word] not in STOP_WORDS for word in (position - 1, position)
    )
    return is_name and (is_new or passage.keys[position] in found)


def _neighbours(passage: Words, edge: int, step: int) -> list[int]:
    """The next few positions beyond `edge`, as far as any punctuation."""
    positions = []
    for position in range(edge + step, edge + step * (_MAX_LINK_WORDS + 2), step):
        if position not in passage.whole or passage.gap_before(max(position, position - step)) not in ("", " ", "-"):
            break
        positions.append(position)
    return positions


def _interchangeable(key: str, other: str) -> bool:
    return key == other or any(key in group and other in group for group in _INTERCHANGEABLE)
