"""Telling new answers and scores from corrections, repeats and stale copies, so that a pull can be repeated.

The latest version of an answer counts. But a file's date does not prove that its content is the latest, because mailing
or copying an old sheet dates it anew. So a sheet that returns to an earlier version is set aside, and reported.
"""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from enum import Enum, auto
from operator import attrgetter
from typing import Generic, NamedTuple, Protocol, TypeVar

from annotation.core.database import timestamp
from annotation.core.notices import OLDER, REVERTING


class Dating(Enum):
    """Where the time of an answer comes from."""

    EXACT = auto()  # the moment at which it was given
    FILE = auto()  # the date of a file that is new to us
    EDITED_FILE = auto()  # the date of a file that was pulled from the same place before


class Arrival(Protocol):
    """An answer or score that has come back. Those with the same `item` are versions of one another.

    A `fault` is a reason to set it aside. If it also `retracts`, the version that is stored stops counting.
    """

    @property
    def item(self) -> Hashable: ...
    @property
    def value(self) -> object: ...
    @property
    def done_at(self) -> datetime: ...
    @property
    def dating(self) -> Dating: ...
    @property
    def origin(self) -> str: ...
    @property
    def fault(self) -> str | None: ...
    @property
    def retracts(self) -> bool: ...


A = TypeVar("A", bound=Arrival)


class Version(NamedTuple):
    """A stored version of an item, in the row numbered `row`."""

    row: int
    set_aside: str | None
    retracts: bool
    done_at: str
    origin: str
    value: object


@dataclass
class Receipt:
    """What became of some arrivals: `new` ones, `changed` ones that replace earlier ones, and those `set_aside`.

    `counting` has the rows of the first two kinds, and `noteworthy` those of the last two.
    """

    new: int = 0
    changed: int = 0
    set_aside: Counter[str] = field(default_factory=Counter)
    counting: set[int] = field(default_factory=set)
    noteworthy: list[int] = field(default_factory=list)


class Deduplicator(ABC, Generic[A]):
    """Stores each version of an item once, either to count or set aside with a reason."""

    @abstractmethod
    def history(self, arrival: A) -> list[Version]:
        """The stored versions of the arrival's item, oldest first."""

    @abstractmethod
    def store(self, arrival: A, set_aside: str | None, retracts: bool) -> int:
        """Append a row, and return its number."""

    def objection(self, arrival: A) -> str | None:
        """A further reason to set aside an arrival that would otherwise count."""
        return None

    def admit(self, arrivals: Iterable[A]) -> Receipt:
        receipt, in_order = Receipt(), _in_order(arrivals)
        edited = (each for each in in_order if each.dating == Dating.EDITED_FILE)
        reversals = Counter(each.origin for each in edited if _reverts(each, self.history(each)))
        for arrival in in_order:
            self._admit(arrival, receipt, is_lone_reversal=reversals[arrival.origin] == 1)
        return receipt

    def _admit(self, arrival: A, receipt: Receipt, is_lone_reversal: bool) -> None:
        history, done_at = self.history(arrival), timestamp(arrival.done_at)
        last = _last_word(history)
        counting = last if last and not last.retracts else None
        is_older = last is not None and last.done_at > done_at
        retracts = arrival.retracts and counting is not None and not is_older
        same = [version for version in history if version.value == arrival.value]
        if not retracts and (counting in same or (is_older and any(not each.set_aside for each in same))):
            return
        # One answer, changed back in the very file that had changed it, is a change of mind.
        is_edit = arrival.dating == Dating.EDITED_FILE and last is not None and last.origin == arrival.origin
        is_change_of_mind = is_edit and is_lone_reversal and all(each.done_at != done_at for each in same)
        is_doubtful = arrival.dating != Dating.EXACT and _reverts(arrival, history) and not is_change_of_mind
        reason = arrival.fault or (OLDER if is_older else REVERTING if is_doubtful else self.objection(arrival))
        refused = [each for each in same if each.set_aside == reason]
        is_reported = any(each.done_at == done_at or not last or each.row >= last.row for each in refused)
        if reason and is_reported and not retracts:
            return
        row = self.store(arrival, reason, retracts)
        if reason:
            receipt.set_aside[reason] += 1
        else:
            receipt.counting.add(row)
            receipt.changed += counting is not None
            receipt.new += counting is None
        if reason or counting:
            receipt.noteworthy.append(row)


def _in_order(arrivals: Iterable[A]) -> list[A]:
    """By time. Where times are exact, only the latest version of an item is of interest."""
    by_time = sorted(arrivals, key=attrgetter("done_at"))
    latest = {(each.item, each.fault): each for each in by_time if each.dating == Dating.EXACT}
    return [each for each in by_time if each.dating != Dating.EXACT or each is latest[each.item, each.fault]]


def _last_word(history: Sequence[Version]) -> Version | None:
    """The version that counts, or the one that retracted it."""
    return next((each for each in reversed(history) if each.retracts or not each.set_aside), None)


def _reverts(arrival: Arrival, history: Sequence[Version]) -> bool:
    """Whether it returns to a version that once counted."""
    last = _last_word(history)
    has_counted = any(each.value == arrival.value and not each.set_aside for each in history)
    return last is not None and last.value != arrival.value and has_counted
