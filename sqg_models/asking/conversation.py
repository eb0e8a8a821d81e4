"""A conversation about one text while it is written: its answers, and the questions proposed for each."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from operator import attrgetter

from sqg_data.records import Passage, Span
from sqg_models.asking.passages import with_answers
from sqg_models.asking.picking import Picker
from sqg_models.asking.records import Asked, Exchange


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
    """The turns about `text`, for the given answers or for those that a picker supplies."""

    def __init__(self, text: str, chunks: Sequence[Span], answers: Sequence[Span] | Picker) -> None:
        self.text, self._chunks = text, chunks
        self._picker = answers if isinstance(answers, Picker) else None
        self.drafts = [] if isinstance(answers, Picker) else [Draft(answer) for answer in answers]
        self._dropped: list[Draft] = []

    @property
    def is_picked(self) -> bool:
        return self._picker is not None

    def refill(self) -> None:
        """Pick as many answers as are lacking."""
        if self._picker:
            self.drafts = sorted([*self.drafts, *map(Draft, self._picker.fill())], key=attrgetter("answer"))

    def unworded(self) -> Iterator[tuple[Passage, dict[int, Draft]]]:
        """Each passage that has new answers, with their drafts by the index of their turn in it.

        It also holds the other answers, since a question's wording depends on its neighbours.
        """
        for passage in with_answers(self.text, self._chunks, [draft.answer for draft in self.drafts]):
            drafts = (self.drafts[turn.turn_id] for turn in passage.turns)
            if new := {index: draft for index, draft in enumerate(drafts) if not draft.questions}:
                yield passage, new

    def choose(self) -> list[Draft]:
        """Give each turn its best question that has not failed the check. Returns those that await the check."""
        for draft in self.drafts:
            draft.chosen = next((each for each in draft.questions if draft.passed.get(each, True)), None)
        return [draft for draft in self.drafts if draft.chosen is not None and draft.chosen not in draft.passed]

    def drop_failures(self) -> None:
        failed = [draft for draft in self.drafts if draft.chosen is None]
        self.drafts = [draft for draft in self.drafts if draft.chosen is not None]
        self._dropped += failed
        if self._picker:
            self._dropped.sort(key=attrgetter("answer"))
            for draft in failed:
                self._picker.reject(draft.answer)

    def result(self) -> Asked:
        return Asked(tuple(map(self._exchange, self.drafts)), tuple(map(self._exchange, self._dropped)))

    def _exchange(self, draft: Draft) -> Exchange:
        answer = draft.answer
        return Exchange(draft.chosen or draft.questions[0], answer.of(self.text), answer.start, answer.end)
