"""Exact matching of an answer, by characters or by normalized words."""

import re

from sqg_data.records import Span
from sqg_data.relabel.spans.words import Words

_CONTEXT_WORDS = 12
_EDGE_PUNCTUATION = " \t\r\n.,;:!?\"'“”‘’"
# Between two characters of one word, number or number phrase: "don|'t", "3|.5", "twenty-|five".
_INSIDE_WORD = re.compile(
    r"""
      (?<=[^\W_])(?=[^\W_]|['’](?!s\b)[^\W_]) | (?<=[^\W_]['’])(?=[^\W_])
    | (?=[\u0300-\u036f]) | (?<=[\u0300-\u036f])(?=[^\W_])
    | (?<=\d)(?=[.,:]\d) | (?<=\d[.,:])(?=\d) | (?<=ty-) | (?<=ty)(?=-\w)
    """,
    re.VERBOSE,
)


def exact_matches(passage: str, answer: str, evidence: Span) -> list[Span]:
    """Where `evidence` contains `answer` as whole words, ignoring case. It settles most turns with no tokenizing."""
    quote, region = answer.strip(_EDGE_PUNCTUATION).lower(), evidence.of(passage)
    lowered = region.lower()
    if not quote or len(lowered) != len(region):  # lowering "İ" would shift the offsets
        return []
    found = []
    offset = lowered.find(quote)
    while offset >= 0:
        start = evidence.start + offset
        if not _INSIDE_WORD.match(passage, start) and not _INSIDE_WORD.match(passage, start + len(quote)):
            found.append(Span(start, start + len(quote)))
        offset = lowered.find(quote, offset + len(quote))
    return found


def truncated_match(passage: str, answer: str, evidence: Span) -> Span | None:
    """Where the answer was pasted from evidence that cuts a word short: "om and Ann" for "Tom and Ann"."""
    quote, region = answer.strip(), evidence.of(passage)
    if len(quote) < 3 or quote[-2].isspace():  # one letter of the next word is a slip, not a word
        return None
    if region.startswith(quote) and _INSIDE_WORD.match(passage, evidence.start):
        return Span(evidence.start, evidence.start + len(quote))
    if region.endswith(quote) and _INSIDE_WORD.match(passage, evidence.end):
        return Span(evidence.end - len(quote), evidence.end)
    return None


def exact_runs(passage: Words, keys: list[str]) -> list[range]:
    """Every run with these keys, in order."""
    runs, start = [], -1
    for _ in range(passage.keys.count(keys[0])):
        start = passage.keys.index(keys[0], start + 1)
        if passage.keys[start : start + len(keys)] == keys:
            runs.append(range(start, start + len(keys)))
    return runs


def words_outside(run: range, region: range) -> int:
    """How far `run` reaches beyond `region`: 0 if it is inside."""
    return max(region.start - run.start, run.stop - region.stop, 0)


def shared_context(passage: Words, run: range, question: Words) -> int:
    """How many of the question's content words are near `run`."""
    around = passage.keys[max(run.start - _CONTEXT_WORDS, 0) : run.stop + _CONTEXT_WORDS]
    return len(question.content.intersection(around))
