"""A project's gold, who has been shown which passage, and what they answered. Nobody sees a passage twice."""

import json
import random
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from typing import Literal, NamedTuple

from annotation.core.arrays import NONE
from annotation.core.people import find_person
from annotation.project.gold.records import Gold, Truth
from annotation.project.state.records import FIRST_GOLD, Answer, Stage, Task
from annotation.project.state.snapshot import CONTEXT_LETTERS
from annotation.project.state.store import ANSWER_COLUMNS, Project, answer_from
from annotation.project.tasks.keys import Keys

Purpose = Literal["practice", "test", "hidden"]


class Exposure(IntEnum):
    """How much of a passage's truth people have been shown. A passage never goes back to a more secret use."""

    UNUSED = 0
    VOTED_ON = 1
    DELETIONS_SHOWN = 2  # as every span task shows them
    EXPLAINED = 3

    @classmethod
    def of(cls, purpose: Purpose, stage: Stage) -> "Exposure":
        return cls.EXPLAINED if purpose == "practice" else cls.VOTED_ON if stage == Stage.VOTE else cls.DELETIONS_SHOWN


class Given(NamedTuple):
    """The answer that counts for a turn, and its `row` in the table of answers."""

    row: int
    answer: Answer


class Mark(NamedTuple):
    row: int
    is_right: bool
    is_trap: bool


@dataclass(frozen=True)
class Showing:
    """One passage, given to one person for one stage. `given` has their answers by position."""

    passage: int
    gold: Gold
    person: int
    stage: Stage
    purpose: Purpose
    trial: int | None
    given: Mapping[int, Given]

    @property
    def unanswered(self) -> list[int]:
        return [position for position in self.gold.asked(self.stage) if position not in self.given]

    def marks(self) -> Iterator[Mark]:
        for position in self.gold.marked(self.stage):
            if given := self.given.get(position):
                is_right = self.gold.is_right(self.stage, position, given.answer)
                yield Mark(given.row, is_right, self.gold.is_trap(self.stage, position))


class Pool:
    """The gold at one moment, with what is added through it. A passage has the number of its first turn."""

    def __init__(self, project: Project) -> None:
        self._project = project
        latest = "SELECT truths FROM truths WHERE truths.passage = gold.passage ORDER BY version DESC"
        self.passages: dict[int, Gold] = {}
        for number, seen_by, truths in project.rows(f"SELECT passage, seen_by, ({latest}) FROM gold ORDER BY 1"):
            passage, _, _, suggestions = project.dialogue(number)
            true = tuple(Truth(*cells) for cells in json.loads(truths))
            self.passages[number] = Gold(passage.id, passage.passage, suggestions, true, tuple(json.loads(seen_by)))

    @cached_property
    def showings(self) -> list[Showing]:
        answers: dict[int, dict[int, Given | None]] = defaultdict(dict)
        query = f"""
            SELECT person, turn, answer, retracts, {ANSWER_COLUMNS} FROM tasks CROSS JOIN answers USING (task)
            WHERE turn >= {FIRST_GOLD} AND (set_aside IS NULL OR retracts) ORDER BY turn, answer
        """
        for person, turn, row, retracts, *cells in self._project.rows(query):
            answers[person][turn] = None if retracts else Given(row, answer_from(cells))
        showings = []
        query = "SELECT passage, person, stage, purpose, trial FROM showings ORDER BY showing"
        for passage, person, stage, purpose, trial in self._project.rows(query):
            gold, own = self._as_shown(passage, purpose), answers[person]
            given = {at: answer for at in range(len(gold.truths)) if (answer := own.get(passage + at))}
            showings.append(Showing(passage, gold, person, Stage(stage), purpose, trial, given))
        return showings

    def choices(self, person: int, stage: Stage, purpose: Purpose) -> list[int]:
        """The passages that this person may be shown, best first: those that leave the most gold for other uses."""
        wanted, exposures, in_hand = Exposure.of(purpose, stage), dict.fromkeys(self.passages, Exposure.UNUSED), set()
        for each in self.showings:
            exposures[each.passage] = max(exposures[each.passage], Exposure.of(each.purpose, each.stage))
            if each.unanswered:
                in_hand.add(each.passage)
        ahead = self._twins_held(person)
        barred = self._seen(person) | (ahead if purpose == "hidden" else set())  # a repeat would give it away
        choices = [
            passage
            for passage, exposure in exposures.items()
            if passage not in barred
            and self._as_shown(passage, purpose).marked(stage)
            and (exposure == wanted or (exposure < wanted and passage not in in_hand))
        ]
        random.Random(f"{self._project.settings.uid} {person} {len(self.showings)}").shuffle(choices)
        return sorted(choices, key=lambda passage: (passage in ahead, exposures[passage] != wanted, exposures[passage]))

    def show(self, passage: int, person: int, stage: Stage, purpose: Purpose, trial: int | None = None) -> Showing:
        showings = self.showings  # read before the row is added
        self._project.add("showings", passage=passage, person=person, stage=stage, purpose=purpose, trial=trial)
        showings.append(Showing(passage, self._as_shown(passage, purpose), person, stage, purpose, trial, {}))
        return showings[-1]

    def open_tasks(self, showing: Showing) -> list[Task]:
        """Store and return a task for each unanswered turn. One that was issued before is reused."""
        query = """
            SELECT task, context FROM tasks
            WHERE turn = ? AND person = ? AND NOT EXISTS (SELECT 1 FROM answers WHERE answers.task = tasks.task)
        """
        letters = "".join(CONTEXT_LETTERS[truth.keep] for truth in showing.gold.truths)
        tasks = []
        for position in showing.unanswered:
            turn, context = showing.passage + position, letters[:position] if showing.stage == Stage.SPAN else ""
            number, context = next(iter(self._project.rows(query, turn, showing.person)), (NONE, context))
            task = Task(number, showing.stage, turn, 0, showing.person, context, NONE)
            tasks.append(task._replace(id=self._keys.store(task)) if number == NONE else task)
        return tasks

    def _as_shown(self, passage: int, purpose: Purpose) -> Gold:
        """Where people see only some turns of real passages, a whole one would stand out."""
        gold = self.passages[passage]
        return gold.narrowed_to(self._share_in_review) if purpose == "hidden" else gold

    @cached_property
    def _share_in_review(self) -> float:
        query = "SELECT avg(review) FROM turns WHERE passage IN (SELECT passage FROM turns WHERE review)"
        return float(self._project.value(query) or 1)

    def _seen(self, person: int) -> set[int]:
        query = """
            SELECT passage FROM gold
            WHERE EXISTS (SELECT 1 FROM turns JOIN tasks USING (turn) WHERE turns.passage = twin AND person = ?)
        """
        names = {name for gold in self.passages.values() for name in gold.seen_by}
        own = {name for name in names if find_person(self._project, name) == person}
        return {
            *(passage for (passage,) in self._project.rows(query, person)),
            *(passage for passage, gold in self.passages.items() if own.intersection(gold.seen_by)),
            *(showing.passage for showing in self.showings if showing.person == person),
        }

    def _twins_held(self, person: int) -> set[int]:
        """The gold that is also a passage of the project, and is assigned to this person."""
        query = """
            SELECT gold.passage, person, max(assignment) FROM assignments JOIN gold ON twin = assignments.passage
            GROUP BY gold.passage, stage, slot
        """
        return {passage for passage, holder, _ in self._project.rows(query) if holder == person}

    @cached_property
    def _keys(self) -> Keys:
        return Keys(self._project)
