"""Matching accounts to people. The free edition lets anybody work in any project, so authorship is checked."""

from collections import Counter
from collections.abc import Iterable, Mapping

from annotation.channels.label_studio.results import Annotation

BY_ANOTHER = "done under another person's account"
EDITED_BY_ANOTHER = "edited under another person's account"


def known_owners(names: Mapping[int, str], emails: Mapping[int, str], assigned: Mapping[str, int]) -> dict[int, int]:
    """By account: the person to whom its address is `assigned`, or whose name is the address or its part before the @.

    A person may have several accounts, since the free edition cannot reset a password.
    """
    people = {name.casefold(): person for person, name in names.items()} | dict(assigned)
    addresses = {account: email.casefold() for account, email in emails.items()}
    owners = {account: people.get(email, people.get(email.partition("@")[0])) for account, email in addresses.items()}
    return {account: person for account, person in owners.items() if person is not None}


def guessed_owners(known: Mapping[int, int], work: Iterable[tuple[int, int]]) -> dict[int, int]:
    """For each person without a known account, the unclaimed one that did most of their tasks.

    `work` has a (person, account) for each annotation.
    """
    owners = dict(known)
    for (person, account), _ in Counter(work).most_common():
        if account not in owners and person not in owners.values():
            owners[account] = person
    return {account: person for account, person in owners.items() if account not in known}


def account_fault(annotation: Annotation, person: int, owners: Mapping[int, int]) -> str | None:
    own: list[int | None] = [account for account, owner in owners.items() if owner == person]
    if annotation.completed_by not in (own or [None]):
        return BY_ANOTHER
    return None if annotation.updated_by in (None, *own) else EDITED_BY_ANOTHER
