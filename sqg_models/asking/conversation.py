"""A conversation about one text while it is written: its answers, and the questions proposed for each."""

from collections.abc import Iterable, Iterator, Sequence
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
    questions: list[str] = field(default_factory=list)
    """The generator's candidates, its best first."""
    passed: dict[str, bool] = field(default_factory=dict)
    """The check's verdict on those that it has read."""
    chosen: str | None = None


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

    def add_candidates(self, passage: Passage, index: int, questions: Iterable[str]) -> None:
        """For a turn that `unsettled` gave."""
        turn = passage.turns[index]
        draft = self.drafts[turn.turn_id]
        if self._screen:
            self._screen.place(draft.answer, passage, turn)
            questions = (respell(question, passage.passage) for question in questions)
        draft.questions = list(dict.fromkeys([*draft.questions, *questions]))

    def choose(self) -> list[Draft]:
        """Give each turn its first candidate that has not failed the check, and that fits after the turns before it.

        Returns the drafts whose choice the check has not read. Every turn is chosen anew, since one that has come or
        gone changes what the next can refer to.
        """
        if self._screen:
            self._screen.restart()
        for draft in self.drafts:
            draft.chosen = next(self._fitting(draft, (q for q in draft.questions if draft.passed.get(q, True))), None)
            heard = self._least_bad(draft) if draft.chosen is None and self._keeps_all else draft.chosen
            if self._screen and heard is not None:
                self._screen.accept(heard, draft.answer)
        return [draft for draft in self.drafts if draft.chosen is not None and draft.chosen not in draft.passed]

    def drop_failures(self) -> None:
        failed = [draft for draft in self.drafts if draft.chosen is None]
        if self._keeps_all:
            for draft in failed:
                draft.chosen = self._least_bad(draft)
            return
        self.drafts = [draft for draft in self.drafts if draft.chosen is not None]
        self._dropped += failed
        if self._picker:
            self._dropped.sort(key=attrgetter("answer"))
            for draft in failed:
                self._picker.reject(draft.answer)

    def result(self) -> Asked:
        return Asked(tuple(map(self._exchange, self.drafts)), tuple(map(self._exchange, self._dropped)))

    def _fitting(self, draft: Draft, questions: Iterable[str]) -> Iterator[str]:
        return (each for each in questions if not (self._screen and self._screen.fault_of(each, draft.answer)))

    def _least_bad(self, draft: Draft) -> str:
        """One that the check read had at least passed the screen."""
        return next(iter(draft.passed), draft.questions[0])

    def _exchange(self, draft: Draft) -> Exchange:
        question = draft.questions[0] if draft.chosen is None else draft.chosen
        return Exchange(question, draft.answer.of(self.text), draft.answer.start, draft.answer.end)
