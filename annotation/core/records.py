"""The small types that projects, rating studies and channels all use."""

from dataclasses import dataclass
from os import PathLike

StrPath = str | PathLike[str]


@dataclass(frozen=True)
class Handout:
    """One person's open `tasks` in one `place`: a sheet's path, or a page of the server.

    `new` of them were sent just now, and `replaces` names the sheets that are now out of date.
    """

    person: str
    stage: str
    tasks: int
    new: int
    place: str
    replaces: tuple[str, ...] = ()


class Unreadable(ValueError):  # noqa: N818
    """What a person entered cannot be parsed. The message gives the cause and the remedy; the caller adds the place."""
