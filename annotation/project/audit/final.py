"""The final audit, which certifies a dataset. It is a project beside the dataset, whose only work is the sample.

Whoever made them, the sampled decisions are entered as the work of `rules`, so they travel and are fixed as in any
audit of a dataset.
"""

import hashlib
import io
import json
import re
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from annotation.core.arrays import NONE
from annotation.core.database import timestamp
from annotation.core.people import is_pseudonym_in, pseudonyms_given
from annotation.project.audit.rules import beside
from annotation.project.audit.stopping import interval, sample_size
from annotation.project.audit.strata import decider_of, drawing_order, strata_of
from annotation.project.create import project_from
from annotation.project.state.records import Settings, Stage, Verdict
from annotation.project.state.snapshot import State
from annotation.project.state.store import Project
from sqg_data.dataset.card import added_sections
from sqg_data.dataset.certificate import Certificate, Estimate, file_hashes
from sqg_data.dataset.layout import VOTES_FILE
from sqg_data.dataset.store import Dataset
from sqg_data.errors import SqgError
from sqg_data.io.atomic import real_path
from sqg_data.progress import note
from sqg_data.records import RULES, SPLITS, Split
from sqg_data.terminal import printable

DEFAULT_MARGIN = 0.02

_DECISION = "SELECT keep, start, end, question FROM turns WHERE turn = ?"


def certification_folder(dataset: Path, split: Split | None) -> tuple[Path, str]:
    """Where a dataset's certification lies, and its uid. Both follow from the data, so changed data starts anew.

    The uid also seeds the sample: deleting the folder cannot bring a luckier one.
    """
    uid = hashlib.sha256(json.dumps([file_hashes(dataset), split]).encode()).hexdigest()
    return beside(dataset, "-".join(filter(None, ["final", split, uid[:6]]))), uid


def project_for_certificate(path: Path, split: Split | None) -> Path:
    """The project that certifies the dataset at `path`, made if need be."""
    dataset = Dataset(path)
    folder, uid = certification_folder(path, split)
    if Project.exists_at(folder):
        return folder
    decisions = list(dataset.decisions())
    if split and not any(decision.split == split for decision in decisions):
        raise SqgError(f"{path} has no turns in {split}. Name another --split.")
    settings = Settings(uid=uid, review_share=0, splits=(split,) if split else SPLITS)
    try:
        with project_from(folder, dataset, decisions, settings, set()) as project:
            sections = json.dumps(added_sections(path))
            project.add("certification", margin=DEFAULT_MARGIN, sections=sections, votes=_votes_in(path))
            day = datetime.now(UTC).date().isoformat()
            project.add("batches", person=project.add("people", name=RULES), stage=Stage.RULES, day=day, redone=False)
        note(printable(f"Began a certification in {folder}"))
    except SqgError:
        if not Project.exists_at(folder):  # if it does, another command was quicker
            raise
    return folder


def set_margin(project: Project, margin: float) -> None:
    if margin != _margin(project):
        project.add("certification", margin=margin, sections=json.dumps(source_sections(project)))


def source_sections(project: Project) -> dict[str, str]:
    """What the certified dataset's card said besides the standard sections, by title."""
    sections: dict[str, str] = json.loads(project.value("SELECT sections FROM certification"))
    return sections


def source_votes(project: Project) -> pd.DataFrame | None:
    """The raw votes that the certified dataset came with."""
    stored = project.value("SELECT votes FROM certification")
    return None if stored is None else pd.read_parquet(io.BytesIO(stored))


def certifies(project: Project, dataset: Path) -> bool:
    """Whether this is the certification that lies beside that dataset."""
    folders = (certification_folder(dataset, split)[0] for split in {None, project.settings.splits[0]})
    return project.is_certification() and real_path(project.path) in map(real_path, folders)


def last_auditor(project: Project) -> str | None:
    query = "SELECT name FROM tasks JOIN people USING (person) WHERE stage = ? ORDER BY task DESC"
    name: str | None = project.value(query, Stage.AUDIT)
    return name


def could_have_pseudonym(project: Project, auditor: str) -> bool:
    """If so, the turns that they helped to decide cannot be told."""
    return bool(pseudonyms_given(project.manifest)) and not is_pseudonym_in(project.manifest, auditor)


