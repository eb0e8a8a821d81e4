"""Inter-annotator agreement in a project, or in a table of votes that the user brings."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from os import PathLike
from pathlib import Path

import pandas as pd

from annotation.agreement.measures import Agreement, ModelAgreement, measure_groups, measure_model, measure_votes
from annotation.agreement.vote_layouts import VoteOptions
from annotation.agreement.vote_table import VOTE_LABELS, as_label, read_votes, votes_in_frame
from annotation.core.records import StrPath
from annotation.project.state.aggregation import is_split
from annotation.project.state.records import Stage
from annotation.project.state.snapshot import State
from annotation.project.state.store import Project
from sqg_data.errors import SqgError


def measure_agreement(
    source: StrPath | Sequence[StrPath] | pd.DataFrame,
    *,
    dawid_skene: bool = False,
    seed: int = 0,
    columns: Mapping[str, str] | None = None,
    by: str | Sequence[str] = (),
    annotators: Sequence[str] = (),
    order: Sequence[str] = (),
    no_vote: Sequence[str] = (),
) -> Agreement:
    """Measure inter-annotator agreement. If a person voted twice on an item, the last vote counts, with a warning.

    Args:
        source: A project's folder, a data frame, or one table or several (CSV, TSV, XLSX, JSON, JSON Lines, Parquet).
            Tables have `item`, `annotator` and `label`; or a column, or a file, for each annotator.
        dawid_skene: Also give each disputed item's label by the Dawid-Skene model. Needs the `dawid-skene` extra.
        seed: For the bootstrap interval of Fleiss' kappa.
        columns: Titles by role: `item`, `annotator` and `label`. The usual titles need no naming.
        by: A title or several, such as "aspect". Each group of votes is also measured apart, in the result's `by`.
        annotators: The titles of the annotators' columns, if each has one and they are not recognised.
        order: The labels from lowest to highest, for ordinal alpha. Numbers need none.
        no_vote: Labels that mean that there is no vote, besides an empty cell, NA and the like.

    Returns:
        Fleiss' kappa, Krippendorff's alpha, Cohen's kappa for each pair, and the disputed items.

    Example:
        >>> import annotation, pandas
        >>> votes = {"item": [1, 1, 2, 2], "annotator": ["a", "b", "a", "b"], "label": ["x", "x", "x", "y"]}
        >>> annotation.measure_agreement(pandas.DataFrame(votes)).raw_agreement
        0.5
    """
    groups = [by] if isinstance(by, str) else list(by)
    options = VoteOptions(columns=dict(columns or {}), by=groups, annotators=annotators, no_vote=no_vote)
    if isinstance(source, pd.DataFrame):
        votes = votes_in_frame(source, options)
        return measure_groups(votes, dawid_skene=dawid_skene, seed=seed, order=list(map(str, order)))
    paths = [Path(source)] if isinstance(source, str | PathLike) else list(map(Path, source))
    if not paths:
        raise SqgError("There are no votes to measure. Name a project or a table.")
    if len(paths) > 1 or (paths[0].suffix and not paths[0].is_dir()) or paths[0].is_file():
        votes = read_votes(paths, options)
        return measure_groups(votes, dawid_skene=dawid_skene, seed=seed, order=list(map(as_label, order)))
    if order or any(vars(options).values()):
        raise SqgError(f"{paths[0]} is not a table, so it has no columns or labels to name. Leave out those options.")
    with Project.open(paths[0]) as project:
        return project_agreement(project, State(project), dawid_skene=dawid_skene, seed=seed)


def project_agreement(project: Project, state: State, *, dawid_skene: bool = False, seed: int = 0) -> Agreement:
    """On the votes that count, as they were cast: rulings and fixes do not change them."""
    turns = named_turns(project)
    measure = partial(measure_votes, dawid_skene=dawid_skene, seed=seed, name_and_question=lambda turn: turns[turn])
    passed_over = project.rows("SELECT DISTINCT split FROM turns JOIN passages USING (passage) WHERE NOT review")
    agreement = measure(
        _as_table(state, _without_tiebreaks(state, _by_people(state, state.votes))),
        panel=state.settings.votes,
        hard_turns_only=any(split in state.settings.splits for (split,) in passed_over),
    )
    is_third_optional = state.settings.third_vote == "if-needed"
    if is_third_optional or state.models:
        disputed = measure(_as_table(state, state.votes[is_split(state.ballots)[state.votes["turn"]]])).disputed
        agreement = replace(agreement, first_two_votes=is_third_optional, disputed=disputed, models=_models(state))
    if (rejected := _rejected_votes(state)).empty:
        return agreement
    return replace(
        agreement,
        rejected_votes=dict(Counter(rejected["person"].map(state.names)).most_common()),
        kappa_with_rejected=agreement_with_rejected(state).fleiss_kappa,
    )


def agreement_with_rejected(state: State) -> Agreement:
    """As the annotators voted before any audit. Leaving out the worst work, or redoing it, flatters their agreement."""
    votes = pd.concat([_rejected_votes(state), _by_people(state, state.votes)]).drop_duplicates(["turn", "slot"])
    table = _as_table(state, _without_tiebreaks(state, votes))
    return measure_votes(table, dawid_skene=False, seed=0, panel=state.settings.votes)


def named_turns(project: Project) -> list[tuple[str, str]]:
    """By turn number: its name, as in `story-7:3`, and its question."""
    query = "SELECT id || ':' || turn_id, original_question FROM turns JOIN passages USING (passage) ORDER BY turn"
    return project.rows(query)


def _rejected_votes(state: State) -> pd.DataFrame:
    """For each seat, the first vote of a person's that failed an audit."""
    failed = _by_people(state, state.work[state.work["failed"] & (state.work["stage"] == Stage.VOTE)])
    return failed.drop_duplicates("task", keep="last").drop_duplicates(["turn", "slot"])


def _models(state: State) -> list[ModelAgreement]:
    votes, cast = _without_tiebreaks(state, state.votes), Counter(state.votes["person"].tolist())
    peoples = _as_table(state, _by_people(state, votes))
    return [
        measure_model(state.names[model], _as_table(state, votes[votes["person"] == model]), peoples, cast[model])
        for model in state.models
        if cast[model]
    ]


def _by_people(state: State, votes: pd.DataFrame) -> pd.DataFrame:
    return votes[~votes["person"].isin(state.models)]


def _without_tiebreaks(state: State, votes: pd.DataFrame) -> pd.DataFrame:
    return votes[~state.tiebreak_seats[votes["turn"], votes["slot"]]]


def _as_table(state: State, votes: pd.DataFrame) -> pd.DataFrame:
    """Items are turn numbers."""
    return pd.DataFrame(
        {"item": votes["turn"], "annotator": votes["person"].map(state.names), "label": votes["keep"].map(VOTE_LABELS)}
    )
