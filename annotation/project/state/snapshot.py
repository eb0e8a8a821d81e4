"""A project's current state, computed from its stored rows. Nothing here is stored.

A *seat* is a place for one answer: a turn, a stage and a slot (with three votes a turn, slots 0 to 2). It holds its
latest answer, unless that failed an audit or was retracted. An answer that was replaced never counts again. So a
rejection needs no bookkeeping: rejected answers are ignored when votes and spans are recomputed. Answers to gold are
no part of the state, so they reach no outcome, figure of agreement, audit or export.
"""

from functools import cached_property

import numpy as np
import pandas as pd

from annotation.core.arrays import NEVER, NONE, Flags, Integers
from annotation.project.state.aggregation import DELETE, KEEP, UNDECIDED, aggregate_votes, is_split
from annotation.project.state.batches import Batch, read_batches
from annotation.project.state.records import FIRST_GOLD, Stage, Verdict
from annotation.project.state.store import Project

CONTEXT_LETTERS = {KEEP: "k", DELETE: "d", UNDECIDED: "?"}
THIRD = 2  # the slot of the third vote

_ANSWERS = f"""
    SELECT answer, task, stage, turn, slot, person, context, ifnull(subject, {NONE}) AS subject,
           ifnull(batch, {NONE}) AS batch, ifnull(keep, {NONE}) AS keep, ifnull(verdict, {NONE}) AS verdict, retracts
    FROM answers JOIN tasks USING (task) WHERE answer > ? AND (set_aside IS NULL OR retracts) AND +turn < {FIRST_GOLD}
"""
_ASSIGNMENTS = f"""
    SELECT assignment, passage, stage, slot, ifnull(person, {NONE}) AS person
    FROM assignments WHERE assignment > ?
"""


