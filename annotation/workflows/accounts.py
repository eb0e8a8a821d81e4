"""Saying whose a Label Studio account is, where its address does not."""

import reprlib

from annotation.core.people import find_person
from annotation.core.records import StrPath
from annotation.project.state.store import Project
from annotation.ratings.store import Study
from sqg_data.errors import SqgError, nearest


def assign_account(folder: StrPath, name: str, email: str) -> None:
    """Count the work of a Label Studio account as this person's, from the next pull on and for earlier work too.

    A person may have several accounts. One whose address starts with their name and an @ needs no assigning.

    Args:
        folder: A project or a rating study.
        name: An annotator, auditor, adjudicator or rater.
        email: The address with which the account signed up. Assigning it again moves it.

    Example:
        >>> import annotation
        >>> _ = annotation.create_project("accounted-project", "sqg-dataset", ["a1", "a2", "a3"])
        >>> annotation.assign_account("accounted-project", "a1", "ann.lee@example.com")
    """
    email = email.strip().casefold()
    if not all(email.partition("@")) or " " in email or not email.isprintable():
        raise SqgError(f"{reprlib.repr(email)} is no email address. Give the one with which the account signed up.")
    with (Study if Study.exists_at(folder) else Project).open(folder) as opened, opened.transaction():
        if (person := find_person(opened, name)) is None:
            hint = nearest(name, list(opened.names().values()))
            raise SqgError(f"{opened.path} has nobody named {reprlib.repr(name)}. Did you mean {hint!r}?")
        opened.add("accounts", email=email, person=person)
