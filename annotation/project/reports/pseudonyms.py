"""Pseudonyms for an export. The rules and models keep their names."""

import re
from dataclasses import replace

from annotation.core.people import split_credit
from annotation.project.state.snapshot import State
from annotation.project.state.store import Project
from sqg_data.records import Decision, is_automatic

_PSEUDONYM = re.compile(r"annotator-([0-9]{1,9})")


class Pseudonyms:
    """People are numbered as they came to the project, so every export gives them the same pseudonyms.

    The dataset may already credit people from an earlier project. Their pseudonyms stay, and their names are replaced.
    """

    def __init__(self, project: Project) -> None:
        credits = [credit for (credit,) in project.rows("SELECT DISTINCT decided_by FROM turns ORDER BY 1")]
        earlier = [name for credit in credits for name in split_credit(credit)[::2] if name]
        taken = [int(match[1]) for name in earlier if (match := _PSEUDONYM.fullmatch(name))]
        names = [*(name for name in earlier if not _PSEUDONYM.fullmatch(name)), *project.names().values()]
        people = dict.fromkeys(name for name in names if not is_automatic(name))
        self.by_name = {name: f"annotator-{number}" for number, name in enumerate(people, max(taken, default=0) + 1)}
        self._credits = {credit: self._in_credit(credit) for credit in credits}

    def of(self, name: str) -> str:
        return self.by_name.get(name, name)

    def renamed(self, decision: Decision) -> Decision:
        """A decision that the project's dataset came with."""
        credit = self._credits[decision.decided_by]
        return decision if credit == decision.decided_by else replace(decision, decided_by=credit)

    def rename(self, state: State) -> None:
        state.names = {person: self.of(name) for person, name in state.names.items()}
        state.batches = [replace(batch, annotator=self.of(batch.annotator)) for batch in state.batches]

    def _in_credit(self, credit: str) -> str:
        return "".join(part if _PSEUDONYM.fullmatch(part) else self.of(part) for part in split_credit(credit))
