"""The people of a project: their names, and annotators who join and leave."""

from collections.abc import Sequence

from annotation.core.database import timestamp
from annotation.core.people import find_person, person_named
from annotation.core.records import StrPath
from annotation.project.state.store import Project
from annotation.project.tasks.assignment import share_out
from sqg_data.errors import SqgError, nearest
from sqg_data.progress import note

MANAGER = "manager"


def join(project: StrPath, annotators: Sequence[str]) -> None:
    """Add annotators, or bring them back. They take over passages that nobody has begun, until the loads are even."""
    with Project.open(project) as opened, opened.transaction():
        enrol(opened, annotators)


def leave(project: StrPath, annotators: Sequence[str]) -> None:
    """Share out what these annotators have left. What they have done stays, and is audited as usual."""
    with Project.open(project) as opened, opened.transaction():
        names = opened.names()
        for name in _listed(annotators):
            active = {names[person]: person for person, is_active in opened.members().items() if is_active}
            person = find_person(opened, name)
            if person not in active.values():
                hint = f"Did you mean {nearest(name, active)!r}?" if active else "It has none left."
                raise SqgError(f"{opened.path} has no annotator named {name!r}. {hint}")
            opened.add("memberships", person=person, active=False, at=timestamp())
        share_out(opened)
        _warn_if_short_handed(opened)


def enrol(project: Project, annotators: Sequence[str]) -> None:
    for name in _listed(annotators):
        person = person_named(project, name)
        if project.members().get(person):
            raise SqgError(
                f"{name!r} is an annotator already, or is named twice. Give each person a name of their own."
            )
        project.add("memberships", person=person, active=True, at=timestamp())
    share_out(project, level=True)
    _warn_if_short_handed(project)


def _listed(annotators: Sequence[str]) -> Sequence[str]:
    if isinstance(annotators, str) or not annotators:
        raise SqgError("No list of annotators was given. Name one or more, such as a1,a2,a3.")
    return annotators


def _warn_if_short_handed(project: Project) -> None:
    active, wanted = sum(project.members().values()), project.settings.votes
    if active < wanted:
        note(
            f"Warning: each turn should get {wanted} votes, but will get {active} until more annotators join. "
            "Ties go to `sqg-data project adjudicate`."
        )
