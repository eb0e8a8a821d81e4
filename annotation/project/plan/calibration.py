"""Correcting the turns' risks by what audits of the dataset have found."""

from pathlib import Path

import numpy as np

from annotation.core.arrays import NONE, Flags, Floats, Integers
from annotation.project.audit.final import certification_folder
from annotation.project.audit.rules import audit_folder
from annotation.project.audit.stopping import interval
from annotation.project.state.records import Verdict
from annotation.project.state.snapshot import State
from annotation.project.state.store import Project
from sqg_data.records import SPLITS


def verdicts_on(dataset: Path, turns: int) -> Integers:
    """By turn: its verdict in an audit that lies beside the dataset, or `NONE`."""
    verdicts = np.full(turns, NONE)
    for folder in [audit_folder(dataset)[0], *(certification_folder(dataset, split)[0] for split in (*SPLITS, None))]:
        if Project.exists_at(folder):
            with Project.open(folder) as project:
                given = State(project).verdicts
            verdicts[given["turn"]] = given["verdict"]
    return verdicts


def calibrated(risks: Floats, kinds: Integers, verdicts: Integers) -> Floats:
    """Risks stand unless the verdicts rule them out: first for all turns together, and then for each kind."""
    risks = risks.copy()
    groups: list[Flags] = [np.ones(len(risks), dtype=bool), *(kinds == kind for kind in np.unique(kinds))]
    for group in groups:
        if judged := int((verdicts[group] != NONE).sum()):
            wrong = judged - int((verdicts[group] == Verdict.ACCEPT).sum())
            risks[group] = held_to(risks[group], 1 - wrong / judged, interval(int(group.sum()), judged, wrong))
    return risks


def held_to(risks: Floats, accuracy: float, bounds: tuple[float, float]) -> Floats:
    """`risks` if they fit the `bounds` of a measured accuracy, and otherwise moved to that accuracy."""
    return risks if bounds[0] <= 1 - risks.mean() <= bounds[1] else with_mean(risks, 1 - accuracy)


def with_mean(risks: Floats, mean: float) -> Floats:
    """Errors that the confidence did not foresee can be anywhere, so they are spread over all turns."""
    foreseen = float(risks.mean())
    if mean > foreseen:
        return 1 - (1 - risks) * (1 - mean) / (1 - foreseen)
    return risks * mean / foreseen if foreseen else risks
