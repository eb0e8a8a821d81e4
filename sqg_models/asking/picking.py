"""Answer selection among the candidates: the best of each part of the text, with no overlap or repeat."""

import math
from collections import deque
from collections.abc import Callable, Iterable, Sequence

from sqg_data.records import Span
from sqg_models.asking.candidates import Candidate, find_candidates

CHARACTERS_PER_ANSWER = 200  # about 35 words
SHORTEST_TEXT = 600  # by default, a shorter one gets as many answers as if it had this many characters
_GOLDEN_RATIO = 0.618034

Finder = Callable[[str, Span], Iterable[Candidate]]
"""Gives the candidates in one chunk of a text."""


def usual_count(chunks: Sequence[Span], characters_per_answer: int = CHARACTERS_PER_ANSWER) -> int:
    length = sum(chunk.end - chunk.start for chunk in chunks)
    return max(round(max(length, SHORTEST_TEXT) / characters_per_answer), 1)


class Picker:
    """Keeps up to `count` answers picked: one from each equal part of the text where it can, and the best of the rest.

    There is a part for every `answers_per_part` answers.
    """

    def __init__(
        self,
        text: str,
        chunks: Sequence[Span],
        count: int | None = None,
        find: Finder = find_candidates,
        answers_per_part: int = 1,
    ) -> None:
        self.count = count or usual_count(chunks)
        found = [candidate for chunk in chunks for candidate in find(text, chunk)]
        self._best_first = deque(sorted(found, key=lambda candidate: -candidate.score))
        self._part_count = min(math.ceil(self.count / answers_per_part), len(found))
        self._covered = bytearray(len(text))
        self._used_content: set[tuple[str, ...]] = set()
        self._picked: set[Span] = set()
        self._parts: list[deque[Candidate]] = [deque() for _ in range(self._part_count)]
        for candidate in self._best_first:
            self._parts[self._part_of(candidate.span)].append(candidate)

    def fill(self) -> list[Span]:
        """New answers in reading order: as many as `count` lacks, or as are left."""
        before = set(self._picked)
        vacant = set(range(self._part_count)) - {self._part_of(span) for span in before}
        # Visiting the parts in a scattered order keeps the gaps even if a repetitive text runs out of candidates.
        for part in sorted(vacant, key=lambda part: part * _GOLDEN_RATIO % 1):
            if len(self._picked) < self.count:
                self._pick_from(self._parts[part])
        while self._best_first and len(self._picked) < self.count:
            self._pick_from(self._best_first)
        return sorted(self._picked - before)

    def reject(self, answer: Span) -> None:
        """Make room for another answer. This one is not picked again."""
        self._picked.remove(answer)
        self._cover(answer, False)

    def _pick_from(self, candidates: deque[Candidate]) -> None:
        while candidates:
            candidate = candidates.popleft()
            span = candidate.span
            if candidate.content not in self._used_content and not any(self._covered[span.start : span.end]):
                self._picked.add(span)
                self._cover(span, True)
                # After "Tom Seaton", "Seaton" is a repeat too.
                self._used_content.update([candidate.content, *((word,) for word in candidate.content)])
                return

    def _cover(self, span: Span, is_covered: bool) -> None:
        self._covered[span.start : span.end] = [is_covered] * (span.end - span.start)

    def _part_of(self, span: Span) -> int:
        return span.start * self._part_count // len(self._covered)
