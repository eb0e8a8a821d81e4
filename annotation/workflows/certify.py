"""Certifying a dataset's accuracy: rounds of judging, until the interval is within the margin."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import Any, Literal

from annotation.channels.registry import ChannelName
from annotation.core.default_folders import argument_for
from annotation.core.people import person_named
from annotation.core.records import Handout, StrPath
from annotation.project.audit.final import (
    Sample,
    could_have_pseudonym,
    last_auditor,
    project_for_certificate,
    set_margin,
)
from annotation.project.state.records import Stage
from annotation.project.state.snapshot import State
from annotation.project.state.store import Project
from annotation.project.tasks.annotators import MANAGER
from annotation.project.tasks.issuing import waiting_verdicts
from annotation.workflows.review import collect_stage, send_to
from sqg_data.dataset.certificate import Estimate
from sqg_data.errors import SqgError
from sqg_data.notices import warn
from sqg_data.records import SPLITS, Split
from sqg_data.terminal import counted

WIDEST_MARGIN = 0.25


@dataclass(frozen=True)
class Certification:
    """The state of a certification, as `certify` returns it. Its attributes are the keys of `--json`.

    Attributes:
        project: The folder beside the dataset. Exporting it writes the dataset with the fixes and the certificate.
        split: The split that is certified, or None for all.
        margin: How far either end of the interval may lie from the accuracy.
        turns: The source turns that the certificate covers, the deleted ones too.
        judged, right: The sampled turns with a verdict, and those of them that were accepted.
        accuracy, interval: The share of turns that are right, and its 95% interval. None until the margin is met.
        by_decider: The last five figures for `rules`, each `model:NAME` and `people`.
        rounds: How many rounds have been drawn.
        drawn: How many turns this call added to the sample.
        waiting: The sampled turns without a verdict.
        own_work: The judged turns that their auditor had helped to decide. The certificate discloses them.
        handouts: Where the auditor gives the remaining verdicts.

    Example:
        >>> import annotation
        >>> annotation.certify("sqg-dataset", split="test").waiting
        38
    """

    project: Path
    split: Split | None
    margin: float
    turns: int
    judged: int
    right: int
    accuracy: float | None
    interval: tuple[float, float] | None
    by_decider: dict[str, Estimate]
    rounds: int
    drawn: int
    waiting: int
    own_work: int
    handouts: list[Handout]

    def figures(self) -> dict[str, Any]:
        """The certification as plain data.

        Returns:
            What `sqg-data audit --final --json` prints.

        Example:
            >>> annotation.certify("sqg-dataset").figures()["by_decider"]["rules"]["turns"]
            222
        """
        by_decider = {name: estimate.model_dump() for name, estimate in self.by_decider.items()}
        return asdict(self) | {"project": str(self.project), "by_decider": by_decider}


def certify(
    dataset: StrPath,
    margin: float | None = None,
    *,
    split: Split | None = None,
    auditor: str | None = None,
    via: ChannelName | Literal["terminal"] | None = None,
    url: str | None = None,
    limit: int | None = 1500,
    verdicts: Sequence[StrPath] = (),
) -> Certification:
    """Measure the share of a dataset's turns whose keep, span and question are all right, whoever decided them.

    Each call stores the verdicts given so far, and hands out another round if the interval is still too wide. The
    dataset is never changed.

    Args:
        dataset: The dataset's folder, or that of its certification.
        margin: How far either end of the 95% interval may lie from the accuracy. As last time, and at first 0.02.
        split: Certify only this split.
        auditor: Who judges. The certificate names them. As last time, and at first `manager`.
        via: `xlsx`, `csv`, `label-studio` or `terminal`. By default as last time, and at first `xlsx`.
        url: A Label Studio server, remembered afterwards. Its token is read from `LABEL_STUDIO_API_KEY`.
        limit: The most turns to hand over at a time, or None for all.
        verdicts: Filled sheets that were saved outside the certification's folder.

    Returns:
        The `accuracy` and its `interval`; or, while those are None, the `handouts` that say where to judge.

    Example:
        >>> import annotation
        >>> certification = annotation.certify("sqg-dataset", 0.05)
        >>> certification.accuracy, certification.handouts[0].tasks
        (None, 60)
    """
    if margin is not None and not 0 < margin <= WIDEST_MARGIN:
        raise SqgError(f"A margin of {margin} is out of range. Give a share up to {WIDEST_MARGIN}, such as 0.02.")
    if split not in (None, *SPLITS):
        raise SqgError(f"There is no split {split!r}. Choose from {', '.join(SPLITS)}.")
    folder = Path(dataset) if Project.exists_at(dataset) else project_for_certificate(Path(dataset), split)
    with Project.open(folder) as project:
        _require_certification(project, split)
        last = last_auditor(project)
        person = person_named(project, (last or MANAGER) if auditor is None else auditor)
        if (name := project.names()[person]) != last and could_have_pseudonym(project, name):
            warn(
                f"The dataset names people by pseudonyms, so it cannot show whether {name} helped to decide it. "
                "If they did, give their pseudonym as --auditor."
            )
        if margin is not None:
            with project.transaction():
                set_margin(project, margin)
        collect_stage(project, Stage.AUDIT, verdicts, url)
        drawn = 0
        while True:
            with project.transaction():
                drawn += Sample(project, State(project)).draw_round()
            handouts = send_to(project, person, Stage.AUDIT, partial(waiting_verdicts, auditor=person), via, url, limit)
            sample = Sample(project, State(project))
            if not sample.shortfall:  # in the terminal, a round has been judged by now, and the next one follows
                return _certification(project.path, sample, drawn, handouts)


def _require_certification(project: Project, split: Split | None) -> None:
    if not project.is_certification():
        export = f"sqg-data project export{argument_for(project.path)}"
        raise SqgError(f"{project.path} is a project, and --final certifies a dataset. Write it and name it: {export}")
    if split and project.settings.splits != (split,):
        raise SqgError(f"{project.path} does not certify the {split} split alone. Name the dataset's folder instead.")


def _certification(folder: Path, sample: Sample, drawn: int, handouts: list[Handout]) -> Certification:
    if own_work := sample.own_work():
        warn(
            f"The auditor had helped to decide {counted(own_work, 'judged turn')}, and the certificate will "
            "say so. An --auditor who took no part is more convincing."
        )
    return Certification(
        folder,
        sample.split,
        sample.margin,
        **sample.overall().model_dump(),
        by_decider=sample.by_decider(),
        rounds=sample.rounds,
        drawn=drawn,
        waiting=sample.drawn - len(sample.judged),
        own_work=own_work,
        handouts=handouts,
    )
