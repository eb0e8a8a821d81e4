"""Pseudonyms for an export. The rules and models keep their names."""

from collections.abc import Iterable
from dataclasses import replace

from annotation.core.people import is_pseudonym_in, normalised, pseudonym, pseudonyms_given, split_credit
from annotation.project.state.snapshot import State
from annotation.project.state.store import Project
from sqg_data.records import Decision, is_automatic


class Pseudonyms:
    """People are numbered as they came to the project, so every export gives them the same pseudonyms.

    The dataset may already name people from an earlier project, in its turns or as `voters`. Their pseudonyms stay,
    and their names are replaced. `given` counts the pseudonyms, old and new.
    """

    def __init__(self, project: Project, voters: Iterable[str] = ()) -> None:
        credits = [credit for (credit,) in project.rows("SELECT DISTINCT decided_by FROM turns ORDER BY 1")]
        earlier = [name for credit in credits for name in split_credit(credit)[::2] if name]
        self.given, self.by_name = pseudonyms_given(project.manifest), dict[str, str]()
        numbers: dict[str, int] = {}
        for name in dict.fromkeys([*earlier, *voters, *project.names().values()]):
            if not is_automatic(name) and not is_pseudonym_in(project.manifest, name):
                self.by_name[name] = pseudonym(numbers.setdefault(normalised(name), self.given + len(numbers) + 1))
        self.given += len(numbers)
        self._credits = {credit: "".join(map(self.of, split_credit(credit))) for credit in credits}

    def of(self, name: str) -> str:
        return self.by_name.get(name, name)

    def renamed(self, decision: Decision) -> Decision:
        """A decision that the project's dataset came with."""
        credit = self._credits[decision.decided_by]
        return decision if credit == decision.decided_by else replace(decision, decided_by=credit)

    def rename(self, state: State) -> None:
        state.names = {person: self.of(name) for person, name in state.names.items()}
        state.batches = [replace(batch, annotator=self.of(batch.annotator)) for batch in state.batches]
