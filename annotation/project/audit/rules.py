"""Auditing a dataset without a project: its automatic decisions become the work of an annotator named `rules`."""

import hashlib
from datetime import UTC, datetime
from itertools import groupby
from operator import attrgetter
from pathlib import Path

from annotation.core.database import timestamp
from annotation.project.create import project_from
from annotation.project.state.records import Settings, Stage
from annotation.project.state.snapshot import CONTEXT_LETTERS
from annotation.project.state.store import Project
from sqg_data.dataset.layout import DECISIONS_FILE, MANIFEST_FILE
from sqg_data.dataset.store import Dataset
from sqg_data.errors import SqgError
from sqg_data.records import RULES, Decision, is_automatic


def project_for_rules(path: Path) -> Path:
    """The project that audits the dataset at `path`, made if need be.

    It lies beside the dataset, and is named after the decisions: a rebuild that changes them starts a new audit.
    """
    if not (path / MANIFEST_FILE).is_file():
        problem = "is neither a project nor a dataset" if path.exists() else "does not exist"
        raise SqgError(f"{path} {problem}. Name the folder of one, or make a dataset: sqg-data build-from-coqa")
    dataset = Dataset(path)
    if not (path / DECISIONS_FILE).is_file():
        raise SqgError(f"{path / DECISIONS_FILE} is missing. Build the dataset again.")
    folder, digest = audit_folder(path)
    if not Project.exists_at(folder):
        decisions = list(dataset.decisions())
        if not any(is_automatic(decision.decided_by) for decision in decisions):
            raise SqgError(f"{path}: people decided all of its turns. Audit its project, or certify it with --final.")
        try:
            with project_from(folder, dataset, decisions, Settings(uid=digest, review_share=0), set()) as project:
                _enter_decisions(project, decisions)
        except SqgError:
            if not Project.exists_at(folder):  # if it does, another audit of these decisions was quicker
                raise
    return folder


def audit_folder(dataset: Path) -> tuple[Path, str]:
    """Where the audit of a dataset lies, and its uid."""
    digest = hashlib.sha256((dataset / DECISIONS_FILE).read_bytes()).hexdigest()
    return beside(dataset, f"audit-{digest[:6]}"), digest


def beside(dataset: Path, suffix: str) -> Path:
    named = dataset if dataset.name not in ("", "..") else dataset.resolve()
    return named.with_name(f"{named.name}-{suffix}")


def _enter_decisions(project: Project, decisions: list[Decision]) -> None:
    now = datetime.now(UTC)
    person = project.add("people", name=RULES)
    batch = project.add("batches", person=person, stage=Stage.RULES, day=now.date().isoformat(), redone=False)
    contexts = []
    for _, turns in groupby(decisions, key=attrgetter("passage_id")):
        letters = "".join(CONTEXT_LETTERS[turn.keep] for turn in turns)
        contexts += [letters[:position] for position in range(len(letters))]
    ruled = [(turn, each) for turn, each in enumerate(decisions) if is_automatic(each.decided_by)]
    tasks = [(turn + 1, Stage.RULES, turn, 0, person, contexts[turn]) for turn, _ in ruled]
    project.add_all("tasks", ("task", "stage", "turn", "slot", "person", "context"), tasks)
    shared = (batch, timestamp(now), RULES)
    answers = [(turn + 1, each.keep, each.start, each.end, each.question, *shared) for turn, each in ruled]
    project.add_all("answers", ("task", "keep", "start", "end", "question", "batch", "done_at", "origin"), answers)
