"""Gold from people's work: a project's passages that have passed the audit, or those of a dataset."""

from collections.abc import Iterator
from itertools import groupby
from operator import attrgetter

import numpy as np

from annotation.core.arrays import NONE
from annotation.core.people import credited
from annotation.project.gold.records import Gold, Truth
from annotation.project.state.aggregation import KEEP, UNDECIDED, is_split
from annotation.project.state.snapshot import State
from annotation.project.state.store import Project
from sqg_data.dataset.store import Dataset
from sqg_data.records import SPLITS, Conversation, Decision, SourceTurn, Span, is_automatic
from sqg_data.relabel.deciders import relabel


def gold_in_project(project: Project) -> Iterator[Gold]:
    """The passages on which people's valid work has settled every turn in review."""
    state = State(project, audited_only=True)
    unsettled = (state.outcomes == UNDECIDED) | state.lacks_span
    by_model = np.isin(state.voters, state.models)
    unsettled |= by_model.any(axis=1) & (by_model | (state.voters == NONE)).all(axis=1)
    unsettled[state.spans["turn"][state.spans["person"].isin(state.models)]] = True
    is_gold = state.in_review & ~state.in_passages_of(unsettled)
    disputed = is_split(state.ballots)
    disputed[state.rulings["turn"]] = False
    spans = dict(state.spans[["turn", "answer"]].to_numpy().tolist())
    workers = "SELECT DISTINCT name FROM turns JOIN tasks USING (turn) JOIN people USING (person) WHERE passage = ?"
    for number in np.unique(state.passage_of[is_gold]).tolist():
        passage, _, first_turn, decisions = project.dialogue(number)
        truths = []
        for turn, rules in enumerate(decisions, first_turn):
            is_voted_in = bool(state.outcomes[turn] == KEEP)
            final = project.answer(spans[turn]) if turn in spans else rules
            keep = is_voted_in and bool(final.keep)
            truth = Truth(False, None, None, rules.original_question)
            if keep:
                truth = Truth(True, final.start, final.end, final.question or rules.original_question)
            is_disputed = bool(disputed[turn]) or keep != is_voted_in
            truths.append(truth._replace(asked=bool(state.in_review[turn]), disputed=is_disputed))
        seen_by = tuple(name for (name,) in project.rows(workers, number))
        yield Gold(passage.id, passage.passage, decisions, tuple(truths), seen_by)


def gold_in_dataset(dataset: Dataset) -> Iterator[Gold]:
    """The passages whose every turn and span people decided. The rules make the suggestions again."""
    dialogues = (list(turns) for _, turns in groupby(dataset.decisions(), attrgetter("passage_id")))
    decided = {turns[0].passage_id: turns for turns in dialogues if not any(map(is_automatic, credited(turns)))}
    for passage in (passage for split in SPLITS for passage in dataset.passages(split) if passage.id in decided):
        turns = decided[passage.id]
        conversation = Conversation(passage.id, passage.source, passage.passage, tuple(map(_source_turn, turns)))
        truths = (Truth(each.keep, each.start, each.end, each.question, disputed=each.confidence < 1) for each in turns)
        names = sorted(credited(turns))
        yield Gold(passage.id, passage.passage, tuple(relabel(conversation, "train")), tuple(truths), tuple(names))


def _source_turn(turn: Decision) -> SourceTurn:
    start, end = turn.evidence_start, turn.evidence_end
    evidence = None if start is None or end is None else Span(start, end)
    return SourceTurn(turn.turn_id, turn.original_question, turn.original_answer, evidence)
