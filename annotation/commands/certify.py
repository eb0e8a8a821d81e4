"""`sqg-data audit --final`, whose options are in `audit.py`."""

from pathlib import Path
from typing import Any

import annotation
from annotation.commands.options import handout_lines, print_lines
from annotation.core.default_folders import DEFAULT_CERTIFIED, argument_for
from sqg_data.commands.options import print_json
from sqg_data.terminal import aligned, counted


def is_certification(target: Path) -> bool:
    from annotation.project.state.store import Project  # slow to import

    if not Project.exists_at(target):
        return False
    with Project.open(target) as project:
        return project.is_certification()


def run_certification(target: Path, as_json: bool, **options: Any) -> None:
    from sqg_data.dataset.certificate import Estimate, estimate_table  # slow to import

    result = annotation.certify(target, **options)
    if as_json:
        print_json(result.figures())
        return
    turns = counted(result.turns, f"{result.split or 'source'} turn")
    if result.accuracy is None:
        progress = f"Round {result.rounds}, for a margin of {result.margin:g}: {result.judged:,} of {turns} are judged"
        print_lines([f"{progress}, and {result.waiting:,} wait for a verdict.", *handout_lines(result.handouts)])
        print_lines(["Give your verdicts there, and run this command again." if result.handouts else "Run it again."])
        return
    table = estimate_table(Estimate.model_validate(vars(result)), result.by_decider)
    verdict = f"{result.accuracy:.1%} of the {turns} are right in keep, span and question, within {result.margin:.1%}."
    export = f"sqg-data project export{argument_for(result.project)} -o {DEFAULT_CERTIFIED}"
    export += " --pseudonyms" if _has_pseudonyms(result.project) else ""  # or the auditor alone would be named
    print_lines([aligned(table), "", verdict, f"To write the dataset with your fixes and its certificate: {export}"])


def _has_pseudonyms(certification: Path) -> bool:
    from annotation.core.people import pseudonyms_given
    from annotation.project.state.store import Project  # slow to import

    with Project.open(certification) as project:
        return bool(pseudonyms_given(project.manifest))
