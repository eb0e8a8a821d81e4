"""Looking up annotators, auditors and raters by name."""

import re
import reprlib
import unicodedata
from collections.abc import Iterable

from annotation.core.database import Database
from sqg_data.dataset.manifest import Manifest
from sqg_data.errors import SqgError
from sqg_data.records import RULES, Decision

LONGEST_NAME = 80
PSEUDONYMS_GIVEN = "pseudonyms_given"  # a setting in a dataset's manifest: how many

_PSEUDONYM = re.compile(r"annotator-([1-9][0-9]{0,8})")
_BETWEEN_NAMES = re.compile(r"((?:^| )(?:vote|span|ruling|fix):|\+)")


def person_named(database: Database, name: str) -> int:
    """The number of the person with this name, ignoring case. An unknown name is added."""
    name = name.strip()
    if not 0 < len(name) <= LONGEST_NAME or not name.isprintable() or normalised(name) == RULES:
        raise SqgError(
            f"{reprlib.repr(name)} cannot be a person's name. "
            f"Use 1 to {LONGEST_NAME} printable characters, other than {RULES!r}."
        )
    with database.transaction():
        return find_person(database, name) or database.add("people", name=name)


def find_person(database: Database, name: str) -> int | None:
    return next((person for person, known in database.names().items() if normalised(known) == normalised(name)), None)


def split_credit(decided_by: str) -> list[str]:
    """A credit such as `vote:ann+bo span:ann`, in pieces. Every other one, from the first, is a name or is empty."""
    return _BETWEEN_NAMES.split(decided_by)


def credited(turns: Iterable[Decision]) -> set[str]:
    """Everybody who had a hand in these turns, the rules and models too."""
    return {name for turn in turns for name in split_credit(turn.decided_by)[::2] if name}


def pseudonym(number: int) -> str:
    return f"annotator-{number}"


def pseudonyms_given(manifest: Manifest) -> int:
    """How many stand for somebody in a dataset. Its turns do not show them all: some people's work was rejected."""
    count = manifest.settings.get(PSEUDONYMS_GIVEN)
    return count if isinstance(count, int) else 0


def is_pseudonym_in(manifest: Manifest, name: str) -> bool:
    """Whether `name` is a pseudonym that the dataset has given."""
    match = _PSEUDONYM.fullmatch(normalised(name))
    return match is not None and int(match[1]) <= pseudonyms_given(manifest)


def normalised(name: str) -> str:
    """Names that look alike are one person, or somebody could audit their own work."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())
