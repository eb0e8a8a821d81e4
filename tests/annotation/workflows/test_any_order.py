"""Working life in any order, against a simple model: nothing is lost or doubled, or valid without its sample.

For a long run: `python -m tests.annotation.workflows.test_any_order MINUTES`.
"""

import copy
import math
import os
import shutil
import sys
import tempfile
import time
from collections import Counter
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from functools import cache
from itertools import count
from pathlib import Path

from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

import annotation
from annotation.project.state.snapshot import State
from annotation.project.state.store import Project
from annotation.workflows.pull import IncompletePullError
from tests.annotation.simulation import exported, fill, make_shelves, name_of, read_rows, task_rows, write_rows

PEOPLE, PASSAGES, TURNS, VOTES = ["a1", "a2", "a3", "a4"], 12, 4, 2
START = datetime(2024, 3, 4, 9, tzinfo=UTC)
PLAYED = Counter()

some = st.integers(0, 99)  # picks one of whatever there is


@dataclass(eq=False)
class Lot:
    """One person's votes of a day, up to the moment of the draw. `sample` has each drawn vote's verdict, or None."""

    person: str
    day: object
    redone: bool
    sample: dict = field(default_factory=dict)

    @property
    def standing(self):
        verdicts = list(self.sample.values())
        if not verdicts or None in verdicts:
            return "waiting"
        return "valid" if 100 * verdicts.count("accept") > 95 * len(verdicts) else "rejected"


@dataclass(eq=False)
class Vote:
    keep: bool
    key: str
    lot: Lot

    @property
    def failed(self):
        return self.lot.standing == "rejected" or self.lot.sample.get(self) == "reject"

    @property
    def valid(self):
        return self.lot.standing == "valid" and not self.failed


@dataclass
class Model:
    """What the project should hold. A backup copies it, with the project's folder."""

    active: set
    known: set
    latest: dict = field(default_factory=dict)  # by person and turn
    by_row: dict = field(default_factory=dict)  # every vote that has counted, by its row in the database
    lots: list = field(default_factory=list)
    reported: set = field(default_factory=set)  # the key and value of each vote that was set aside

    def open_lot(self, *identity):
        for lot in self.lots:
            if (lot.person, lot.day, lot.redone) == identity and not lot.sample:
                return lot
        self.lots.append(Lot(*identity))
        return self.lots[-1]


@cache
def new_project():
    folder = tempfile.TemporaryDirectory()
    project = Path(folder.name, "project")
    annotation.create_project(
        project, make_shelves(Path(folder.name, "data"), PASSAGES, TURNS), PEOPLE[:3], votes=VOTES
    )
    with Project.open(project) as opened:
        opened.rows("UPDATE memberships SET at = ?", START.isoformat())
    return project, folder


def turn_name(turn):
    return f"p{turn // TURNS}.{turn % TURNS + 1}"


