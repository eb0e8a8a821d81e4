"""Inter-annotator agreement in a project, or in a table of votes that the user brings."""

from pathlib import Path

import pandas as pd

from annotation.agreement.measures import Agreement, measure_votes
from annotation.agreement.vote_table import VOTE_LABELS, read_votes
from annotation.core.records import StrPath
from annotation.project.state.snapshot import State
from annotation.project.state.store import Project
from sqg_data.errors import SqgError


def measure_agreement(source: StrPath | pd.DataFrame, *, dawid_skene: bool = False, seed: int = 0) -> Agreement:
    """Measure inter-annotator agreement. If a person voted twice on an item, the last vote counts.

    Args:
        source: A project's folder; or a CSV, TSV or XLSX file or a data frame, with `item`, `annotator` and `label`.
        dawid_skene: Also give each disputed item's label by the Dawid-Skene model. Needs the `dawid-skene` extra.
        seed: For the bootstrap interval of Fleiss' kappa.

    Returns:
        Fleiss' kappa, Krippendorff's alpha, Cohen's kappa for each pair, and the disputed items.

    Example:
        >>> import annotation, pandas
        >>> votes = {"item": [1, 1, 2, 2], "annotator": ["a", "b", "a", "b"], "label": ["x", "x", "x", "y"]}
        >>> annotation.measure_agreement(pandas.DataFrame(votes)).raw_agreement
        0.5
    """
    if isinstance(source, pd.DataFrame):
        if missing := [name for name in ("item", "annotator", "label") if name not in source]:
            raise SqgError(f"The votes have no column {missing[0]!r}. Give item, annotator and label.")
        return measure_votes(source[["item", "annotator", "label"]].dropna(), dawid_skene=dawid_skene, seed=seed)
    if (Path(source).suffix and not Path(source).is_dir()) or Path(source).is_file():
        return measure_votes(read_votes(Path(source)), dawid_skene=dawid_skene, seed=seed)
    with Project.open(source) as project:
        return project_agreement(project, State(project), dawid_skene=dawid_skene, seed=seed)


def project_agreement(project: Project, state: State, *, dawid_skene: bool = False, seed: int = 0) -> Agreement:
    query = "SELECT id || ':' || turn_id, original_question FROM turns JOIN passages USING (passage) ORDER BY turn"
    turns = project.rows(query)
    return measure_votes(
        _project_votes(state),
        dawid_skene=dawid_skene,
        seed=seed,
        panel=state.settings.votes,
        hard_turns_only=not state.in_review.all(),
        name_and_question=lambda turn: turns[turn],
    )


def _project_votes(state: State) -> pd.DataFrame:
    """The votes that count, as they were cast: rulings and fixes do not change them. Items are turn numbers."""
    votes = state.votes
    return pd.DataFrame(
        {"item": votes["turn"], "annotator": votes["person"].map(state.names), "label": votes["keep"].map(VOTE_LABELS)}
    )
