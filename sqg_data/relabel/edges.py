"""Where a span of whole words takes in the signs beside it."""

from sqg_data.records import Span

_LEADING_SIGNS = frozenset("$£€¥#@")
_TRAILING_SIGNS = frozenset("%°+#™®")
_PAIRS = ("()", "[]", "“”", '""')


def with_natural_edges(passage: str, span: Span, answer: str) -> Span:
    """`span` with the signs that the answer has too, as in "$5", and with the brackets that it leaves unpaired."""
    start, end = span.start, span.end
    while start > 0 and passage[start - 1] in _LEADING_SIGNS and passage[start - 1] in answer:
        start -= 1
    while end < len(passage) and passage[end] in _TRAILING_SIGNS and passage[end] in answer:
        end += 1
    for pair in _PAIRS:
        if sum(passage.count(mark, start, end) for mark in set(pair)) % 2:
            if passage.startswith(pair[1], end):
                end += 1
            elif passage.endswith(pair[0], 0, start):
                start -= 1
    return Span(start, end)
