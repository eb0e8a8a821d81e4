"""Assigning passages to annotators, so that everybody has about as many turns left."""

import random
from collections.abc import Iterable, Mapping
from itertools import chain

import numpy as np

from annotation.core.arrays import NONE, Flags, Integers
from annotation.project.state.aggregation import UNDECIDED
from annotation.project.state.records import Stage
from annotation.project.state.snapshot import THIRD, State
from annotation.project.state.store import Project

Seat = tuple[int, int]  # a passage and a slot


def assign_work(project: Project, *, rebalance: bool = False) -> None:
    """Assign every seat that has no active annotator. With `rebalance`, also move work that nobody has begun."""
    state = State(project)
    swappable = _unsent_passages(project) if rebalance and state.settings.third_vote == "if-needed" else set()
    for stage in (Stage.VOTE, Stage.SPAN):
        roster = _Roster(state, stage, _beyond_models(project, state, stage))
        roster.fill_vacancies()
        if rebalance:
            roster.rebalance(swappable if stage == Stage.VOTE else set())
        changes = [(passage, stage, slot, person) for (passage, slot), person in roster.changes.items()]
        project.add_all("assignments", ("passage", "stage", "slot", "person"), changes)


class _Roster:
    """Who holds the seats of one stage, and how many turns each person has left.

    Models hold at most one seat of a passage between them, and none of a passage that is `for_people`.
    """

    def __init__(self, state: State, stage: Stage, for_people: set[int]) -> None:
        self.changes: dict[Seat, int | None] = {}
        self._models, self._for_people = state.models, for_people
        self._random = random.Random(state.settings.seed)
        self._holders = state.holders(stage)
        self._left = _turns_left(state, stage)
        self._loads = {
            person: int(self._left[self._holders == person].sum()) for person, active in state.members.items() if active
        }
        passages = np.unique(state.passage_of[state.in_review]).tolist()
        self._panels = [[(passage, slot) for slot in range(self._holders.shape[1])] for passage in passages]
        work = state.work[state.work["stage"] == stage]
        self._begun = set(zip(state.passage_of[work["turn"]].tolist(), work["slot"].tolist(), strict=True))
        self._slots_taken = state.slots_taken(stage)
        history = state.assignments.loc[state.assignments["stage"] == stage, ["passage", "person", "slot"]]
        self._last_slots = {(passage, person): slot for passage, person, slot in history.to_numpy().tolist()}

    def fill_vacancies(self) -> None:
        for seat in chain.from_iterable(sorted(panel, key=lambda seat: -self._left[seat]) for panel in self._panels):
            holder = self._holders.item(seat)
            if holder not in self._loads or (holder in self._models and seat[0] in self._for_people):
                # Avoid whoever once held another slot here: late answers on their old sheet would not count.
                free = self._free_for(seat, self._slots_taken, self._loads)
                self._give(seat, self._least_busy(self._free_for(seat, self._last_slots, free) or free))

    def rebalance(self, swappable: set[int]) -> None:
        """In `swappable` passages, whoever waits for third votes can change seats with a busier voter."""
        for panel in reversed(self._panels):  # the last passages are the least likely to be in progress
            movable = [seat for seat in panel if self._holders[seat] != NONE and seat not in self._begun]
            for seat in sorted(movable, key=lambda seat: -self._loads[self._holders.item(seat)]):
                free = self._free_for(seat, self._slots_taken, self._loads)
                holder, recipient = self._holders[seat], self._least_busy(self._free_for(seat, self._last_slots, free))
                if self._loads[holder] - self._loads[recipient] > self._left[seat] > 0:
                    self._loads[holder] -= self._left[seat]
                    self._give(seat, recipient)
                elif seat[0] in swappable:
                    self._swap_if_busier(seat, (seat[0], THIRD))

    def _swap_if_busier(self, seat: Seat, idle_seat: Seat) -> None:
        holder, idler = self._holders.item(seat), self._holders.item(idle_seat)
        if idler != NONE and self._loads[holder] - self._loads[idler] > self._left[seat] > self._left[idle_seat] == 0:
            self._loads[holder] -= self._left[seat]
            self._give(seat, idler)
            self._give(idle_seat, holder)

    def _free_for(self, seat: Seat, slots: Mapping[tuple[int, int], int], people: Iterable[int]) -> list[int]:
        """Those of `people` who may take the seat, and have no other slot of its passage in `slots`."""
        passage, slot = seat
        if passage in self._for_people or any(slots.get((passage, model), slot) != slot for model in self._models):
            people = (person for person in people if person not in self._models)
        return [person for person in people if slots.get((passage, person), slot) == slot]

    def _least_busy(self, eligible: list[int]) -> int:
        self._random.shuffle(eligible)  # so that every pair of people shares some passages
        return min(eligible, key=self._loads.__getitem__, default=NONE)

    def _give(self, seat: Seat, person: int) -> None:
        if person != self._holders[seat]:
            self.changes[seat] = None if person == NONE else person
            self._holders[seat] = person
        if person != NONE:
            self._loads[person] += self._left[seat]
            self._slots_taken[seat[0], person] = self._last_slots[seat[0], person] = seat[1]


def _beyond_models(project: Project, state: State, stage: Stage) -> set[int]:
    """The passages on which a model's work was rejected or unusable. Asked again, it would only say the same."""
    query = """
        SELECT DISTINCT passage FROM tasks JOIN answers USING (task) JOIN turns USING (turn)
        WHERE set_aside NOT NULL AND stage = ? AND person IN (SELECT person FROM models)
    """
    if not state.models:
        return set()
    work = state.work[state.work["failed"] & (state.work["stage"] == stage) & state.work["person"].isin(state.models)]
    return {*state.passage_of[work["turn"]].tolist(), *(passage for (passage,) in project.rows(query, stage))}


def _unsent_passages(project: Project) -> set[int]:
    """Nobody has a sheet or a screen of these, so a change of seats sets no answer aside."""
    query = "SELECT passage FROM passages EXCEPT SELECT passage FROM tasks JOIN turns USING (turn)"
    return {passage for (passage,) in project.rows(query)}


def _turns_left(state: State, stage: Stage) -> Integers:
    """(passages, slots). Until a turn is decided, the rules forecast whether it will need a span."""
    waiting: Flags
    if stage == Stage.VOTE:
        waiting = (state.ballots == NONE) & state.in_review[:, None]
        if state.settings.third_vote == "if-needed":
            waiting[:, THIRD] = state.open_votes[:, THIRD]
    else:
        waiting = np.where(state.outcomes == UNDECIDED, state.rules_keep, state.wants_span)[:, None]
        waiting[state.spans["turn"]] = False
    left = np.zeros((state.passage_count, waiting.shape[1]), dtype=np.int64)
    np.add.at(left, state.passage_of, waiting)
    return left
