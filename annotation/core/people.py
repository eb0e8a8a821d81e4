"""Looking up annotators, auditors and raters by name."""

import re
import reprlib
import unicodedata

from annotation.core.database import Database
from sqg_data.errors import SqgError
from sqg_data.records import RULES

LONGEST_NAME = 80
_BETWEEN_NAMES = re.compile(r"((?:^| )(?:vote|span|ruling|fix):|\+)")


def person_named(database: Database, name: str) -> int:
    """The number of the person with this name, ignoring case. An unknown name is added."""
    name = name.strip()
    if not 0 < len(name) <= LONGEST_NAME or not name.isprintable() or _normalised(name) == RULES:
        raise SqgError(
            f"{reprlib.repr(name)} cannot be a person's name. "
            f"Use 1 to {LONGEST_NAME} printable characters, other than {RULES!r}."
        )
    with database.transaction():
        return find_person(database, name) or database.add("people", name=name)


def find_person(database: Database, name: str) -> int | None:
    return next((person for person, known in database.names().items() if _normalised(known) == _normalised(name)), None)


def split_credit(decided_by: str) -> list[str]:
    """A credit such as `vote:ann+bo span:ann`, in pieces. Every other one, from the first, is a name or is empty."""
    return _BETWEEN_NAMES.split(decided_by)


def _normalised(name: str) -> str:
    """Names that look alike are one person, or somebody could audit their own work."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())