class State:
    """A project at one moment. With `audited_only`, work decides nothing until its batch is valid.

    Arrays are indexed by turn. Frames of answers are in the order of arrival.
    """

    def __init__(self, project: Project, *, audited_only: bool = False) -> None:
        self.settings = project.settings
        self._audited_only = audited_only
        with project.transaction(writes=False):
            self.names = project.names()
            self.members = project.members()
            self.models = list(project.models())
            self.passage_count: int = project.value("SELECT count(*) FROM passages")
            turns = project.growing_frame("SELECT turn, passage, review, keep FROM turns WHERE turn > ?")
            self.assignments = project.growing_frame(_ASSIGNMENTS)
            self.answers = _with_successors(project.growing_frame(_ANSWERS, text_columns=["context"]))
            self.verdicts = self._current(Stage.AUDIT).drop_duplicates("subject", keep="last")
            self.samples = self._with_verdicts(project.frame("SELECT answer FROM samples")["answer"])
            self.batches: list[Batch] = read_batches(project, self._batched, self.samples)
        self.passage_of: Integers = turns["passage"].to_numpy()
        self.in_review: Flags = turns["review"].to_numpy(bool)
        self.rules_keep: Flags = turns["keep"].to_numpy(bool)

    @cached_property
    def work(self) -> pd.DataFrame:
        """The annotators' answers: whether each is `current`, and whether the audit found it `failed` or `valid`."""
        work = self._batched
        standings = {batch.id: batch.standing for batch in self.batches}
        rejected, valid = ([batch for batch in standings if standings[batch] == each] for each in ("rejected", "valid"))
        rejected_items = self.verdicts["subject"][self.verdicts["verdict"] == Verdict.REJECT]
        failed = work["batch"].isin(rejected) | work["answer"].isin(rejected_items)
        return work.assign(
            current=work["replaced_by"] == NEVER, failed=failed, valid=~failed & work["batch"].isin(valid)
        )

    @cached_property
    def standing_work(self) -> pd.DataFrame:
        """The work that fills its seat: it is current, and has not failed."""
        return self.work[self.work["current"] & ~self.work["failed"]]

    @cached_property
    def votes(self) -> pd.DataFrame:
        """The votes that count, one for each filled seat."""
        return self._counting(Stage.VOTE)

    @cached_property
    def ballots(self) -> Integers:
        """(turns, slots): `KEEP`, `DELETE` or `NONE`."""
        return self._by_seat(self.votes, "keep")

    @cached_property
    def voters(self) -> Integers:
        """(turns, slots): who cast each ballot."""
        return self._by_seat(self.votes, "person")

    @cached_property
    def panel(self) -> Integers:
        """How many votes each turn is to get. A seat that no annotator can take is not counted."""
        sizes: Integers = ((self._cast != NONE) | self._held_seats).sum(axis=1)
        return sizes

    @cached_property
    def tiebreak_seats(self) -> Flags:
        """(turns, slots): the seats that are filled only if the first two votes differ.

        Where nobody can give one of those two, the third seat stands in for it, and is no tiebreak.
        """
        seats = np.zeros_like(self._assigned_seats)
        if self.settings.third_vote == "if-needed":
            seats[:, THIRD] = (self._assigned_seats | (self._cast != NONE))[:, :THIRD].all(axis=1)
        return seats

    @cached_property
    def adjudications(self) -> pd.DataFrame:
        return self._current(Stage.ADJUDICATION).drop_duplicates("turn", keep="last")

    @cached_property
    def rulings(self) -> pd.DataFrame:
        """Each turn's latest adjudication or auditor's fix of a vote. It overrides the turn's votes."""
        rulings = pd.concat([self.adjudications, self.fixes(Stage.VOTE)])
        return rulings.sort_values("answer").drop_duplicates("turn", keep="last")

    @cached_property
    def outcomes(self) -> Integers:
        """`KEEP`, `DELETE` or `UNDECIDED`. The rules decide the turns that are not in review."""
        voted = aggregate_votes(self.ballots, self.voters, self.panel, self.settings.decide)
        outcomes = np.where(self.in_review, voted, self.rules_keep)
        outcomes[self.rulings["turn"]] = self.rulings["keep"]
        return outcomes

    @cached_property
    def deadlocked(self) -> Flags:
        """The turns whose votes are all in and decide nothing."""
        complete = ((self.ballots != NONE).sum(axis=1) == self.panel) & (self.panel > 0)
        deadlocked: Flags = complete & (self.outcomes == UNDECIDED)
        return deadlocked

    @cached_property
    def contexts(self) -> list[str]:
        """For each turn, a letter for the outcome of each earlier turn of its passage."""
        letters = "".join(map(CONTEXT_LETTERS.__getitem__, self.outcomes.tolist()))
        first_turns = np.searchsorted(self.passage_of, self.passage_of).tolist()
        return [letters[first:turn] for turn, first in enumerate(first_turns)]

    @cached_property
    def wants_span(self) -> Flags:
        """Kept turns that need span work: those in review, and those right after a turn that only people deleted."""
        overruled = (self.outcomes == DELETE) & self.rules_keep
        follows_overruled = np.append(False, overruled[:-1] & (np.diff(self.passage_of) == 0))
        wanted: Flags = (self.outcomes == KEEP) & (self.in_review | follows_overruled)
        return wanted

    @cached_property
    def spans(self) -> pd.DataFrame:
        """The span answers that count: those whose `context` still matches the outcomes. An auditor's fix wins."""
        spans = pd.concat([self._counting(Stage.SPAN), self.fixes(Stage.SPAN)])
        contexts = np.array(self.contexts, dtype=object)
        is_current = self.wants_span[spans["turn"]] & (spans["context"].to_numpy() == contexts[spans["turn"]])
        return spans.iloc[np.flatnonzero(is_current)].drop_duplicates("turn", keep="last")

    @cached_property
    def open_votes(self) -> Flags:
        """(turns, slots): the seats that wait for a vote."""
        waiting: Flags = self._held_seats & (self.ballots == NONE)
        return waiting

    @cached_property
    def open_spans(self) -> Flags:
        """The turns that are ready for span work: their passage is fully decided, and awaits no vote."""
        unready = self.awaited_votes.any(axis=1) | (self.outcomes == UNDECIDED)
        waiting: Flags = self.lacks_span & ~self.in_passages_of(unready)
        return waiting

    @cached_property
    def lacks_span(self) -> Flags:
        lacking = self.wants_span.copy()
        lacking[self.spans["turn"]] = False
        return lacking

    @cached_property
    def awaited_votes(self) -> Flags:
        """(turns, slots): the missing votes that hold back their passage's span tasks.

        A span task reveals which turns were deleted, which would bias a voter. So it waits for everybody's first vote,
        even one that cannot change the outcome.
        """
        has_voted = self._by_seat(self._of(Stage.VOTE), "keep") != NONE
        awaited: Flags = self.open_votes & (~has_voted | (self.outcomes == UNDECIDED)[:, None])
        return awaited

    @cached_property
    def returned(self) -> pd.DataFrame:
        """The failed answers that are still to be redone, with the `holder` who is to do it, now or after a vote."""
        failed = self.work[self.work["failed"]].drop_duplicates(["stage", "turn", "slot"], keep="last")
        votes, spans = (failed[failed["stage"] == stage] for stage in (Stage.VOTE, Stage.SPAN))
        due = {
            Stage.VOTE: votes[self.open_votes[votes["turn"], votes["slot"]]],
            Stage.SPAN: spans[(self.lacks_span | (self.outcomes == UNDECIDED))[spans["turn"]]],
        }
        held: list[pd.DataFrame] = [
            work.assign(holder=self.holders(stage)[self.passage_of[work["turn"]], work["slot"]])
            for stage, work in due.items()
        ]
        return pd.concat(held)

    def in_passages_of(self, turns: Flags) -> Flags:
        """Every turn of the passages that hold one of `turns`."""
        return np.isin(self.passage_of, self.passage_of[turns])

    def holders(self, stage: Stage) -> Integers:
        """(passages, slots): the person assigned, or `NONE`."""
        holders = np.full((self.passage_count, self.settings.votes if stage == Stage.VOTE else 1), NONE)
        latest = self.assignments[self.assignments["stage"] == stage].drop_duplicates(["passage", "slot"], keep="last")
        holders[latest["passage"], latest["slot"]] = latest["person"]
        return holders

    def slots_taken(self, stage: Stage) -> dict[tuple[int, int], int]:
        """By (passage, person): the slot that they hold or have worked in. One slot each means one vote each."""
        holders, work = self.holders(stage), self._of(stage)
        passages, slots = (holders != NONE).nonzero()
        held = pd.DataFrame({"passage": passages, "person": holders[passages, slots], "slot": slots})
        worked = work[["person", "slot"]].assign(passage=self.passage_of[work["turn"]])
        rows = pd.concat([held, worked]).drop_duplicates().to_numpy().tolist()
        return {(passage, person): slot for passage, person, slot in rows}

    def fixes(self, stage: Stage) -> pd.DataFrame:
        """The auditors' corrections to work of `stage`. They count even if the audited batch is rejected."""
        fixes = self.verdicts[self.verdicts["verdict"] == Verdict.FIX]
        return fixes[fixes["subject"].isin(self.samples["answer"][self.samples["stage"] == stage])]

    @cached_property
    def _batched(self) -> pd.DataFrame:
        return self.answers[self.answers["batch"] != NONE]

    @cached_property
    def _cast(self) -> Integers:
        """`ballots`, with those that still wait for an audit."""
        return self._by_seat(self.standing_work[self.standing_work["stage"] == Stage.VOTE], "keep")

    @cached_property
    def _assigned_seats(self) -> Flags:
        assigned: Flags = (self.holders(Stage.VOTE)[self.passage_of] != NONE) & self.in_review[:, None]
        return assigned

    @cached_property
    def _held_seats(self) -> Flags:
        """The assigned seats whose vote is wanted."""
        if self.settings.third_vote == "always":
            return self._assigned_seats
        is_tied = is_split(self._cast[:, :THIRD])
        is_tied[self.rulings["turn"]] = False
        held: Flags = self._assigned_seats & (~self.tiebreak_seats | is_tied[:, None])
        return held

    def _of(self, stage: Stage) -> pd.DataFrame:
        return self.answers[self.answers["stage"] == stage]

    def _current(self, stage: Stage) -> pd.DataFrame:
        return self.answers[(self.answers["stage"] == stage) & (self.answers["replaced_by"] == NEVER)]

    def _counting(self, stage: Stage) -> pd.DataFrame:
        work = self.standing_work[self.standing_work["stage"] == stage]
        return work[work["valid"]] if self._audited_only else work

    def _with_verdicts(self, sampled: "pd.Series[int]") -> pd.DataFrame:
        samples = self.answers[self.answers["answer"].isin(sampled)]
        verdicts = self.verdicts.set_index("subject")["verdict"]
        return samples.assign(verdict=verdicts.reindex(samples["answer"], fill_value=NONE).to_numpy())

    def _by_seat(self, votes: pd.DataFrame, column: str) -> Integers:
        table = np.full((len(self.passage_of), self.settings.votes), NONE)
        table[votes["turn"], votes["slot"]] = votes[column]
        return table


def _with_successors(rows: pd.DataFrame) -> pd.DataFrame:
    """The answers among `rows`, each with the number of the first row that it is `replaced_by`, or `NEVER`.

    That is a later answer to its task or a retraction, or for an annotator's work any later answer in its seat.
    """
    in_task = rows.groupby("task", sort=False)["answer"].shift(-1, fill_value=NEVER)
    seats = rows[rows["batch"] != NONE].groupby(["stage", "turn", "slot", "context"], sort=False)
    in_seat = seats["answer"].shift(-1, fill_value=NEVER).reindex(rows.index, fill_value=NEVER)
    return rows.assign(replaced_by=np.minimum(in_task, in_seat))[rows["retracts"] == 0]
