"""Telling the manager which answers were set aside or replaced, by person and turn."""

import textwrap
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

OLDER = "dated before the answer that is stored"
REVERTING = "goes back to an earlier version, so it may come from an old copy"

_TURNS_LISTED = 10
_LINES = textwrap.TextWrapper(110, initial_indent="  ", subsequent_indent="    ", break_on_hyphens=False)


@dataclass(frozen=True)
class Notice:
    """An `answer` from `origin` that is set aside for a `reason`, or that, with no reason, replaces an `earlier` one.

    Both answers are in words. `earlier` is the one that counted when this one arrived, if any did.
    """

    person: str
    stage: str
    turn: str
    answer: str
    earlier: str | None
    origin: str
    reason: str | None


def notice_lines(notices: Iterable[Notice]) -> Iterator[str]:
    """A heading for each reason and one for the changes, with a line for each person's turns under it."""
    groups: dict[str | None, dict[str, list[Notice]]] = defaultdict(lambda: defaultdict(list))
    for notice in notices:
        groups[notice.reason][f"{notice.person}, {notice.stage}"].append(notice)
    for reason, by_person in groups.items():
        count = sum(map(len, by_person.values()))
        yield f"Set aside: {count:,} ({reason})." if reason else f"Changed: {count:,}."
        for person, own in by_person.items():
            more = f", and {len(own) - _TURNS_LISTED:,} more" if len(own) > _TURNS_LISTED else ""
            others = " and elsewhere" if len({notice.origin for notice in own}) > 1 else ""
            turns = ", ".join(map(_turn, own[:_TURNS_LISTED]))
            yield from _LINES.wrap(f"{person}, in {own[0].origin}{others}: {turns}{more}")
        if reason in (OLDER, REVERTING):
            yield "  The stored version stands. If the sheet is right, pull it by name with --latest."


def _turn(notice: Notice) -> str:
    return f"{notice.turn} ({notice.earlier} → {notice.answer})" if notice.earlier and notice.answer else notice.turn
