"""Creating a project: copy the dataset in, choose the turns that people review, and assign them."""

import json
import math
import random
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from fractions import Fraction
from operator import attrgetter
from pathlib import Path
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError, available_timezones

from annotation.agreement import dawid_skene
from annotation.core.records import StrPath
from annotation.project.risk import riskiest_first, risks_of
from annotation.project.state.records import Method, Settings, ThirdVote
from annotation.project.state.store import DECISION_COLUMNS, Project
from annotation.project.tasks.annotators import enrol
from sqg_data.dataset.store import Dataset
from sqg_data.errors import SqgError, nearest
from sqg_data.io.validation import validate
from sqg_data.records import SPLITS, Decision, Split


@dataclass(frozen=True)
class Workload:
    """How many of a dataset's turns go to people."""

    turns: int
    in_review: int

    @property
    def saved_share(self) -> float:
        return 1 - self.in_review / self.turns


def create_project(
    project: StrPath,
    dataset: StrPath,
    annotators: Sequence[str],
    *,
    review_share: float = 1.0,
    votes: int = 3,
    decide: Method = "majority",
    timezone: str = "UTC",
    seed: int = 0,
    third_vote: ThirdVote = "always",
    splits: Sequence[Split] = SPLITS,
    review_turns: int | None = None,
) -> Workload:
    """Create an annotation project on a copy of a dataset, and assign its passages to the annotators.

    Args:
        project: A new or empty folder.
        dataset: The dataset's folder.
        annotators: Their names.
        review_share: The share of turns that people see, starting with the least sure, by rules or model.
            A turn that needs a rewrite is always seen.
        votes: How many annotators vote on each turn.
        decide: How votes are aggregated: `majority`, `unanimous` or `dawid-skene`. Ties go to `adjudicate`.
        timezone: An IANA name. It sets where one working day, and so one audit batch, ends.
        seed: For the assignment and the audit's samples.
        third_vote: With `if-needed`, a turn gets its third vote only if the first two differ.
        splits: The splits that people work on. The others are exported as they are.
        review_turns: In place of a share: people see this many turns, those likeliest to be wrong, as in a plan.

    Returns:
        The number of `turns`, how many are `in_review`, and the `saved_share` that people need not see.

    Example:
        >>> import annotation
        >>> annotation.create_project("new-project", "sqg-dataset", ["a1", "a2", "a3"]).saved_share
        0.0
    """
    chosen: dict[str, object] = {"review_share": review_share, "votes": votes, "decide": decide, "timezone": timezone}
    chosen |= {"seed": seed, "third_vote": third_vote, "splits": splits, "review_turns": review_turns}
    settings = validate({"uid": uuid.uuid4().hex, **chosen}, Settings, str(project), "a setting within its range")
    _require_timezone(timezone)
    _require_compatible(settings)
    if decide == "dawid-skene":
        dawid_skene.new_model()  # a missing extra should show now, not at the first split vote
    source = Dataset(dataset)
    decisions = list(source.decisions())
    if decisions and not any(decision.split in settings.splits for decision in decisions):
        raise SqgError(f"{source.path} has no turns in {' or '.join(settings.splits)}. Name another --split.")
    in_review = _for_review(decisions, settings)
    if decisions and not in_review:
        raise SqgError(f"{source.path}: no turn would go to people. Raise --review-share.")
    with project_from(Path(project), source, decisions, settings, in_review) as created:
        enrol(created, annotators)
    return Workload(len(decisions), len(in_review))


@contextmanager
def project_from(
    folder: Path, dataset: Dataset, decisions: Sequence[Decision], settings: Settings, in_review: set[int]
) -> Iterator[Project]:
    """Yield a project that holds a copy of `dataset`. It appears at `folder` only if the block succeeds."""
    if not decisions:
        raise SqgError(f"{dataset.path} has no turns. Name a dataset that has some.")
    with Project.create(folder, settings, dataset.manifest) as project:
        _copy(project, dataset, decisions, in_review)
        yield project


def share_of(count: int, share: float) -> int:
    """Rounded up, and in exact arithmetic: in floats, 7% of 100 is more than 7."""
    return math.ceil(Fraction(str(share)) * count)


def _for_review(decisions: Sequence[Decision], settings: Settings) -> set[int]:
    turns = [turn for turn, decision in enumerate(decisions) if decision.split in settings.splits]
    if settings.review_turns:
        return {turns[place] for place in riskiest_first(risks_of(decisions)[turns])[: settings.review_turns]}
    random.Random(settings.seed).shuffle(turns)  # breaks ties in confidence at random
    turns.sort(key=lambda turn: decisions[turn].confidence)
    least_sure = turns[: share_of(len(turns), settings.review_share)]
    return {*least_sure, *(turn for turn in turns if decisions[turn].needs_rewrite)}


def _copy(project: Project, dataset: Dataset, decisions: Sequence[Decision], in_review: set[int]) -> None:
    numbers = {passage_id: number for number, passage_id in enumerate(dict.fromkeys(d.passage_id for d in decisions))}
    copied = set()
    for split in SPLITS:
        for passage in dataset.passages(split):
            if passage.id in copied:
                raise _inconsistent(dataset, passage.id)
            copied.add(passage.id)
            project.add(
                "passages",
                passage=numbers.setdefault(passage.id, len(numbers)),
                id=passage.id,
                split=split,
                source=passage.source,
                text=passage.passage,
                sentences=json.dumps([[sentence.start, sentence.end] for sentence in passage.sentences]),
            )
    cells = attrgetter(*DECISION_COLUMNS)
    rows, previous = [], 0
    for turn, decision in enumerate(decisions):
        number = numbers[decision.passage_id]
        if decision.passage_id not in copied or number < previous:
            raise _inconsistent(dataset, decision.passage_id)
        rows.append((turn, number, turn in in_review, *cells(decision)))
        previous = number
    project.add_all("turns", ("turn", "passage", "review", *DECISION_COLUMNS), rows)


def _inconsistent(dataset: Dataset, passage_id: str) -> SqgError:
    return SqgError(
        f"{dataset.path}, passage {passage_id!r}: it is missing or repeated, or its decisions are not together. "
        "Build the dataset again."
    )


def _require_compatible(settings: Settings) -> None:
    if settings.review_turns and settings.review_share < 1:
        raise SqgError("--review-turns and --review-share both choose the turns that people see. Leave out one.")
    if settings.third_vote == "if-needed" and (settings.votes, settings.decide) != (3, "majority"):
        raise SqgError("--third-vote if-needed is for a majority of three votes. Leave out --votes and --decide.")


def _require_timezone(name: str) -> None:
    try:
        ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError) as error:
        guess = nearest(name, available_timezones() | {"UTC"})
        raise SqgError(f"There is no time zone {name!r}. Give an IANA name, such as {guess!r}.") from error
