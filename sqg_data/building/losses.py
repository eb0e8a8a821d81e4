"""Noticing a build that deleted too much, and naming the likely cause."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator

from sqg_data.records import RULES, Decision
from sqg_data.terminal import counted

ALMOST_NOTHING = 0.25  # of the source turns; the public corpora keep more than half
MANY_QUOTED_REPLIES = 0.03  # of the source turns; in CoQA, about one in a thousand

_SHORT_PASSAGE_WORDS = 8
_OPTION = re.compile(r"\(?[A-Ea-e0-4][.)]?")
_RECORD = re.compile(r"""(?:array\()?[\[{]\s*["'\[{]""")
_CAUSES = {
    "record": "the answers are records or lists, not text. Give each answer as plain text",
    "option": "the answers are letters or numbers of options, as in a multiple-choice table. Give the option's text",
    "title": "the passages are only a few words, like titles. Check which column was read as the passage",
    "empty": "the answers are empty. Check which column was read as the answer",
    "unanswerable": "the answers say that the passage does not tell",
    "yes_no": "the questions ask for a yes or a no, which is not a span",
    "absent": "the answers are not in their passages. Check that each is beside its own passage, and quotes it",
}


class Losses:
    """Counts why turns were deleted, more finely than their reasons do."""

    def __init__(self) -> None:
        self._turns = 0
        self._quoted_replies = 0
        self._asking_answers = 0
        self._causes: Counter[str] = Counter()

    def add(self, passage: str, decisions: Iterable[Decision]) -> None:
        for decision in decisions:
            self._turns += 1
            self._asking_answers += decision.original_answer.endswith("?")
            if not decision.keep:
                self._causes[_cause(passage, decision)] += 1
                self._quoted_replies += _is_quoted_reply(passage, decision)

    def warnings(self) -> Iterator[str]:
        kept = self._turns - self._causes.total()
        if 2 * self._asking_answers > self._turns:
            yield "Most answers end in a question mark. Check whether the questions and the answers are swapped."
        if kept < ALMOST_NOTHING * self._turns:
            [(cause, _)] = self._causes.most_common(1)
            yield f"Almost nothing is kept: {kept:,} of {counted(self._turns, 'turn')}. Most likely {_CAUSES[cause]}."
        if self._quoted_replies > MANY_QUOTED_REPLIES * self._turns:
            yield (
                f"Deleted as yes_no, though the passage has the answer word for word: {self._quoted_replies:,} of "
                f"{counted(self._turns, 'turn')}. To keep such answers, use build-from-table --keep-spans."
            )


def _cause(passage: str, decision: Decision) -> str:
    answer = decision.original_answer
    if not answer:
        return "empty"
    if _RECORD.match(answer):
        return "record"
    if _OPTION.fullmatch(answer):
        return "option"
    if decision.reason in ("yes_no", "unanswerable"):
        return decision.reason
    is_short = len(passage.split(maxsplit=_SHORT_PASSAGE_WORDS)) < _SHORT_PASSAGE_WORDS
    return "title" if is_short and not passage.rstrip().endswith(".") else "absent"


def _is_quoted_reply(passage: str, decision: Decision) -> bool:
    answer = decision.original_answer
    return decision.reason == "yes_no" and decision.decided_by == RULES and " " in answer and answer in passage
