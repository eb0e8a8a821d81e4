"""Telling new answers and scores from corrections, repeats and stale copies, so that a pull can be repeated."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

T = TypeVar("T")

OLDER = "dated before the answer that is stored; to make it count, enter it again in the newest copy"


@dataclass
class Deduplicator:
    """Counts what it admits: `new` values, `changed` ones that replace earlier ones, and those `set_aside`."""

    new: int = 0
    changed: int = 0
    set_aside: Counter[str] = field(default_factory=Counter)

    def admit(
        self,
        value: T,
        done_at: str,
        stored: Sequence[tuple[str | None, str, T]],
        fault: str | None,
        check: Callable[[], str | None] = lambda: None,
    ) -> tuple[bool, str | None]:
        """Whether to store `value`, and the reason to set it aside, if there is one.

        `stored` has a row (reason set aside, time, value) for each earlier value of the same task, oldest first.
        `check` may give a further reason, and is called only for a value that would otherwise count.
        """
        counted = [(time, each) for reason, time, each in stored if reason is None]
        is_older = bool(counted) and counted[-1][0] > done_at
        # An old copy may repeat any earlier value. A newer one that returns to an earlier value is a correction.
        if value in [each for _, each in (counted if is_older else counted[-1:])]:
            return False, None
        if not (reason := fault or (OLDER if is_older else check())):
            self.changed += bool(counted)
            self.new += not counted
        elif value in [each for why, _, each in stored if why is not None]:
            return False, reason
        else:
            self.set_aside[reason] += 1
        return True, reason
