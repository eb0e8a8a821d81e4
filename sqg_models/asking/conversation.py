"""A conversation about one text while it is written: its answers, and the questions proposed for each."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from operator import attrgetter

from sqg_data.records import Passage, Span
from sqg_models.asking.passages import with_answers
from sqg_models.asking.picking import Picker
from sqg_models.asking.records import Asked, Exchange
from sqg_models.asking.screening import Screen
from sqg_models.asking.spelling import respell


@dataclass(slots=True)
class Draft:
    """A turn in the making."""

    answer: Span
    questions: dict[str, float] = field(default_factory=dict)
    """The generator's candidates in the order proposed, each with its confidence."""
    passed: dict[str, bool] = field(default_factory=dict)
    """The check's verdict on those that it has read."""
    chosen: str | None = None
    least_bad: str = ""
    """If none is chosen, the likeliest that passes the screen, or else the likeliest of all."""


class Conversation:
    """The turns about `text`, for the given answers or for those that a picker supplies.

    With `keeps_all`, a turn whose candidates all fail keeps the least bad one.
    """

    def __init__(
        self,
        text: str,
        chunks: Sequence[Span],
        answers: Sequence[Span] | Picker,
        screen: Screen | None,
        *,
        keeps_all: bool = False,
    ) -> None:
        self.text, self._chunks, self._screen, self._keeps_all = text, chunks, screen, keeps_all
        self._picker = answers if isinstance(answers, Picker) else None
        self.drafts = [] if isinstance(answers, Picker) else [Draft(answer) for answer in answers]
        self._dropped: list[Draft] = []

    def refill(self) -> None:
        """Pick as many answers as are lacking."""
        if self._picker:
            self.drafts = sorted([*self.drafts, *map(Draft, self._picker.fill())], key=attrgetter("answer"))

    def unsettled(self) -> Iterator[tuple[Passage, list[int]]]:
        """Each passage in which some turns have no question chosen, with their indices in it.

        It also holds the other answers, since a question's wording depends on its neighbours.
        """
        for passage in with_answers(self.text, self._chunks, [draft.answer for draft in self.drafts]):
            if wanted := [i for i, turn in enumerate(passage.turns) if self.drafts[turn.turn_id].chosen is None]:
                yield passage, wanted

    def add_candidates(self, passage: Passage, index: int, questions: Mapping[str, float]) -> None:
        """For a turn that `unsettled` gave."""
        turn = passage.turns[index]
        draft = self.drafts[turn.turn_id]
        if self._screen:
            self._screen.place(draft.answer, passage, turn)
        for proposed, confidence in questions.items():
            question = respell(proposed, passage.passage) if self._screen else proposed
            draft.questions[question] = max(confidence, draft.questions.get(question, 0))

    def choose(self, min_confidence: float) -> list[Draft]:
        """Give each turn its first candidate that is confident, has not failed the check, and fits the turns before.

        Returns the drafts whose choice the check has not read. Every turn is chosen anew, since one that has come or
        gone changes what the next can refer to.
        """
        if self._screen:
            self._screen.restart()
        for draft in self.drafts:
            fitting = self._fitting(draft)
            likely = (each for each in fitting if draft.questions[each] >= min_confidence)
            draft.chosen = next((each for each in likely if draft.passed.get(each, True)), None)
            draft.least_bad = max(fitting or draft.questions, key=draft.questions.__getitem__)
            heard = draft.least_bad if draft.chosen is None and self._keeps_all else draft.chosen
            if self._screen and heard is not None:
                self._screen.accept(heard, draft.answer)
        return [draft for draft in self.drafts if draft.chosen is not None and draft.chosen not in draft.passed]

    def drop_failures(self) -> None:
        failed = [draft for draft in self.drafts if draft.chosen is None]
        if self._keeps_all:
            for draft in failed:
                draft.chosen = draft.least_bad
            return
        self.drafts = [draft for draft in self.drafts if draft.chosen is not None]
        self._dropped += failed
        if self._picker:
            self._dropped.sort(key=attrgetter("answer"))
            for draft in failed:
                self._picker.reject(draft.answer)

    def result(self) -> Asked:
        return Asked(tuple(map(self._exchange, self.drafts)), tuple(map(self._exchange, self._dropped)))

    def _fitting(self, draft: Draft) -> list[str]:
        return [each for each in draft.questions if not (self._screen and self._screen.fault_of(each, draft.answer))]

    def _exchange(self, draft: Draft) -> Exchange:
        question = draft.least_bad if draft.chosen is None else draft.chosen
        return Exchange(question, draft.answer.of(self.text), draft.answer.start, draft.answer.end)