class WorkingLife(RuleBasedStateMachine):
    """Annotators keep their sheets outside the project, so a restore takes nothing from them."""

    def __init__(self):
        super().__init__()
        PLAYED["examples"] += 1
        self.folder = Path(tempfile.mkdtemp())
        self.project = shutil.copytree(new_project()[0], self.folder / "project")
        self.model, self.now, self.numbers = Model(set(PEOPLE[:3]), set(PEOPLE[:3])), START, count()
        self.sheets, self.versions = [], []
        self._back_up()
        self.push()

    @initialize(rows=st.sampled_from([4, 25]), audited=st.booleans())
    def begin(self, rows, audited):
        """A sheet is filled, corrected and mailed again, so that even a short story has an old copy and late work."""
        self.work(0, 0, rows, audited)
        self.work(0, 0, 3, False)
        self.mail_an_old_copy(0, False)

    def teardown(self):
        if sys.exception() is None:
            valid = {seat: vote.keep for seat, vote in self.model.latest.items() if vote.valid}
            for name, decision in exported(self.project).items():
                if decision.decided_by != "rules":
                    voters = decision.decided_by.split()[0].removeprefix("vote:").split("+")
                    assert {valid[voter, name] for voter in voters} == {decision.keep}
                    PLAYED["turns exported as people's"] += 1
        shutil.rmtree(self.folder)

    @rule()
    def push(self):
        for handout in annotation.push(self.project, via="csv"):
            if handout.new and handout.stage == "vote":
                self.sheets.append((handout.person, Path(shutil.copy(handout.place, self._new_file()))))

    @rule(which=some, first=st.sampled_from([0, 0, 3, 24]), rows=st.sampled_from([48, 1, 4, 25]), audited=st.booleans())
    def work(self, which, first, rows, audited):
        """Fills some rows, and reverses those that were filled before."""
        person, sheet = self.sheets[-1 - which % len(self.sheets)]
        chosen = task_rows(sheet)[first : first + rows]
        fill(sheet, lambda row: row in chosen and {"vote": "delete" if row["vote"] == "keep" else "keep"})
        self.versions.append((person, read_rows(sheet)))
        self._pull(person, sheet)
        if audited:
            self.judge(48, 0)

    @rule(which=some, latest=st.sampled_from([False, False, True]))
    def mail_an_old_copy(self, which, latest):
        person, rows = self.versions[which % len(self.versions)]
        write_rows(file := self._new_file(), rows)
        before = {(vote.key, vote.keep) for vote in self.model.by_row.values()}
        stored = self._pull(person, file, latest)
        assert latest or not before & {(vote.key, vote.keep) for vote in stored}

    @rule(which=some, first=st.sampled_from([0, 24]))
    def work_on_the_next_day(self, which, first):
        self.now += timedelta(days=1)
        self.push()
        self.work(which % 3, first, 24, False)

    @rule(rows=st.sampled_from([96, 0, 2]), rejections=st.sampled_from([0, 1, 3]))
    def judge(self, rows, rejections):
        keys = {}
        for handout in self._audit().handouts:
            waiting = [row["task"] for row in task_rows(handout.place) if not row["verdict"]][:rows]
            keys |= {key: "reject" if place < rejections else "accept" for place, key in enumerate(waiting)}
            fill(handout.place, lambda row, keys=keys: row["task"] in keys and {"verdict": keys[row["task"]]})
        subjects = dict(self._rows("SELECT key, subject FROM tasks"))
        for key, verdict in keys.items():
            vote = self.model.by_row[subjects[key]]
            vote.lot.sample[vote] = verdict
        self._audit()

    @rule(share=st.sampled_from([1.0, 0.5]), again=st.booleans())
    def look_closer(self, share, again):
        rejected = [(lot, len(lot.sample)) for lot in self.model.lots if lot.standing == "rejected"]
        self._audit(share, again)
        assert all(len(lot.sample) == size for lot, size in rejected)

    @rule(person=st.sampled_from(PEOPLE))
    def join_or_leave(self, person):
        (annotation.leave if person in self.model.active else annotation.join)(self.project, [person])
        self.model.active ^= {person}
        self.model.known.add(person)
        self.push()

    @precondition(lambda self: len(self.model.by_row) != len(self.backup[1].by_row))
    @rule(restores=st.booleans())
    def back_up_or_restore(self, restores):
        if restores:
            shutil.rmtree(self.project)
            shutil.copytree(self.backup[0], self.project)
            self.model = copy.deepcopy(self.backup[1])
            PLAYED["restores"] += 1
        else:
            self._back_up()

    @invariant()
    def the_votes_that_count_and_those_that_are_valid_are_the_models(self):
        PLAYED["steps"] += 1
        with Project.open(self.project) as opened:
            state = State(opened)
        rows = state.votes[["person", "turn", "keep", "valid"]].to_numpy().tolist()
        found = sorted(
            (state.names[person], turn_name(turn), bool(keep), bool(valid)) for person, turn, keep, valid in rows
        )
        standing = {seat: vote for seat, vote in self.model.latest.items() if not vote.failed}
        assert found == sorted((*seat, vote.keep, vote.valid) for seat, vote in standing.items())
        assert max(Counter(turn for _, turn in standing).values(), default=0) <= VOTES

    def _pull(self, person, sheet, latest=False):
        """Every filled row must count under its own person and turn, or have been reported."""
        self.now += timedelta(minutes=1)
        os.utime(sheet, (0, self.now.timestamp()))
        try:
            pulled, is_complete = annotation.pull(self.project, [sheet], latest=latest), True
        except IncompletePullError as error:
            pulled, is_complete = error.pulled, False
        query = "SELECT answer, name, turn, keep FROM answers JOIN tasks USING (task) JOIN people USING (person)"
        rows = self._rows(f"{query} WHERE batch NOT NULL")
        added = [each for each in rows if each[0] not in self.model.by_row]
        arrived = {(name, turn_name(turn)): (number, bool(keep)) for number, name, turn, keep in added}
        assert len(arrived) == len(added) == pulled.new + pulled.changed
        set_aside = {(each.person, each.turn.replace(":", ".")) for each in pulled.notices if each.reason}
        stored = []
        for row in filter(lambda row: row["vote"], task_rows(sheet)):
            seat, keep, redone = (person, name_of(row)), row["vote"] == "keep", row["note"].startswith("Do again")
            earlier = [vote.keep for vote in self.model.by_row.values() if vote.key == row["task"]]
            if seat in arrived:
                number, value = arrived.pop(seat)
                assert value == keep
                assert earlier[-1:] != [keep]
                day = (datetime.now(UTC) if latest else self.now).date()
                vote = Vote(keep, row["task"], self.model.open_lot(person, day, redone))
                self.model.latest[seat] = self.model.by_row[number] = vote
                stored.append(vote)
            elif seat in set_aside:
                self.model.reported.add((row["task"], keep))
            elif earlier[-1:] != [keep] and (row["task"], keep) not in self.model.reported:
                is_known_stale = keep in earlier and self._is_overruled(row["task"])
                is_lost_in_a_restore = not is_complete and (redone or person not in self.model.known)
                assert is_known_stale or is_lost_in_a_restore
        assert not arrived
        PLAYED.update({"votes stored": len(stored), "votes set aside": len(set_aside)})
        return stored

    def _is_overruled(self, key):
        """`--latest` dates a vote today, after anything in this story."""
        return any(vote.key == key and vote.lot.day > self.now.date() for vote in self.model.by_row.values())

    def _audit(self, share=None, again=False):
        """Every open lot must get a full sample from its own votes."""
        result = annotation.audit(self.project, share, via="csv", again=again)
        sizes = Counter(vote.lot for vote in self.model.latest.values() if not vote.lot.sample)
        sampled = {(lot.person, lot.day, lot.redone) for lot in self.model.lots if lot.sample}
        for (number,) in self._rows("SELECT answer FROM samples"):
            vote = self.model.by_row[number]
            vote.lot.sample.setdefault(vote, None)
        for lot, size in () if again else sizes.items():
            is_late = lot.redone or (lot.person, lot.day, False) in sampled
            assert len(lot.sample) >= max(math.ceil(size * (share or 0.1) - 1e-9), min(20, size) * is_late)
            PLAYED.update({"lots": 1, "late lots": is_late})
        return result

    def _back_up(self):
        self.backup = shutil.copytree(self.project, self._new_file()), copy.deepcopy(self.model)

    def _rows(self, query):
        with Project.open(self.project) as opened:
            return opened.rows(query)

    def _new_file(self):
        return self.folder / f"{next(self.numbers)}.csv"


def play(number, examples, steps):
    options = {"phases": [Phase.generate], "suppress_health_check": list(HealthCheck), "deadline": None}
    chosen = settings(max_examples=examples, stateful_step_count=steps, database=None, **options)
    run_state_machine_as_test(seed(number)(lambda: WorkingLife()), settings=chosen)


def test_any_order_of_events():
    play(0, examples=5, steps=14)
    assert all(PLAYED[what] for what in ("lots", "votes stored", "votes set aside"))


if __name__ == "__main__":
    end = time.monotonic() + 60 * float(sys.argv[1])
    for number in count(1):
        if time.monotonic() > end:
            break
        play(number, examples=4, steps=40)
        print(dict(PLAYED), flush=True)
