"""A chat model as a `QuestionSource`."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager

from sqg_data.chat.client import MAX_FAILURES_IN_A_ROW, ChatClient
from sqg_data.chat.prompts import Prompt, UnusableReplyError, estimate
from sqg_data.errors import SqgError
from sqg_data.notices import warn
from sqg_data.progress import note
from sqg_data.records import Passage
from sqg_data.terminal import counted
from sqg_models.chat.journal import Journal
from sqg_models.chat.prompts import prompt_for
from sqg_models.chat.settings import ChatSettings

_USUAL_QUESTION = "What did she do after that?"  # stands in for the model's own, in an estimate


class ChatGenerator:
    """Writes one question a request. Where no reply is usable, the question is empty, with a warning."""

    def __init__(self, model: str, settings: ChatSettings) -> None:
        self.settings = settings
        self._client = ChatClient(settings.url, model, settings)
        self._journal: Journal | None = None
        self._failures_in_a_row = 0

    def ask(self, passages: Sequence[Passage]) -> list[list[str]]:
        series: list[list[str]] = [[] for _ in passages]
        failures: Counter[str] = Counter()
        for places in self._rounds(passages):
            prompts = [self._prompt(passages[number], index, series[number]) for number, index in places]
            for (number, _), question in zip(places, self._questions(prompts, failures), strict=True):
                series[number].append(question)
        for reason, count in failures.items():
            warn(f"{self._client.model} wrote no question for {counted(count, 'answer')}, because {reason}.")
        return series

    @contextmanager
    def long_job(self, passages: Iterable[Passage], name: str, *, reports: bool) -> Iterator[None]:
        """State the cost of `passages` before, and what was spent after. A job of this `name` resumes if it fails."""
        client = self._client
        self._journal = journal = Journal([client.url, client.model, name])
        if reports:
            prompts = (
                self._prompt(passage, index, [_USUAL_QUESTION] * index)
                for passage in passages
                for index in range(len(passage.turns))
            )
            note(f"Asking {client.model} at {client.url}: about {estimate(prompts)}.")
            if journal:
                note(f"Resuming: {counted(len(journal), 'question')} came before the last run stopped.")
        try:
            yield
        finally:
            self._journal = None
            if client.usage.requests:
                note(f"Used {client.usage}.")
        journal.discard()

    def _rounds(self, passages: Sequence[Passage]) -> list[list[tuple[int, int]]]:
        """The turns that can be asked together, each as a passage's number and an index into its turns."""
        rounds: dict[int, list[tuple[int, int]]] = {}
        for number, passage in enumerate(passages):
            for index in range(len(passage.turns)):
                rounds.setdefault(0 if self.settings.standalone else index, []).append((number, index))
        return list(rounds.values())

    def _prompt(self, passage: Passage, index: int, asked: Sequence[str]) -> Prompt[str]:
        return prompt_for(passage, passage.turns[index], list(zip(passage.turns, asked, strict=False)), self.settings)

    def _questions(self, prompts: Sequence[Prompt[str]], failures: Counter[str]) -> list[str]:
        journal, questions = self._journal, []
        known = [journal.find(prompt) if journal else None for prompt in prompts]
        new = [prompt for prompt, question in zip(prompts, known, strict=True) if question is None]
        with closing(self._client.ask(new)) as replies:
            for prompt, earlier in zip(prompts, known, strict=True):
                if isinstance(reply := earlier or next(replies), UnusableReplyError):
                    self._count(reply, failures)
                    questions.append("")
                    continue
                if journal is not None and not earlier:
                    journal.add(prompt, reply)
                self._failures_in_a_row = 0
                questions.append(reply)
        return questions

    def _count(self, failure: UnusableReplyError, failures: Counter[str]) -> None:
        failures[str(failure)] += 1
        self._failures_in_a_row += 1
        if self._failures_in_a_row == MAX_FAILURES_IN_A_ROW:
            self._failures_in_a_row = 0
            raise SqgError(
                f"{self._client.model} at {self._client.url} wrote no question for {MAX_FAILURES_IN_A_ROW} answers in "
                f"a row, the last because {failure}. Try a stronger model, or another max_reply_tokens."
            )
