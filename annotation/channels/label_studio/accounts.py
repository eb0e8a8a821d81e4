"""Matching accounts to annotators. The free edition lets anybody work in any project, so authorship is checked."""

from collections import Counter
from collections.abc import Iterable, Mapping

from annotation.channels.label_studio.results import Annotation

BY_ANOTHER = "done under another person's account"
EDITED_BY_ANOTHER = "edited under another person's account"


def match_accounts(
    names: Mapping[int, str], emails: Mapping[int, str], work: Iterable[tuple[int, int]]
) -> dict[int, int]:
    """Each person's account: the one whose email address, or its part before the @, is their name.

    Failing that, it is the unclaimed account that did most of their tasks. `work` has a (person, account) for each
    annotation.
    """
    accounts = {}
    for account, email in sorted(emails.items(), reverse=True):
        for person, name in names.items():
            if name.casefold() in (email.casefold(), email.casefold().partition("@")[0]):
                accounts[person] = account
    for (person, account), _ in Counter(work).most_common():
        if person not in accounts and account not in accounts.values():
            accounts[person] = account
    return accounts


def account_fault(annotation: Annotation, own_account: int | None) -> str | None:
    if annotation.completed_by != own_account:
        return BY_ANOTHER
    return None if annotation.updated_by in (None, own_account) else EDITED_BY_ANOTHER
