"""Splitting a text of any length into chunks of the size of the passages that models train on."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from sqg_data.records import Passage, Span, Turn
from sqg_data.text import sentence_at, split_sentences, trim

MAX_TEXT_CHARACTERS = 5_000_000  # half as much again as War and Peace

# In characters. Nine CoQA passages in ten have from 870 to 2,100.
SHORTEST, USUAL, LONGEST = 900, 1500, 2400
_SHORTEST_REMAINDER = 300

_VISIBLE = re.compile(r"[^\s\ufeff]")
_PARAGRAPH_BREAK = re.compile(r"[^\S\n]*\n\s*\n")
_LINE_BREAK = re.compile(r"\n")
_SPACE = re.compile(r"\s")


def split_into_chunks(text: str) -> list[Span]:
    """Chunks of `text`, in order, that leave out only white space and byte-order marks."""
    chunks: list[Span] = []
    end = 0
    while visible := _VISIBLE.search(text, end):
        start = visible.start()
        end = len(text) if len(text) - start <= LONGEST else start + _best_cut(text[start : start + LONGEST])
        chunks.append(trim(text, Span(start, end)))
    return chunks


def with_answers(text: str, chunks: Sequence[Span], answers: Sequence[Span]) -> Iterator[Passage]:
    """A passage for each chunk in which an answer begins. A turn's id is its answer's index in `answers`."""
    routed: defaultdict[int, dict[int, Span]] = defaultdict(dict)
    for index, answer in enumerate(answers):
        routed[sentence_at(chunks, answer.start)][index] = answer
    for number, its_answers in routed.items():
        # An answer that crosses into the next chunk adds that chunk, so that its last sentence is whole.
        start = min(chunks[number].start, *(answer.start for answer in its_answers.values()))
        last_end = max(answer.end for answer in its_answers.values())
        end = max(last_end, chunks[sentence_at(chunks, last_end - 1)].end)
        passage = text[start:end]
        sentences = split_sentences(passage)
        turns = (
            Turn(index, "", at.of(text), at.start - start, at.end - start, sentence_at(sentences, at.start - start))
            for index, at in its_answers.items()
        )
        yield Passage(f"{start}:{end}", "text", passage, sentences, tuple(turns))


def _best_cut(window: str) -> int:
    """The break nearest to the usual length, of the strongest kind that gives a passage of a fair size."""
    sentence_ends = [sentence.end for sentence in split_sentences(window)]
    for breaks in (
        (end for end in sentence_ends if _PARAGRAPH_BREAK.match(window, end)),
        sentence_ends,
        map(re.Match.start, _LINE_BREAK.finditer(window)),
        map(re.Match.start, _SPACE.finditer(window)),
    ):
        if fair := [offset for offset in breaks if SHORTEST <= offset <= LONGEST - _SHORTEST_REMAINDER]:
            return min(fair, key=lambda offset: abs(offset - USUAL))
    return USUAL
