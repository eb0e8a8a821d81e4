"""A choice of pages, written as in a print dialog."""

import re
import sys
from dataclasses import dataclass
from typing import Self

from sqg_data.errors import SqgError

_RANGE = re.compile(r"(?P<first>[1-9][0-9]{0,8})(?P<dash>[-–](?P<last>[0-9]{1,9})?)?")


@dataclass(frozen=True)
class PageRanges:
    """Pairs of a first and a last page, counted from 1."""

    ranges: tuple[tuple[int, int], ...] = ((1, sys.maxsize),)

    @classmethod
    def parse(cls, text: str) -> Self:
        ranges = []
        for part in text.replace(" ", "").split(","):
            match = _RANGE.fullmatch(part)
            if not match or int(match["last"] or sys.maxsize) < int(match["first"]):
                raise SqgError(f"{text!r} is not a range of pages. Count from 1, and write 3-7, or 2,5,9- for several.")
            first = int(match["first"])
            ranges.append((first, int(match["last"] or sys.maxsize) if match["dash"] else first))
        return cls(tuple(ranges))

    def __contains__(self, page: int) -> bool:
        return any(first <= page <= last for first, last in self.ranges)
