"""Exporting a project as a dataset: people's decisions where they count, and the automatic ones elsewhere."""

from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd
import pyarrow as pa

from annotation.core.people import PSEUDONYMS_GIVEN
from annotation.core.records import StrPath
from annotation.project.audit.final import Sample, certifies, source_sections, source_votes
from annotation.project.reports.card import project_sections
from annotation.project.reports.decisions import Decider, labelled
from annotation.project.reports.pseudonyms import Pseudonyms
from annotation.project.reports.publishing import credit_lines, raw_votes
from annotation.project.state.records import Stage
from annotation.project.state.snapshot import State
from annotation.project.state.store import Project
from sqg_data.dataset.certificate import Certificate
from sqg_data.dataset.manifest import Manifest
from sqg_data.dataset.statistics import Statistics
from sqg_data.dataset.store import Dataset
from sqg_data.dataset.writer import DatasetWriter, write_dataset
from sqg_data.errors import SqgError
from sqg_data.io.atomic import real_path
from sqg_data.progress import note, track
from sqg_data.records import is_automatic


@dataclass(frozen=True)
class Export:
    """A dataset just written. `unaudited` answers wait for an audit; they are in the dataset only if asked for.

    `without_span` turns were kept by people, and have no span work that counts yet. `pseudonyms` says who is who, which
    the dataset does not.
    """

    dataset: Dataset
    statistics: Statistics
    by_people: int
    unaudited: int
    without_span: int = 0
    pseudonyms: dict[str, str] = field(default_factory=dict)


def export_project(
    project: StrPath,
    output: StrPath,
    *,
    include_unaudited: bool = False,
    pseudonyms: bool = False,
    licence: str | None = None,
    citation: str | None = None,
    votes: bool = False,
) -> Export:
    """Write the annotated dataset: people's decisions where they passed the audit, and the automatic ones elsewhere.

    Args:
        project: The project's folder.
        output: The new dataset's folder.
        include_unaudited: Also use work that is not audited yet. Work that failed an audit is never used.
        pseudonyms: Replace people's names by `annotator-1` and so on, everywhere.
        licence: The annotations' licence, such as "CC-BY-4.0".
        citation: How to cite the dataset: text or BibTeX, or a file that holds it.
        votes: Add the votes as they were cast, in `raw-votes.parquet`. A certification keeps its dataset's anyway.

    Returns:
        The `dataset`, its `statistics`, the number of turns decided `by_people`, of answers still `unaudited`, and
        of kept turns `without_span` from a person, and the `pseudonyms` by name.

    Example:
        >>> import annotation
        >>> _ = annotation.create_project("exported-project", "sqg-dataset", ["a1", "a2", "a3"])
        >>> annotation.export_project("exported-project", "annotated-dataset").by_people
        0
    """
    if real_path(Path(project)).is_relative_to(real_path(Path(output))):
        raise SqgError(f"{output} holds the project, so it cannot be replaced. Name another folder with -o.")
    credits = credit_lines(licence, citation)
    with Project.open(project) as opened:
        if certifies(opened, Path(output)):
            raise SqgError(f"{output} is the dataset that was judged, so it stays as it is. Name another with -o.")
        # Stored answers never change, so they can be read outside the state's transaction.
        state = State(opened, audited_only=not include_unaudited)
        unaudited = int((~state.standing_work["valid"] & (state.standing_work["stage"] != Stage.RULES)).sum())
        certificate = Sample(opened, state).certificate() if opened.is_certification() else None  # needs real names
        earlier = source_votes(opened)
        cast = raw_votes(opened, state) if votes and earlier is None else earlier
        if aliases := Pseudonyms(opened, () if earlier is None else earlier["annotator"]) if pseudonyms else None:
            aliases.rename(state)
        manifest = _manifest(opened, aliases, include_unaudited)
        with write_dataset(Path(output), manifest.model_copy(update=credits)) as writer:
            writer.votes = None if cast is None else _as_table(cast, aliases)
            by_people = _add_passages(writer, opened, state, aliases)
            if opened.is_certification():
                _certify(writer, opened, certificate, aliases)
            else:
                writer.card_sections |= project_sections(opened, state, unaudited, include_unaudited)
    without_span, who_is_who = int(state.lacks_span.sum()), aliases.by_name if aliases else {}
    return Export(Dataset(output), writer.statistics, by_people, unaudited, without_span, who_is_who)


def _manifest(project: Project, aliases: Pseudonyms | None, include_unaudited: bool) -> Manifest:
    """A certification keeps the settings of the project whose dataset it certifies."""
    settings = project.manifest.settings | ({PSEUDONYMS_GIVEN: aliases.given} if aliases else {})
    if not project.is_certification():
        options = {"include_unaudited": include_unaudited, "pseudonyms": aliases is not None}
        settings["annotation"] = project.settings.model_dump(mode="json", exclude={"uid"}) | options
    return project.manifest.model_copy(update={"settings": settings})


def _as_table(votes: pd.DataFrame, aliases: Pseudonyms | None) -> pa.Table:
    named = votes.assign(annotator=votes["annotator"].map(aliases.of)) if aliases else votes
    return pa.Table.from_pandas(named, preserve_index=False)


def _add_passages(writer: DatasetWriter, project: Project, state: State, aliases: Pseudonyms | None) -> int:
    """Returns the number of turns that this project's people decided."""
    decider, by_people = Decider(project, state), 0
    for number in track(range(state.passage_count), "Exporting passages", state.passage_count):
        passage, split, first_turn, by_rules = project.dialogue(number)
        by_rules = tuple(map(aliases.renamed, by_rules)) if aliases else by_rules
        decisions = [decider.decide(turn, decision) for turn, decision in enumerate(by_rules, first_turn)]
        if state.models:
            decisions = list(map(labelled, decisions))
        pairs = zip(decisions, by_rules, strict=True)
        by_people += sum(ours is not theirs and not is_automatic(ours.decided_by) for ours, theirs in pairs)
        writer.add(passage, split, decisions)
    return by_people


def _certify(
    writer: DatasetWriter, project: Project, certificate: Certificate | None, aliases: Pseudonyms | None
) -> None:
    writer.card_sections |= source_sections(project)
    if aliases:
        certificate = certificate and certificate.model_copy(
            update={"auditors": tuple(map(aliases.of, certificate.auditors))}
        )
        _drop_sections_with_names(writer, project)
    writer.certificate = certificate
    if certificate is None:
        note("Warning: the margin is not met yet, so this dataset gets no certificate. Go on with `audit --final`.")


def _drop_sections_with_names(writer: DatasetWriter, project: Project) -> None:
    """Names cannot be told from other words in the text of a card."""
    earlier = project.manifest.settings.get("annotation")
    is_safe = isinstance(earlier, dict) and earlier.get("pseudonyms")
    if not is_safe and (dropped := [title for title in ("Agreement", "Audit") if writer.card_sections.pop(title, "")]):
        note(
            f"Warning: the card loses its {' and '.join(dropped)}, where people are named. To keep that, certify a "
            "dataset that was itself exported with --pseudonyms."
        )
