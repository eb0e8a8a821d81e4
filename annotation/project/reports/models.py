"""How an export labels the work of annotators that are models."""

from dataclasses import replace

from annotation.project.gold.audited import credited
from annotation.project.gold.pool import Pool
from annotation.project.gold.trials import read_trials
from annotation.project.state.snapshot import State
from annotation.project.state.store import Project
from sqg_data.dataset.card import markdown_table
from sqg_data.records import RULES, Decision, is_automatic


def labelled(decision: Decision) -> Decision:
    """If no person had a hand in it, it is credited to `model:NAME` alone, and so counts as automatic everywhere."""
    names = credited([decision])
    if is_automatic(decision.decided_by) or not all(map(is_automatic, names)):
        return decision
    return replace(decision, decided_by="+".join(sorted(names - {RULES})) or RULES)


def models_section(project: Project, state: State) -> str:
    """For the card. It is empty unless some model's work counts."""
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
