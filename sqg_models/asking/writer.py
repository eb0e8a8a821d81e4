"""Writing conversations in rounds: pick answers, propose questions, choose among them, and replace what failed."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from typing import Protocol, runtime_checkable

from sqg_data.errors import SqgError
from sqg_data.progress import ProgressBar
from sqg_data.records import Passage
from sqg_models.asking.conversation import Conversation, Draft
from sqg_models.asking.records import Asked
from sqg_models.asking.screening import Screen
from sqg_models.asking.settings import AskSettings
from sqg_models.generation import ask_blind
from sqg_models.linguistics.answer_check import pass_check
from sqg_models.linguistics.qa_reader import Reader
from sqg_models.models.bases.generator import QuestionSource

PASSAGES_AT_ONCE = 32
CHECKED_AT_ONCE = 128


@runtime_checkable
class QuestionProposer(Protocol):
    """A model that can give several questions for a turn, without asking about the passage's others."""

    def propose(
        self, turns: Sequence[tuple[Passage, int]], count: int, *, alone: bool = False
    ) -> list[dict[str, float]]:
        """For each passage and index of a turn, the `count` best questions, with a confidence from 0 to 1 in each.

        With `alone`, they need no earlier turn.
        """
        ...


class Writer:
    """Completes several conversations together, so that the models get full batches. `reader` checks, if given."""

    def __init__(self, model: QuestionSource, reader: Reader | None, settings: AskSettings) -> None:
        self._model, self._reader, self._settings = model, reader, settings
        self._proposer = model if settings.candidates > 1 and isinstance(model, QuestionProposer) else None
        if settings.candidates > 1 and not self._proposer:
            raise SqgError("This model writes one question for an answer. Leave out the setting 'candidates'.")

    @property
    def _standalone(self) -> bool:
        return getattr(self._model.settings, "standalone", False)

    def new_screen(self) -> Screen | None:
        return Screen(self._standalone, self._settings.new_word_share) if self._settings.screen else None

    def complete(self, conversations: Sequence[Conversation], show_progress: bool = False) -> list[Asked]:
        # A question that stands alone fits any conversation, so it is the second try for a turn whose candidates fail.
        styles = (False, True) if self._proposer and not self._standalone else (False,)
        for _ in range(self._settings.rounds):
            for conversation in conversations:
                conversation.refill()
            for alone in styles:
                if self._propose(conversations, alone, show_progress):
                    self._choose(conversations, show_progress)
            for conversation in conversations:
                conversation.drop_failures()
        return [conversation.result() for conversation in conversations]

    def _propose(self, conversations: Sequence[Conversation], alone: bool, show_progress: bool) -> bool:
        """Add candidates to the turns that have no question. Returns whether there were any."""
        if not (total := sum(draft.chosen is None for each in conversations for draft in each.drafts)):
            return False
        unsettled = ((each, passage, wanted) for each in conversations for passage, wanted in each.unsettled())
        done = 0
        with ProgressBar("Asking", total, visible=show_progress) as bar:
            while batch := list(islice(unsettled, PASSAGES_AT_ONCE)):
                proposed = iter(self._candidates([(passage, wanted) for _, passage, wanted in batch], alone))
                for conversation, passage, wanted in batch:
                    for index in wanted:
                        conversation.add_candidates(passage, index, next(proposed))
                    done += len(wanted)
                bar.update(done)
        return True

    def _candidates(self, requests: Sequence[tuple[Passage, Sequence[int]]], alone: bool) -> list[dict[str, float]]:
        """For each wanted turn. A request is a passage, and the indices of those turns."""
        if self._proposer:
            turns = [(passage, index) for passage, wanted in requests for index in wanted]
            return self._proposer.propose(turns, self._settings.candidates, alone=alone)
        if self._settings.screen:  # it sees to coherence, so settled turns need not be worded, and paid for, again
            passages = [replace(each, turns=tuple(each.turns[i] for i in wanted)) for each, wanted in requests]
            return [{question: 1.0} for questions in ask_blind(self._model, passages) for question in questions]
        asked = ask_blind(self._model, [passage for passage, _ in requests])
        return [
            {questions[index]: 1.0} for (_, wanted), questions in zip(requests, asked, strict=True) for index in wanted
        ]

    def _choose(self, conversations: Sequence[Conversation], show_progress: bool) -> None:
        """The QA model is costly, so it reads a candidate only once those before it have failed."""
        least = self._settings.min_confidence
        while unchecked := [(each.text, draft) for each in conversations for draft in each.choose(least)]:
            if not self._reader:
                return
            with ProgressBar("Checking", len(unchecked), visible=show_progress) as bar:
                for first in range(0, len(unchecked), CHECKED_AT_ONCE):
                    self._check(self._reader, unchecked[first : first + CHECKED_AT_ONCE])
                    bar.update(min(first + CHECKED_AT_ONCE, len(unchecked)))

    def _check(self, reader: Reader, unchecked: Sequence[tuple[str, Draft]]) -> None:
        settings, questions = self._settings, [draft.chosen or "" for _, draft in unchecked]
        places = [(text, draft.answer) for text, draft in unchecked]
        verdicts = pass_check(reader, questions, places, settings, settings.qa_min_confidence)
        for (_, draft), question, verdict in zip(unchecked, questions, verdicts, strict=True):
            draft.passed[question] = verdict
