"""A trained run that asks about any text."""

import re
from collections.abc import Iterable, Mapping, Sequence, Set
from itertools import islice
from pathlib import Path

from sqg_data.errors import SqgError
from sqg_data.progress import ProgressBar
from sqg_data.records import Span
from sqg_models.asking.answers import Answer, locate
from sqg_models.asking.passages import MAX_TEXT_CHARACTERS, split_into_chunks, with_answers
from sqg_models.asking.picking import Picker
from sqg_models.asking.records import Asked, Exchange
from sqg_models.generation import ask_blind, load_for_asking
from sqg_models.hardware import make_accelerator
from sqg_models.linguistics.answer_check import CheckSettings, round_trip_f1
from sqg_models.linguistics.qa_reader import Reader
from sqg_models.runs.run import Checkpoint
from sqg_models.settings.base import resolve

PASSAGES_AT_ONCE = 32
CHECKED_AT_ONCE = 128
MAX_ROUNDS = 10  # of asking and checking; a poor model would otherwise try every phrase of the text

_SURROGATE = re.compile(r"[\ud800-\udfff]")


class Asker:
    """Loads a run once, and generates questions about any number of texts.

    Args:
        run: The trained run's folder.
        check: Whether a QA model answers each question, so that those which miss their answer are dropped.
        checkpoint: Which weights to use: the "best" on validation, or the "last".
        settings: Decoding settings to override and, with `check`, `qa_model`, `qa_reach` and `qa_min_f1`.

    Example:
        >>> import sqg_models
        >>> asker = sqg_models.Asker("sqg-run", settings={"beam_size": 1})
    """

    def __init__(
        self,
        run: str | Path,
        *,
        check: bool = False,
        checkpoint: Checkpoint = "best",
        settings: Mapping[str, object] | None = None,
    ) -> None:
        decoding = dict(settings or {})
        of_check = {key: decoding.pop(key) for key in CheckSettings.model_fields if key in decoding}
        if of_check and not check:
            raise SqgError(f"'{next(iter(of_check))}' is a setting of the check, which is off. Add --check.")
        self._check = resolve(CheckSettings, of_check)
        self._model = load_for_asking(run, checkpoint, decoding)
        self._reader = Reader(self._check.qa_model, make_accelerator().device) if check else None

    def ask(self, text: str, answers: Iterable[Answer] | None = None, *, count: int | None = None) -> Asked:
        """Generate a conversation about `text`: one question for each answer.

        Args:
            text: The text, of up to 5,000,000 characters.
            answers: The answers in order, each as words of `text` or as `(start, end)`. By default they are picked.
            count: Without `answers`, how many to pick. By default, one for about 35 words.

        Returns:
            The questions with their answers, and those that the check dropped.

        Example:
            >>> import sqg_models
            >>> asked = sqg_models.Asker("sqg-run").ask("Mira keeps bees behind a barn.", ["Mira", (11, 15)])
            >>> [turn.answer for turn in asked.turns]
            ['Mira', 'bees']
        """
        chunks = _chunks_of(text)
        if answers is None:
            return self._ask_about_picked_answers(text, chunks, count)
        if count is not None:
            raise SqgError("A count says how many answers to pick, but answers were given. Leave out one or the other.")
        places = locate(text, [answers] if isinstance(answers, str) else answers)
        return self._checked(text, self._exchanges(text, chunks, places))

    def _ask_about_picked_answers(self, text: str, chunks: Sequence[Span], count: int | None) -> Asked:
        if count is not None and count < 1:
            raise SqgError(f"The count is {count}. Ask for at least 1 question.")
        picker = Picker(text, chunks, count)
        kept: list[Exchange] = []
        dropped: list[Exchange] = []
        for _ in range(MAX_ROUNDS):
            if not (new := picker.fill()):
                break
            # The answers already kept are included, since a question's wording depends on the neighbouring answers.
            conversation = sorted([*map(_place, kept), *new])
            asked = self._checked(text, self._exchanges(text, chunks, conversation, only=set(new)))
            kept += asked.turns
            dropped += asked.dropped
            for exchange in asked.dropped:
                picker.reject(_place(exchange))
        if not kept and not dropped:
            raise SqgError("The text has no phrase that would make an answer. Give one with --answer.")
        return Asked(tuple(sorted(kept, key=_place)), tuple(sorted(dropped, key=_place)))

    def _exchanges(
        self, text: str, chunks: Sequence[Span], answers: Sequence[Span], only: Set[Span] | None = None
    ) -> list[Exchange]:
        """An exchange for each of `answers`, or for `only` some of them."""
        wanted = {index: answer for index, answer in enumerate(answers) if only is None or answer in only}
        passages = (
            passage
            for passage in with_answers(text, chunks, answers)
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
                scored += zip(batch, round_trip_f1(self._reader, questions, places, self._check.qa_reach), strict=True)
                bar.update(len(scored))
        return Asked(
            tuple(exchange for exchange, f1 in scored if f1 >= self._check.qa_min_f1),
            tuple(exchange for exchange, f1 in scored if f1 < self._check.qa_min_f1),
        )


def _chunks_of(text: str) -> list[Span]:
    if len(text) > MAX_TEXT_CHARACTERS:
        raise SqgError(f"The text is longer than the limit of {MAX_TEXT_CHARACTERS:,} characters. Give it in parts.")
    if broken := _SURROGATE.search(text):
        raise SqgError(f"The text has half a surrogate pair at offset {broken.start()}. Decode it as UTF-8.")
    if not (chunks := split_into_chunks(text)):
        raise SqgError("The text is empty. Give a passage to ask about.")
    return chunks


def _place(exchange: Exchange) -> Span:
    return Span(exchange.start, exchange.end)
