"""The records of an annotation project: its settings, the tasks handed out, and the answers that come back."""

from dataclasses import dataclass
from datetime import datetime
from enum import IntEnum
from typing import Literal, NamedTuple

from pydantic import BaseModel, ConfigDict, Field

from annotation.core.deduplication import Dating
from sqg_data.records import SPLITS, Span, Split

Method = Literal["majority", "unanimous", "dawid-skene"]
ThirdVote = Literal["always", "if-needed"]

FIRST_GOLD = 50_000_000  # gold's turns and passages are numbered from here, beyond any dataset's


class Stage(IntEnum):
    """A kind of work. The numbers are stored."""

    VOTE = 0
    SPAN = 1
    ADJUDICATION = 2
    AUDIT = 3
    RULES = 4  # the rules' own decisions, entered as work so that they can be audited

    @property
    def label(self) -> str:
        return self.name.lower()


class Verdict(IntEnum):
    """An auditor's judgement of one answer. Only `ACCEPT` counts as right. The numbers are stored."""

    ACCEPT = 0
    FIX = 1
    REJECT = 2


class Settings(BaseModel):
    """What is fixed when a project is created."""

    model_config = ConfigDict(frozen=True)

    uid: str = Field(description="Tells this project's tasks from any other's.")
    votes: int = Field(default=3, ge=1, le=99)
    decide: Method = "majority"
    review_share: float = Field(default=1.0, ge=0, le=1)
    timezone: str = "UTC"
    seed: int = Field(default=0, ge=0)
    third_vote: ThirdVote = "always"
    splits: tuple[Split, ...] = Field(default=SPLITS, min_length=1, description="The splits that people work on.")
    review_turns: int | None = Field(default=None, ge=1, description="If set, it stands in place of `review_share`.")


class Task(NamedTuple):
    """One turn, assigned to one person. Work to be redone is a new task, so an old sheet cannot answer it.

    `slot` says which of the turn's votes this is. For a span task, `context` has a letter for each earlier turn, `k`ept
    or `d`eleted; for an adjudication, the tally. `subject` is the answer that the task audits or redoes.
    """

    id: int
    stage: Stage
    turn: int
    slot: int
    person: int
    context: str
    subject: int

    @property
    def is_gold(self) -> bool:
        return self.turn >= FIRST_GOLD


class Answer(NamedTuple):
    """A person's answer to a task. A vote sets only `keep`. An audit sets the first four only when it is a fix."""

    keep: bool | None = None
    start: int | None = None
    end: int | None = None
    question: str | None = None
    verdict: Verdict | None = None
    feedback: str | None = None

    @property
    def span(self) -> Span | None:
        return None if self.start is None or self.end is None else Span(self.start, self.end)


@dataclass(frozen=True, slots=True)
class Submission:
    """An answer that has come back and is not yet stored. It is an `Arrival`.

    `guidelines` is the version that its person was shown; by default, the one in force.
    """

    task: Task
    answer: Answer
    done_at: datetime
    origin: str
    seconds: float | None = None
    fault: str | None = None
    retracts: bool = False
    dating: Dating = Dating.EXACT
    guidelines: int | None = None

    @property
    def item(self) -> Task:
        return self.task

    @property
    def value(self) -> Answer:
        return self.answer
