"""The sections that a project adds to its dataset's card."""

from annotation.project.gold.pool import Pool
from annotation.project.gold.trials import read_trials
from annotation.project.reports.agreement import project_agreement
from annotation.project.state.batches import PASS_MARK, batch_table
from annotation.project.state.snapshot import State
from annotation.project.state.store import Project
from sqg_data.dataset.card import markdown_table
from sqg_data.terminal import counted


def project_sections(project: Project, state: State, unaudited: int, include_unaudited: bool) -> dict[str, str]:
    """Markdown by title."""
    return {
        "Models as annotators": _models_section(project, state),
        "Agreement": _agreement_section(project, state),
        "Audit": _audit_section(state, unaudited, include_unaudited),
    }


def _models_section(project: Project, state: State) -> str:
    """It is empty unless some model's work counts."""
    rows = [["Model", "Votes", "Spans", "Test votes right", "Test spans right"]]
    for trial in read_trials(project, Pool(project)) if state.models else ():
        counts = [int((work["person"] == trial.person).sum()) for work in (state.votes, state.spans)]
        if trial.person in state.models and any(counts):
            scores = [f"{score.right} of {score.marked}" for score in trial.scores.values()] or ["-", "-"]
            rows.append([trial.annotator, *(f"{count:,}" for count in counts), *scores])
    opening = (
        "Some of this dataset is model-labelled. A model worked only after passing the test that people take, and "
        "under the same audit. On any one turn, at most one vote is a model's. The scores are of its latest test."
    )
    return f"{opening}\n\n{markdown_table(rows)}" if rows[1:] else ""


def _agreement_section(project: Project, state: State) -> str:
    if state.votes.empty:
        return ""
    agreement = project_agreement(project, state)
    opening = f"On the keep-or-delete votes in this dataset, as they were cast. Decided by: {state.settings.decide}."
    return "\n\n".join([opening, markdown_table([["Figure", "Value"], *agreement.table()]), *agreement.caveats()])


def _audit_section(state: State, unaudited: int, include_unaudited: bool) -> str:
    rule = (
        f"A batch is one annotator's work of one stage and day ({state.settings.timezone}). It is valid when more than "
        f"{float(PASS_MARK):.0%} of a random sample is right. Work that came after its day's sample was drawn is a "
        "late batch, with a sample of its own. No annotator's rejected work is in this dataset."
    )
    pending = f"{'Included' if include_unaudited else 'Left out'}: {counted(unaudited, 'answer')} not yet audited."
    record = markdown_table(batch_table(state.batches)) if state.batches else "No work has been handed in."
    return "\n\n".join([rule, *([pending] if unaudited else []), record])
