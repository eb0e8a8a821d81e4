"""A trained run that asks about any text."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path

from sqg_data.errors import SqgError
from sqg_data.progress import ProgressBar
from sqg_data.records import Span
from sqg_models.asking.answers import Answer, locate
from sqg_models.asking.conversation import Conversation
from sqg_models.asking.passages import MAX_TEXT_CHARACTERS, split_into_chunks
from sqg_models.asking.picking import Picker
from sqg_models.asking.records import Asked
from sqg_models.asking.settings import split_settings
from sqg_models.generation import ask_blind, load_for_asking
from sqg_models.hardware import choose_device
from sqg_models.linguistics.answer_check import round_trip_f1
from sqg_models.linguistics.qa_reader import Reader
from sqg_models.runs.run import Checkpoint

CHARACTERS_AT_ONCE = 12_000  # of `ask_each`: enough to fill batches, and few enough to stream
PASSAGES_AT_ONCE = 32
CHECKED_AT_ONCE = 128
MAX_ROUNDS = 10  # of asking and checking; a poor model would otherwise try every phrase of the text

_SURROGATE = re.compile(r"[\ud800-\udfff]")


class Asker:
    """Loads a run once, and generates questions about any number of texts.

    Args:
        run: The trained run's folder, or a builtin's name.
        check: Whether a QA model answers every question, so that those which miss their answer are dropped. If False
            or None, the run's own default holds: a builtin checks the answers that it picks (the setting
            `check_picks`), and no given answer is dropped.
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
        self._model = load_for_asking(run, checkpoint, of_model)
        checks = check or self._settings.check_picks
        device = str((settings or {}).get("device", "auto"))
        self._reader = Reader(self._settings.qa_model, choose_device(device)) if checks else None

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
        if not (chunks := _chunks_of(text)):
            raise SqgError("The text is empty. Give a passage to ask about.")
        if answers is not None and count is not None:
            raise SqgError("A count says how many answers to pick, but answers were given. Leave out one or the other.")
        if count is not None and count < 1:
            raise SqgError(f"The count is {count}. Ask for at least 1 question.")
        if answers is None:
            conversation = self._with_picks(text, chunks, count)
        else:
            conversation = Conversation(text, chunks, locate(text, [answers] if isinstance(answers, str) else answers))
        (asked,) = self._complete([conversation], show_progress=True)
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
                yield from self._complete(batch)
                batch, room = [], CHARACTERS_AT_ONCE
        yield from self._complete(batch)

    def _with_picks(self, text: str, chunks: Sequence[Span], count: int | None) -> Conversation:
        return Conversation(text, chunks, Picker(text, chunks, count))

    def _complete(self, conversations: Sequence[Conversation], show_progress: bool = False) -> list[Asked]:
        for _ in range(MAX_ROUNDS):
            for conversation in conversations:
                conversation.refill()
            if not self._word(conversations, show_progress):
                break
            self._choose(conversations, show_progress)
            for conversation in conversations:
                conversation.drop_failures()
        return [conversation.result() for conversation in conversations]

    def _word(self, conversations: Sequence[Conversation], show_progress: bool) -> int:
        """Have the model propose questions for the new answers. Returns how many answers those were."""
        total = sum(not draft.questions for conversation in conversations for draft in conversation.drafts)
        unworded = (each for conversation in conversations for each in conversation.unworded())
        done = 0
        with ProgressBar("Asking", total, visible=show_progress) as bar:
            while batch := list(islice(unworded, PASSAGES_AT_ONCE)):
                asked = ask_blind(self._model, [passage for passage, _ in batch])
                for (_, drafts), questions in zip(batch, asked, strict=True):
                    for index, draft in drafts.items():
                        draft.questions = [questions[index]]
                    done += len(drafts)
                bar.update(done)
        return total

    def _choose(self, conversations: Sequence[Conversation], show_progress: bool) -> None:
        """Settle each turn's question. The QA model reads a candidate only once those before it have failed."""
        while unchecked := [
            (conversation.text, draft)
            for conversation in conversations
            for draft in conversation.choose()
            if self._reader and (conversation.is_picked or self._checks_given)
        ]:
            assert self._reader
            with ProgressBar("Checking", len(unchecked), visible=show_progress) as bar:
                for first in range(0, len(unchecked), CHECKED_AT_ONCE):
                    batch = unchecked[first : first + CHECKED_AT_ONCE]
                    questions = [draft.chosen or "" for _, draft in batch]
                    places = [(text, draft.answer) for text, draft in batch]
                    scores = round_trip_f1(self._reader, questions, places, self._settings.qa_reach)
                    for (_, draft), question, f1 in zip(batch, questions, scores, strict=True):
                        draft.passed[question] = f1 >= self._settings.qa_min_f1
                    bar.update(first + len(batch))


def _chunks_of(text: str) -> list[Span]:
    if len(text) > MAX_TEXT_CHARACTERS:
        raise SqgError(f"The text is longer than the limit of {MAX_TEXT_CHARACTERS:,} characters. Give it in parts.")
    if broken := _SURROGATE.search(text):
        raise SqgError(f"The text has half a surrogate pair at offset {broken.start()}. Decode it as UTF-8.")
    return split_into_chunks(text)
