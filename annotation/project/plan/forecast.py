"""The errors that a dataset has now: its turns' risks, corrected by whatever has been measured."""

import shlex
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from annotation.core.arrays import NONE, Floats, Integers
from annotation.project.audit.final import certification_folder
from annotation.project.audit.rules import audit_folder
from annotation.project.audit.stopping import interval
from annotation.project.plan.assumptions import Assumptions
from annotation.project.plan.curve import risk_after_review
from annotation.project.risk import Kind, kinds_of, riskiest_first, risks_of
from annotation.project.state.records import Verdict
from annotation.project.state.snapshot import State
from annotation.project.state.store import Project
from sqg_data.dataset.store import Dataset
from sqg_data.errors import SqgError
from sqg_data.records import SPLITS, Split
from sqg_data.terminal import counted


def forecast_errors(
    dataset: Dataset, splits: Sequence[Split], accuracy: float | None, assumed: Assumptions, votes: int
) -> tuple[pd.DataFrame, str]:
    """The turns of `splits` in the order of review, each with its `risk`, and in words what the risks rest on."""
    if not splits or not set(splits) <= set(SPLITS):
        raise SqgError(f"Cannot plan for splits={splits!r}. Give a list of one or more from {', '.join(SPLITS)}.")
    decisions = list(dataset.decisions())
    rows = [(each.passage_id, each.split, each.keep) for each in decisions]
    turns = pd.DataFrame(rows, columns=["passage", "split", "keep"])
    if not (is_chosen := turns["split"].isin(splits).to_numpy()).any():
        raise SqgError(f"{dataset.path} has no turns in {' or '.join(splits)}. Name another dataset or --split.")
    turns["kind"] = [kind.label for kind in kinds_of(decisions)]
    risks = risks_of(decisions)
    chosen = np.flatnonzero(is_chosen)[riskiest_first(risks[is_chosen])]  # as in `create`, which knows of no audit
    by_people = (turns["kind"] == Kind.BY_PEOPLE.label).to_numpy()
    risks[by_people] = risk_after_review(turns["keep"].to_numpy(float)[by_people], assumed, votes)
    if accuracy is None:
        basis = _correct(risks, turns, chosen, dataset)
    else:
        risks[chosen], basis = _with_mean(risks[chosen], 1 - accuracy), "The errors now follow from --accuracy."
    return turns.assign(risk=risks).iloc[chosen], basis


def _correct(risks: Floats, turns: pd.DataFrame, chosen: Integers, dataset: Dataset) -> str:
    """Change `risks` where a measurement rules them out: first for all turns, then by kind, then in the splits."""
    verdicts, kinds = _verdicts_on(dataset.path, len(turns)), pd.factorize(turns["kind"])[0]
    if audited := int((verdicts != NONE).sum()):
        for scope in [np.arange(len(turns)), *([chosen] if len(chosen) < len(turns) else [])]:
            for group in [scope, *(scope[kinds[scope] == kind] for kind in np.unique(kinds[scope]))]:
                if judged := int((verdicts[group] != NONE).sum()):
                    right = int((verdicts[group] == Verdict.ACCEPT).sum())
                    risks[group] = _held_to(risks[group], right / judged, interval(len(group), judged, judged - right))
        return f"The errors now are checked against {counted(audited, 'audited turn')}."
    if certificate := dataset.manifest.certificate:
        covered = turns["split"].isin([certificate.split] if certificate.split else SPLITS).to_numpy()
        if covered[chosen].any():
            risks[covered] = _held_to(risks[covered], certificate.accuracy, certificate.interval)
            return "The errors now are checked against the dataset's certificate."
    check = f"sqg-data audit {shlex.quote(str(dataset.path))} --final"
    return f"The errors now follow from the decisions' confidence, which was set on CoQA. To check them: {check}"


def _verdicts_on(dataset: Path, turns: int) -> Integers:
    """By turn: its verdict in an audit that lies beside the dataset, or `NONE`."""
    verdicts = np.full(turns, NONE)
    for folder in [audit_folder(dataset)[0], *(certification_folder(dataset, split)[0] for split in (*SPLITS, None))]:
        if Project.exists_at(folder):
            with Project.open(folder) as project:
                given = State(project).verdicts
            verdicts[given["turn"]] = given["verdict"]
    return verdicts


def _held_to(risks: Floats, accuracy: float, bounds: tuple[float, float]) -> Floats:
    """`risks` if they fit the `bounds` of a measured accuracy, and otherwise moved to that accuracy."""
    return risks if bounds[0] <= 1 - risks.mean() <= bounds[1] else _with_mean(risks, 1 - accuracy)


def _with_mean(risks: Floats, mean: float) -> Floats:
    """Errors that the confidence did not foresee can be anywhere, so they are spread over all turns."""
    foreseen = float(risks.mean())
    if mean > foreseen:
        return 1 - (1 - risks) * (1 - mean) / (1 - foreseen)
    return risks * mean / foreseen if foreseen else risks
