"""A model as one more annotator: first its test, and then its share of the work."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from itertools import chain
from typing import Any

from annotation.channels.chat.worker import Worker, cost_of
from annotation.core.people import LONGEST_NAME, find_person, person_named
from annotation.core.records import StrPath
from annotation.project.gold.records import STAGES
from annotation.project.gold.trials import (
    PASS_MARK,
    TEST_TURNS,
    Score,
    Standing,
    begin_trial,
    settle_trials,
    trial_tasks,
)
from annotation.project.state.records import Stage, Task
from annotation.project.state.store import Project
from annotation.project.tasks.assignment import assign_work
from annotation.workflows.push import ANNOTATORS_WORK, issue_work, require_limit
from sqg_data.chat.client import API_PREFIX, ChatClient, ChatOptions
from sqg_data.chat.prompts import Prompt, Usage
from sqg_data.errors import SqgError
from sqg_data.io.validation import validate
from sqg_data.notices import warn
from sqg_data.progress import note
from sqg_data.records import MODEL_PREFIX
from sqg_data.terminal import printable

_GREETING = Prompt("Reply with the one word: ready", {}, str, reply_tokens=1)
_SEPARATOR = re.compile(r"[\s,+]")  # of names, in --annotators and in `decided_by`


@dataclass(frozen=True)
class ModelWork:
    """What one call of `annotate_with_model` did.

    Attributes:
        annotator: The model's name in the project, which starts with `model:`.
        standing: `test` until it has been tested, and then `passed`, `failed` or `left`.
        scores: Its latest test's, by stage.
        votes, spans: The real work that this call stored.
        unusable: How many tasks got no usable reply, by reason.
        used: The requests and tokens of this call, as the server counted them.
        estimate: Those of what the next call would do.
    """

    annotator: str
    standing: Standing
    scores: dict[str, Score]
    votes: int
    spans: int
    unusable: dict[str, int]
    used: Usage
    estimate: Usage

    def figures(self) -> dict[str, Any]:
        return asdict(self) | {"scores": {stage: score._asdict() for stage, score in self.scores.items()}}


def annotate_with_model(
    project: StrPath,
    model: str,
    *,
    url: str,
    estimate_only: bool = False,
    limit: int | None = None,
    turns: int = TEST_TURNS,
    pass_mark: float = PASS_MARK,
    again: bool = False,
    **options: float,
) -> ModelWork:
    """Have a model on an OpenAI-compatible server take the test or, once it has passed, do the work that waits for it.

    The first call only tests it, on gold from `add_gold`. Later calls resume wherever the last one stopped.

    Args:
        project: The project's folder.
        model: The model's name on the server.
        url: The server. Its key, if it needs one, is read from `SQG_API_KEY`.
        estimate_only: Send nothing and change nothing, and only estimate the tokens.
        limit: Do this many turns a stage, and then the rest of the passage.
        turns: The fewest votes, and the fewest spans, in its test.
        pass_mark: The share of the votes, and of the spans, that it must get right.
        again: Give it a new test, on other passages.
        **options: `timeout` in seconds, `concurrency` and `max_reply_tokens`.

    Returns:
        Its `standing` and `scores`, the `votes` and `spans` done, the tokens `used`, and an `estimate` for what waits.

    Example:
        >>> import annotation
        >>> _ = annotation.create_project("modelled-project", "sqg-dataset", ["a1", "a2"])
        >>> annotation.annotate_with_model("modelled-project", "qwen3", url="http://127.0.0.1:8000", estimate_only=True)
        Traceback (most recent call last):
        sqg_data.errors.SqgError: modelled-project has no gold to qualify anybody with. ...
    """
    require_limit(limit)
    expected = "timeout, concurrency and max_reply_tokens above 0"
    client = ChatClient(url, model.removeprefix(API_PREFIX), validate(options, ChatOptions, "Options", expected))
    with Project.open(project) as opened:
        job = _Job(opened, client, limit, turns, pass_mark)
        if not estimate_only:
            job.run(again)
        return job.result(again and estimate_only)


class _Job:
    def __init__(self, project: Project, client: ChatClient, limit: int | None, turns: int, pass_mark: float) -> None:
        self._project, self._client, self._worker = project, client, Worker(project, client)
        self._limit, self._turns, self._pass_mark = limit, turns, pass_mark
        self._name = MODEL_PREFIX + _SEPARATOR.sub("_", client.model)[len(MODEL_PREFIX) - LONGEST_NAME :]

    def run(self, again: bool) -> None:
        if self._needs_new_test(again):
            with _rehearsal(self._project):  # too little gold shows before anything is sent
                self._candidate(again)
            list(self._client.ask([_GREETING]))  # and a wrong address or name before anything is stored
        with self._project.transaction():
            person = self._candidate(again)
        if (tested_at := self._project.models()[person]) != self._client.url:
            warn(f"{self._name} was tested at {tested_at}. If this is another model, test it with --again.")
        if (passed := self._project.qualifications()[person]) is None:
            self._do("its test", trial_tasks(self._project, person))
            settle_trials(self._project)
        if not passed:
            return
        self._hand_over()
        for stage in STAGES:  # its votes may be the last that some spans wait for
            self._do(f"{stage.label}s", self._work(person, stage))

    def result(self, again: bool) -> ModelWork:
        project, worker = self._project, self._worker
        with _rehearsal(project):
            person = self._candidate(again)
            (trial,) = (each for each in settle_trials(project) if each.person == person)
            waiting = trial_tasks(project, person)
            if trial.standing == "passed":
                self._hand_over()
                waiting = list(chain(*issue_work(project, ANNOTATORS_WORK, [person], self._limit).values()))
            cost = cost_of(project, waiting)
            standing = "left" if trial.standing == "passed" and not project.members()[person] else trial.standing
        return ModelWork(
            annotator=trial.annotator,
            standing=standing,
            scores=trial.scores,
            votes=worker.done[Stage.VOTE],
            spans=worker.done[Stage.SPAN],
            unusable=dict(worker.unusable),
            used=self._client.usage,
            estimate=cost,
        )

    def _needs_new_test(self, again: bool) -> bool:
        """An unfinished test is resumed, so that a command can be repeated as it stands."""
        if (person := find_person(self._project, self._name)) is None:
            return True
        if person not in self._project.models():
            raise SqgError(f"{self._project.path} has a person named {self._name!r}. Serve the model by another name.")
        return again and self._project.qualifications()[person] is not None

    def _candidate(self, again: bool) -> int:
        """The model's number among the people, with a test begun if one is due."""
        is_due, person = self._needs_new_test(again), person_named(self._project, self._name)
        if is_due:
            self._project.add("models", person=person, url=self._client.url)
            begin_trial(self._project, person, turns=self._turns, pass_mark=self._pass_mark)
        return person

    def _work(self, person: int, stage: Stage) -> list[Task]:
        with self._project.sending_lock(), self._project.transaction():
            return issue_work(self._project, {stage: ANNOTATORS_WORK[stage]}, [person], self._limit)[stage]

    def _do(self, what: str, tasks: list[Task]) -> None:
        if not tasks:
            return
        note(printable(f"Asking {self._name} at {self._client.url} for {what}: about {cost_of(self._project, tasks)}."))
        try:
            self._worker.answer(tasks)
        except BaseException:
            note(f"Used {self._client.usage}. The answers so far are stored, and the same command goes on from there.")
            raise
        finally:
            if self._worker.unusable:
                self._hand_over()

    def _hand_over(self) -> None:
        """Give people the passages on which its work was rejected or unusable."""
        with self._project.transaction():
            assign_work(self._project)


class _RollbackError(Exception):
    pass


@contextmanager
def _rehearsal(project: Project) -> Iterator[None]:
    """A transaction that is never committed."""
    with suppress(_RollbackError), project.transaction():
        yield
        raise _RollbackError
