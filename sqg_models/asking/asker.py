"""A trained run that asks about any text."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path

from sqg_data.errors import SqgError
from sqg_data.records import Span
from sqg_models.asking.answers import Answer, locate
from sqg_models.asking.conversation import Conversation
from sqg_models.asking.learned.finder import ANSWERS_PER_PART, LearnedFinder
from sqg_models.asking.passages import MAX_TEXT_CHARACTERS, split_into_chunks
from sqg_models.asking.picking import Picker, usual_count
from sqg_models.asking.records import Asked
from sqg_models.asking.settings import AskSettings, split_settings
from sqg_models.asking.writer import Writer
from sqg_models.generation import load_for_asking
from sqg_models.hardware import choose_device, has_bf16
from sqg_models.linguistics.qa_reader import Reader
from sqg_models.runs.run import Checkpoint

CHARACTERS_AT_ONCE = 12_000  # of `ask_each`: enough to fill batches, and few enough to stream

_SURROGATE = re.compile(r"[\ud800-\udfff]")


class Asker:
    """Loads a run once, and generates questions about any number of texts.

    Args:
        run: The trained run's folder, a builtin's name, or `api:MODEL` with the setting `url`.
        check: Whether a QA model answers every question, so that those which miss their answer are dropped. If False
            or None, the run's own default holds: a builtin or `api:MODEL` checks the answers that it picks (the
            setting `check_picks`), and no given answer is dropped.
        checkpoint: Which weights to use: the "best" on validation, or the "last".
        settings: Settings of asking, such as `qa_model`, and decoding settings to override, such as `standalone`.

    Example:
        >>> import sqg_models
        >>> asker = sqg_models.Asker("sqg-run", settings={"beam_size": 1})
    """

    def __init__(
        self,
        run: str | Path = "builtin",
        *,
        check: bool | None = False,
        checkpoint: Checkpoint = "best",
        settings: Mapping[str, object] | None = None,
    ) -> None:
        self._checks_given = bool(check)
        self._settings, of_model = split_settings(run, settings or {}, self._checks_given)
        model = load_for_asking(run, checkpoint, of_model)
        checks = check or self._settings.check_picks
        reader = _load_reader(self._settings, str(of_model.get("device", "auto"))) if checks else None
        self._writer = Writer(model, reader, self._settings)

    def ask(self, text: str, answers: Iterable[Answer] | None = None, *, count: int | None = None) -> Asked:
        """Generate a conversation about `text`: one question for each answer.

        Args:
            text: The text, of up to 5,000,000 characters.
            answers: The answers in order, each as words of `text` or as `(start, end)`. By default they are picked.
            count: Without `answers`, how many to pick. By default, one for `characters_per_answer` characters.

        Returns:
            The questions with their answers, and those that were dropped.

        Example:
            >>> import sqg_models
            >>> asked = sqg_models.Asker("sqg-run").ask("Mira keeps bees behind a barn.", ["Mira", (11, 15)])
            >>> [turn.answer for turn in asked.turns]
            ['Mira', 'bees']
        """
        if not (chunks := _chunks_of(text)):
            raise SqgError("The text is empty. Give a passage to ask about.")
        if answers is not None and count is not None:
            raise SqgError("A count says how many answers to pick, but answers were given. Leave out one or the other.")
        if count is not None and count < 1:
            raise SqgError(f"The count is {count}. Ask for at least 1 question.")
        if answers is None:
            conversation = self._with_picks(text, chunks, count)
        else:
            given = locate(text, [answers] if isinstance(answers, str) else answers)
            screen = self._writer.new_screen()
            conversation = Conversation(text, chunks, given, screen, keeps_all=not self._checks_given)
        (asked,) = self._writer.complete([conversation], show_progress=True)
        if answers is None and not asked.turns and not asked.dropped:
            raise SqgError("The text has no phrase that would make an answer. Give one with --answer.")
        return asked

    def ask_each(self, texts: Iterable[str], counts: Iterable[int | None] | None = None) -> Iterator[Asked]:
        """Pick answers and generate a conversation about each text, a few texts at a time. It shows no progress.

        Args:
            texts: The texts. They are read only a few ahead of the results.
            counts: How many answers to pick in each, from 0. None stands for the default, as in `ask`.

        Returns:
            A result for each text, in order. It is empty if the text has nothing to ask about.

        Example:
            >>> import sqg_models
            >>> results = sqg_models.Asker("sqg-run").ask_each(["Mira keeps bees behind a barn.", "..."], [2, 2])
            >>> [len(asked.turns) for asked in results]
            [2, 0]
        """
        batch: list[Conversation] = []
        room = CHARACTERS_AT_ONCE
        for text, count in ((each, None) for each in texts) if counts is None else zip(texts, counts, strict=True):
            if count is not None and count < 0:
                raise SqgError(f"A count is {count}. Ask for 0 questions or more.")
            batch.append(self._with_picks(text, [] if count == 0 else _chunks_of(text), count))
            room -= max(len(text), 1)
            if room <= 0:
                yield from self._writer.complete(batch)
                batch, room = [], CHARACTERS_AT_ONCE
        yield from self._writer.complete(batch)

    def _with_picks(self, text: str, chunks: Sequence[Span], count: int | None) -> Conversation:
        count = count or usual_count(chunks, self._settings.characters_per_answer)
        if self._settings.picker == "learned":
            picker = Picker(text, chunks, count, self._learned_finder, ANSWERS_PER_PART)
        else:
            picker = Picker(text, chunks, count)
        return Conversation(text, chunks, picker, self._writer.new_screen())

    @cached_property
    def _learned_finder(self) -> LearnedFinder:
        """Loaded when first needed, since given answers need none."""
        return LearnedFinder(self._settings.picker_encoder)


def _load_reader(settings: AskSettings, device_name: str) -> Reader:
    device = choose_device(device_name)
    return Reader(settings.qa_model, device, bf16=settings.qa_precision == "auto" and has_bf16(device))


def _chunks_of(text: str) -> list[Span]:
    if len(text) > MAX_TEXT_CHARACTERS:
        raise SqgError(f"The text is longer than the limit of {MAX_TEXT_CHARACTERS:,} characters. Give it in parts.")
    if broken := _SURROGATE.search(text):
        raise SqgError(f"The text has half a surrogate pair at offset {broken.start()}. Decode it as UTF-8.")
    return split_into_chunks(text)