class Sample:
    """A certification at one moment. `turns` has a row for each that it covers, with any verdict and its auditor."""

    def __init__(self, project: Project, state: State) -> None:
        self._project, self._state = project, state
        self.margin = _margin(project)
        self.split = None if project.settings.splits == SPLITS else project.settings.splits[0]
        self.rounds: int = project.value("SELECT count(*) FROM draws")
        turns = project.growing_frame("SELECT turn, passage, decided_by FROM turns WHERE turn > ?", ["decided_by"])
        covered = project.frame("SELECT passage FROM passages WHERE split = ifnull(?, split)", self.split)
        turns = turns[turns["passage"].isin(covered["passage"])]
        verdicts = state.verdicts.set_index("turn")[["verdict", "person"]].reindex(turns["turn"], fill_value=NONE)
        self.turns = turns.join(verdicts, on="turn").assign(decider=list(map(decider_of, turns["decided_by"].tolist())))
        self.judged = self.turns[self.turns["verdict"] != NONE]
        self.drawn = len(state.samples)

    @cached_property
    def shortfall(self) -> int:
        """How many more turns to draw now. A round is judged whole, or one could skip the turns that look wrong."""
        if len(self.judged) < self.drawn:
            return 0
        wrong = int((self.judged["verdict"] != Verdict.ACCEPT).sum())
        return sample_size(len(self.turns), self.drawn, wrong, self.margin) - self.drawn

    @property
    def is_finished(self) -> bool:
        return len(self.judged) == self.drawn and not self.shortfall

    def draw_round(self) -> int:
        """Store the next round, if one is due, and return its size. This object is then out of date."""
        if not self.shortfall:
            return 0
        project, turns = self._project, self.turns
        confidences = np.array([each for (each,) in project.rows("SELECT confidence FROM turns ORDER BY turn")])
        strata = strata_of(turns["decider"].tolist(), confidences[turns["turn"]])
        order = turns["turn"].to_numpy()[drawing_order(strata, np.random.default_rng(int(project.settings.uid, 16)))]
        chosen = order[~np.isin(order, self._state.samples["turn"])][: self.shortfall]
        batch, person = project.rows("SELECT batch, person FROM batches")[0]
        answers = [self._enter(turn, batch, person) for turn in chosen.tolist()]
        draw = project.add("draws", batch=batch, last_answer=answers[-1], share=1, minimum=1, at=timestamp())
        project.add_all("samples", ("answer", "draw"), [(answer, draw) for answer in answers])
        return len(answers)

    def overall(self) -> Estimate:
        return self._estimate(self.turns)

    def by_decider(self) -> dict[str, Estimate]:
        return {str(name): self._estimate(turns) for name, turns in self.turns.groupby("decider")}

    def own_work(self) -> int:
        """The judged turns whose `decided_by`, such as `vote:ann+bo span:ann`, names their auditor."""
        pairs = zip(self.judged["person"].map(self._state.names), self.judged["decided_by"], strict=True)
        return sum(bool(re.search(rf"(?i)[:+]{re.escape(name)}($|\+| \w+:)", credit)) for name, credit in pairs)

    def certificate(self) -> Certificate | None:
        """None until the margin is met."""
        if not self.is_finished:
            return None
        last_verdict = self._project.value("SELECT max(done_at) FROM answers WHERE verdict NOT NULL")
        auditors = tuple(sorted(set(self.judged["person"].map(self._state.names))))
        return Certificate(
            **self.overall().model_dump(),
            split=self.split,
            margin=self.margin,
            rounds=self.rounds,
            by_decider=self.by_decider(),
            fixed=int((self.judged["verdict"] == Verdict.FIX).sum()),
            auditors=auditors,
            own_work=self.own_work(),
            own_work_checked=not any(could_have_pseudonym(self._project, name) for name in auditors),
            day=datetime.fromisoformat(last_verdict).date(),
        )

    def _estimate(self, turns: pd.DataFrame) -> Estimate:
        """An unfinished sample gives no accuracy: whoever stops when the figure looks good would bias it."""
        judged, right = int((turns["verdict"] != NONE).sum()), int((turns["verdict"] == Verdict.ACCEPT).sum())
        if not (judged and self.is_finished):
            return Estimate(turns=len(turns), judged=judged, right=right, accuracy=None, interval=None)
        bounds = interval(len(turns), judged, judged - right)
        return Estimate(turns=len(turns), judged=judged, right=right, accuracy=right / judged, interval=bounds)

    def _enter(self, turn: int, batch: int, person: int) -> int:
        context = self._state.contexts[turn]
        task = self._project.add("tasks", stage=Stage.RULES, turn=turn, slot=0, person=person, context=context)
        keep, start, end, question = self._project.rows(_DECISION, turn)[0]
        decision = {"keep": keep, "start": start, "end": end, "question": question}
        return self._project.add("answers", task=task, batch=batch, done_at=timestamp(), origin=RULES, **decision)


def _votes_in(dataset: Path) -> bytes | None:
    if not (file := dataset / VOTES_FILE).is_file():
        return None
    content = file.read_bytes()
    try:
        pd.read_parquet(io.BytesIO(content))["annotator"]
    except (pa.ArrowException, OSError, ValueError, KeyError):
        raise SqgError(f"{file} is no table of votes. Export the dataset again, or remove that file.") from None
    return content


def _margin(project: Project) -> float:
    return float(project.value("SELECT margin FROM certification ORDER BY version DESC"))
