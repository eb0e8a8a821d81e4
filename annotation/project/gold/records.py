"""A gold passage, and the marking of an answer against its truth."""

import math
import re
from collections import Counter
from dataclasses import dataclass, replace
from typing import NamedTuple

from annotation.project.risk import riskiest_first, risks_of
from annotation.project.state.records import Answer, Stage
from annotation.project.tasks.over_editing import is_over_edited
from sqg_data.english.lexicon import ARTICLES, PREPOSITIONS, STOP_WORDS
from sqg_data.records import Decision, Span

STAGES = (Stage.VOTE, Stage.SPAN)

_LEAST_OVERLAP = 0.8  # F1 over words: one word may differ in a span of three or more


class Truth(NamedTuple):
    """The right answer to one turn. A turn that is not `asked` is only context, and a `disputed` vote is not marked."""

    keep: bool
    start: int | None
    end: int | None
    question: str
    explanation: str = ""
    asked: bool = True
    disputed: bool = False

    @property
    def span(self) -> Span | None:
        return None if self.start is None or self.end is None else Span(self.start, self.end)


@dataclass(frozen=True)
class Gold:
    """A whole passage. People see its `suggestions`, as they see the rules' in real work, and never its `truths`.

    `seen_by` names those who worked on it elsewhere. Its turns are addressed by their position in it.
    """

    id: str
    text: str
    suggestions: tuple[Decision, ...]
    truths: tuple[Truth, ...]
    seen_by: tuple[str, ...] = ()

    def narrowed_to(self, share: float) -> "Gold":
        """With only this share of its turns asked, the riskiest, as a project chooses those that people see."""
        if share == 1 or not all(truth.asked for truth in self.truths):
            return self
        chosen = riskiest_first(risks_of(self.suggestions))[: math.ceil(share * len(self.truths))].tolist()
        return replace(self, truths=tuple(truth._replace(asked=at in chosen) for at, truth in enumerate(self.truths)))

    def asked(self, stage: Stage) -> list[int]:
        return [at for at, truth in enumerate(self.truths) if truth.asked and (stage == Stage.VOTE or truth.keep)]

    def marked(self, stage: Stage) -> list[int]:
        return [at for at in self.asked(stage) if stage == Stage.SPAN or not self.truths[at].disputed]

    def is_trap(self, stage: Stage, position: int) -> bool:
        """Whether the answer that takes no thought is wrong: to keep the turn, or to confirm the suggested span."""
        truth, suggestion = self.truths[position], self.suggestions[position]
        if stage == Stage.VOTE:
            return not truth.keep
        return not is_same_span(self.text, Answer(True, suggestion.start, suggestion.end).span, truth.span)

    def is_right(self, stage: Stage, position: int, answer: Answer) -> bool:
        truth, original = self.truths[position], self.suggestions[position].original_question
        if stage == Stage.VOTE:
            return answer.keep == truth.keep
        is_asked_well = _is_fair_question(original, answer.question or original, truth.question)
        return is_asked_well and is_same_span(self.text, answer.span, truth.span)


def is_same_span(text: str, given: Span | None, true: Span | None) -> bool:
    """Careful people differ over articles, punctuation and an opening preposition, so those do not count.

    Nor does the place of the very same words, since a passage often gives an answer twice.
    """
    if given is None or true is None or given == true:
        return given == true
    ours, theirs = _core_words(given.of(text)), _core_words(true.of(text))
    if not given.overlaps(true):
        return bool(ours) and ours == theirs
    return 2 * (ours & theirs).total() >= _LEAST_OVERLAP * (ours.total() + theirs.total())


def _is_fair_question(original: str, given: str, true: str) -> bool:
    """A rewrite can be worded in many ways. It must bring in a word that the true one does, if that brings in any."""
    if given == true:
        return True
    needed = set(words_of(true)) - set(words_of(original)) - STOP_WORDS
    return bool(needed.intersection(words_of(given))) if needed else not is_over_edited(original, given)


def _core_words(text: str) -> Counter[str]:
    words = words_of(text)
    core = [word for at, word in enumerate(words) if word not in ARTICLES and (at or word not in PREPOSITIONS)]
    return Counter(core or words)


def words_of(text: str) -> list[str]:
    return re.findall(r"\w+", text.casefold())


def respaced(text: str) -> str:
    """Texts that differ only in white space are one passage."""
    return " ".join(text.split())
