"""The counts behind a dataset's plots. Each is a table of frequencies, so memory does not grow with the text."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import Self

from sqg_data.dataset.store import Dataset
from sqg_data.records import SPLITS, Passage, Reason

_QUESTION_WORD = re.compile(r"\b(?:how many|how much|how|what|which|whose|whom|who|when|where|why)\b")
_AUXILIARY = re.compile(r"\W*(?:is|are|was|were|do|does|did|has|have|had|can|could|will|would|should)\b")


def question_word(question: str) -> str:
    """The first question word, wherever it stands, as in "In what year?"."""
    text = " ".join(question.casefold().split())
    if word := _QUESTION_WORD.search(text):
        return word.group()
    return "is, did, can, ..." if _AUXILIARY.match(text) else "none"


@dataclass
class Distributions:
    """`outcomes` counts each domain's source turns by their reason for deletion, which is None for those kept."""

    outcomes: defaultdict[str, Counter[Reason | None]] = field(default_factory=lambda: defaultdict(Counter))
    lengths: dict[str, Counter[int]] = field(
        default_factory=lambda: {part: Counter() for part in ("passage", "question", "answer")}
    )
    question_words: Counter[str] = field(default_factory=Counter)
    answers_per_sentence: Counter[int] = field(default_factory=Counter)

    @classmethod
    def of(cls, dataset: Dataset) -> Self:
        distributions = cls()
        domains = {}
        for split in SPLITS:
            for passage in dataset.passages(split):
                domains[passage.id] = passage.source
                distributions._add_passage(passage)
        for decision in dataset.decisions():
            if decision.passage_id in domains:  # any other is a fault for `validate` to report
                distributions.outcomes[domains[decision.passage_id]][decision.reason] += 1
        return distributions

    def _add_passage(self, passage: Passage) -> None:
        self.lengths["passage"][len(passage.passage.split())] += 1
        for turn in passage.turns:
            self.lengths["question"][len(turn.question.split())] += 1
            self.lengths["answer"][len(turn.answer.split())] += 1
            self.question_words[question_word(turn.question)] += 1
        answers = Counter(turn.sentence for turn in passage.turns)
        self.answers_per_sentence.update(answers[sentence] for sentence in range(len(passage.sentences)))
