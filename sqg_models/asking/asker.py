"""A trained run that asks about any text."""

import re
from collections.abc import Iterable, Mapping, Sequence, Set
from itertools import islice
from pathlib import Path

from sqg_data.errors import SqgError
from sqg_data.progress import ProgressBar
from sqg_data.records import Span
from sqg_models.asking.answers import Answer, locate
from sqg_models.asking.passages import MAX_TEXT_CHARACTERS, cut, with_answers
from sqg_models.asking.picking import Picker
from sqg_models.asking.records import Asked, Exchange
from sqg_models.generation import ask_blind, load_for_asking
from sqg_models.hardware import make_accelerator
from sqg_models.linguistics.answer_check import CheckSettings, recovery
from sqg_models.linguistics.qa_reader import Reader
from sqg_models.runs.run import Checkpoint
from sqg_models.settings.base import resolve

PASSAGES_AT_ONCE = 32
CHECKED_AT_ONCE = 128
MAX_ROUNDS = 10  # of asking and checking; a poor model would otherwise try every phrase of the text

_SURROGATE = re.compile(r"[\ud800-\udfff]")


class Asker:
    """Loads a run once, and asks about any number of texts.

    With `check`, a QA model answers each question, and those that miss their answer are dropped.
    `settings` changes the search and the check.
    """

    def __init__(
        self,
        run: str | Path,
        *,
        check: bool = False,
        checkpoint: Checkpoint = "best",
        settings: Mapping[str, object] | None = None,
    ) -> None:
        of_search = dict(settings or {})
        of_check = {key: of_search.pop(key) for key in CheckSettings.model_fields if key in of_search}
        if of_check and not check:
            raise SqgError(f"'{next(iter(of_check))}' is a setting of the check, which is off. Add --check.")
        self._check = resolve(CheckSettings, of_check)
        self._model = load_for_asking(run, checkpoint, of_search)
        self._reader = Reader(self._check.qa_model, make_accelerator().device) if check else None

    def ask(self, text: str, answers: Iterable[Answer] | None = None, *, count: int | None = None) -> Asked:
        """A question for each of `answers`, in their order. An answer is words of `text`, or `(start, end)`.

        Without `answers`, it picks `count` of them in reading order: by default, one for about 35 words.
        """
        stretches = _stretches_of(text)
        if answers is None:
            return self._about_picks(text, stretches, count)
        if count is not None:
            raise SqgError("A count says how many answers to pick, but answers were given. Leave out one or the other.")
        places = locate(text, [answers] if isinstance(answers, str) else answers)
        return self._checked(text, self._exchanges(text, stretches, places))

    def _about_picks(self, text: str, stretches: Sequence[Span], count: int | None) -> Asked:
        if count is not None and count < 1:
            raise SqgError(f"The count is {count}. Ask for at least 1 question.")
        picker = Picker(text, stretches, count)
        kept: list[Exchange] = []
        dropped: list[Exchange] = []
        for _ in range(MAX_ROUNDS):
            if not (new := picker.fill()):
                break
            # The answers already kept go along, since a model words each question to suit its neighbours.
            conversation = sorted([*map(_place, kept), *new])
            asked = self._checked(text, self._exchanges(text, stretches, conversation, only=set(new)))
            kept += asked.turns
            dropped += asked.dropped
            for exchange in asked.dropped:
                picker.reject(_place(exchange))
        if not kept and not dropped:
            raise SqgError("The text has no phrase that would make an answer. Give one with --answer.")
        return Asked(tuple(sorted(kept, key=_place)), tuple(sorted(dropped, key=_place)))

    def _exchanges(
        self, text: str, stretches: Sequence[Span], answers: Sequence[Span], only: Set[Span] | None = None
    ) -> list[Exchange]:
        """An exchange for each of `answers`, or for `only` some of them."""
        wanted = {index: answer for index, answer in enumerate(answers) if only is None or answer in only}
        passages = (
            passage
            for passage in with_answers(text, stretches, answers)
            if any(turn.turn_id in wanted for turn in passage.turns)
        )
        questions: dict[int, str] = {}
        with ProgressBar("Asking", len(wanted)) as bar:
            while batch := list(islice(passages, PASSAGES_AT_ONCE)):
                for passage, asked in zip(batch, ask_blind(self._model, batch), strict=True):
                    turns = zip(passage.turns, asked, strict=True)
                    questions.update((turn.turn_id, question) for turn, question in turns if turn.turn_id in wanted)
                bar.update(len(questions))
        return [Exchange(questions[index], at.of(text), at.start, at.end) for index, at in wanted.items()]

    def _checked(self, text: str, exchanges: Sequence[Exchange]) -> Asked:
        if self._reader is None:
            return Asked(tuple(exchanges), ())
        scored: list[tuple[Exchange, float]] = []
        with ProgressBar("Checking", len(exchanges)) as bar:
            while batch := exchanges[len(scored) : len(scored) + CHECKED_AT_ONCE]:
                questions = [exchange.question for exchange in batch]
                places = [(text, _place(exchange)) for exchange in batch]
                scored += zip(batch, recovery(self._reader, questions, places, self._check.qa_reach), strict=True)
                bar.update(len(scored))
        return Asked(
            tuple(exchange for exchange, f1 in scored if f1 >= self._check.qa_min_f1),
            tuple(exchange for exchange, f1 in scored if f1 < self._check.qa_min_f1),
        )


def _stretches_of(text: str) -> list[Span]:
    if len(text) > MAX_TEXT_CHARACTERS:
        raise SqgError(f"The text is longer than the limit of {MAX_TEXT_CHARACTERS:,} characters. Give it in parts.")
    if broken := _SURROGATE.search(text):
        raise SqgError(f"The text has half a surrogate pair at offset {broken.start()}. Decode it as UTF-8.")
    if not (stretches := cut(text)):
        raise SqgError("The text is empty. Give a passage to ask about.")
    return stretches


def _place(exchange: Exchange) -> Span:
    return Span(exchange.start, exchange.end)
