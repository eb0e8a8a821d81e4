"""Annotators joining and leaving a project."""

from collections.abc import Sequence

from annotation.core.database import timestamp
from annotation.core.default_folders import argument_for
from annotation.core.people import find_person, person_named
from annotation.core.records import StrPath
from annotation.project.state.store import Project
from annotation.project.tasks.assignment import assign_work
from sqg_data.errors import SqgError, nearest
from sqg_data.notices import warn
from sqg_data.progress import note
from sqg_data.records import MODEL_PREFIX

MANAGER = "manager"


def join(project: StrPath, annotators: Sequence[str]) -> None:
    """Add annotators, or bring them back. They take over passages that nobody has begun, until the loads are even.

    Args:
        project: The project's folder.
        annotators: Their names.

    Example:
        >>> import annotation
        >>> _ = annotation.create_project("growing-project", "sqg-dataset", ["a1", "a2", "a3"])
        >>> annotation.join("growing-project", ["a4"])
    """
    with Project.open(project) as opened, opened.transaction():
        enrol(opened, annotators)


def leave(project: StrPath, annotators: Sequence[str]) -> None:
    """Reassign these annotators' remaining work. What they have done stays, and is audited as usual.

    Somebody who is still qualifying gives that up.

    Args:
        project: The project's folder.
        annotators: Their names.

    Example:
        >>> import annotation
        >>> _ = annotation.create_project("shrinking-project", "sqg-dataset", ["a1", "a2", "a3"], votes=2)
        >>> annotation.leave("shrinking-project", ["a3"])
    """
    with Project.open(project) as opened, opened.transaction():
        dismiss(opened, annotators)


def dismiss(project: Project, annotators: Sequence[str]) -> None:
    names = project.names()
    for name in _require_names(annotators):
        active = {names[person]: person for person, is_active in project.members().items() if is_active}
        person = find_person(project, name)
        query = "SELECT trial FROM trials WHERE person = ? AND trial NOT IN (SELECT trial FROM trial_results)"
        if trial := project.value(query, person):
            project.add("trial_results", trial=trial, passed=False, at=timestamp())
        if person in active.values():
            project.add("memberships", person=person, active=False, at=timestamp())
        elif not trial:
            hint = f"Did you mean {nearest(name, active)!r}?" if active else "It has none left."
            raise SqgError(f"{project.path} has no annotator named {name!r}. {hint}")
    assign_work(project)
    _warn_if_too_few(project)


def enrol(project: Project, annotators: Sequence[str]) -> None:
    for name in _require_names(annotators):
        person = person_named(project, name)
        if project.members().get(person):
            raise SqgError(
                f"{name!r} is an annotator already, or is named twice. Give each person a name of their own."
            )
        if person in project.unqualified():
            command = f"sqg-data project qualify{argument_for(project.path)} --again --annotators NAME"
            raise SqgError(f"{name!r} has not passed their test, and joins by passing one: {command}")
        if name.strip().startswith((MODEL_PREFIX, "api:")) and person not in project.models():
            warn(f"{name!r} joins as a person, and gets a person's sheets. A model joins by `sqg-data project model`.")
        project.add("memberships", person=person, active=True, at=timestamp())
    assign_work(project, rebalance=True)
    _warn_if_too_few(project)


def _require_names(annotators: Sequence[str]) -> Sequence[str]:
    if isinstance(annotators, str) or not annotators:
        raise SqgError("No list of annotators was given. Name one or more, such as a1,a2,a3.")
    return annotators


def _warn_if_too_few(project: Project) -> None:
    active, wanted = sum(project.members().values()), project.settings.votes
    if active < wanted:
        note(
            f"Warning: each turn should get {wanted} votes, but will get {active} until more annotators join. "
            "Ties go to `sqg-data project adjudicate`."
        )
