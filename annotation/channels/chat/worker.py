"""Having a model answer tasks. Answers are stored as they come, so the work can stop at any point and resume."""

import time
from collections import Counter
from collections.abc import Generator, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from datetime import UTC, datetime
from itertools import groupby, islice, zip_longest

from annotation.channels.chat.forms import prompt_for
from annotation.project.state.records import Answer, Stage, Submission, Task
from annotation.project.state.store import Project
from annotation.project.tasks.cards import Card, Cards
from annotation.project.tasks.instructions import instructions_for
from annotation.project.tasks.recording import record
from sqg_data.chat.client import MAX_FAILURES_IN_A_ROW, ChatClient
from sqg_data.chat.prompts import UnusableReplyError, Usage, estimate
from sqg_data.errors import SqgError
from sqg_data.progress import ProgressBar

SECONDS_BETWEEN_SAVES = 20
_PASSAGES_FOR_EACH_REQUEST = 16  # that is under way, so that the end of a wave leaves the server idle only briefly


def cost_of(project: Project, tasks: Sequence[Task]) -> Usage:
    cards, guidelines = Cards(project), _guidelines(project)
    return estimate(prompt_for(cards.of(task), guidelines[task.stage]) for task in tasks)


class Worker:
    """Counts the real work that the model has `done`, by stage, and its `unusable` replies, by reason.

    An unusable reply to gold is a wrong answer. To any other task it is set aside, and a person does the task.
    """

    def __init__(self, project: Project, client: ChatClient) -> None:
        self.done: Counter[Stage] = Counter()
        self.unusable: Counter[str] = Counter()
        self._project, self._client = project, client
        with project.transaction(writes=False):
            self._guidelines, self._version = _guidelines(project), project.guidelines_version()
        self._revisions: dict[int, str | None] = {}

    def answer(self, tasks: Sequence[Task]) -> None:
        """Failures are stored last: if the work stops, the fault may be the server's, and they are asked again."""
        unstored: list[Submission] = []
        failures: list[Submission] = []
        stored_at = time.monotonic()
        try:
            with closing(self._replies(tasks)) as replies, ProgressBar("Annotating", len(tasks)) as bar:
                for count, (task, reply) in enumerate(replies, 1):
                    (unstored if isinstance(reply, Answer) else failures).append(self._submission(task, reply))
                    if time.monotonic() - stored_at > SECONDS_BETWEEN_SAVES:
                        self._store(unstored)
                        unstored, stored_at = [], time.monotonic()
                    bar.update(count)
            unstored += failures
        finally:
            self._store(unstored)

    def _replies(self, tasks: Sequence[Task]) -> Generator[tuple[Task, Answer | UnusableReplyError], None, None]:
        cards, failing_passages = Cards(self._project), set[int]()
        for wave in self._waves(tasks):
            prompts = [prompt_for(self._as_revised(cards.of(task)), self._guidelines[task.stage]) for task in wave]
            with closing(self._client.ask(prompts)) as replies:
                for task, reply in zip(wave, replies, strict=True):
                    if isinstance(reply, Answer):
                        failing_passages.clear()
                        if task.stage == Stage.SPAN:
                            self._revisions[task.turn] = reply.question
                    elif not task.is_gold:  # a test runs to its end, however it goes
                        failing_passages.add(self._project.passage_of(task.turn))
                    if len(failing_passages) == MAX_FAILURES_IN_A_ROW:
                        raise SqgError(
                            f"{self._client.model} gave no usable reply on {MAX_FAILURES_IN_A_ROW} passages in a row, "
                            f"the last because {reply}. Check the server and --max-reply-tokens, or dismiss the model "
                            "with `sqg-data project leave`."
                        )
                    yield task, reply

    def _waves(self, tasks: Sequence[Task]) -> Iterator[list[Task]]:
        """One turn each from many passages, so that a turn's card can show what became of the turns before it."""
        passages = (list(own) for _, own in groupby(tasks, lambda task: self._project.passage_of(task.turn)))
        while some := list(islice(passages, _PASSAGES_FOR_EACH_REQUEST * self._client.options.concurrency)):
            yield from ([task for task in wave if task] for wave in zip_longest(*some))

    def _as_revised(self, card: Card) -> Card:
        if card.task.stage != Stage.SPAN:
            return card
        earlier = range(card.dialogue.first_turn, card.task.turn)
        known = (card.revisions, self._revisions)
        return replace(card, revisions={turn: each[turn] for each in known for turn in earlier if turn in each})

    def _submission(self, task: Task, reply: Answer | UnusableReplyError) -> Submission:
        submission = Submission(
            task, Answer(), datetime.now(UTC), "the chat server's replies", guidelines=self._version
        )
        if isinstance(reply, Answer):
            return replace(submission, answer=reply)
        self.unusable[str(reply)] += 1
        return submission if task.is_gold else replace(submission, fault=f"{reply}, so it is left to people")

    def _store(self, submissions: Sequence[Submission]) -> None:
        query = "SELECT stage FROM answers JOIN tasks USING (task) WHERE answer = ? AND batch NOT NULL"
        for answer in record(self._project, submissions).counting:
            self.done.update(Stage(stage) for (stage,) in self._project.rows(query, answer))


def _guidelines(project: Project) -> Mapping[Stage, tuple[str, ...]]:
    return {stage: instructions_for(project, stage) for stage in (Stage.VOTE, Stage.SPAN)}
