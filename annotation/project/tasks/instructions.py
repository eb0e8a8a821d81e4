"""The annotation instructions shown with each stage's tasks: the manager's own, or a summary of ours."""

import json

from annotation.project.state.records import Stage
from annotation.project.state.store import Project

PASSAGES = "passages"  # among the stored examples, beside the stages: the texts that they are from

_KEEP_RULE = (
    "Keep a turn if, and only if, one unbroken stretch of the passage answers the question. "
    "The answer need not use the passage's words: '3' for 'three' is kept."
)
_DELETE_RULE = "Delete it if the answer is yes or no, is unknown, is a list whose parts lie far apart, or is not there."
_SPAN_RULE = "The span is the shortest stretch of the passage that answers the question."
_REWRITE_RULE = (
    "Read the question as if the DELETED turns had never been asked. If it is no longer clear, change as little as "
    "possible: mostly, a name in place of a pronoun."
)

_AUDIT_OF_RULES = (
    "This work is that of automatic rules or a model. Accept it if it is right; otherwise fix it, or reject it. Both "
    "count as errors. Only a fix changes the exported dataset: a rejected decision stays in it. Feedback goes into "
    "the report."
)
_FINAL_AUDIT = (
    "Your verdicts certify the dataset's accuracy. Accept a turn only if all is right: that it is kept or deleted, its "
    "span, and its question. Otherwise fix it, or reject it. Both count as errors, and only a fix changes the export."
)

_SUBJECT_OF_RULE = {_KEEP_RULE: "vote", _DELETE_RULE: "vote", _SPAN_RULE: "span", _REWRITE_RULE: "span"}
_SUBJECTS = {
    Stage.VOTE: [Stage.VOTE],
    Stage.SPAN: [Stage.SPAN],
    Stage.ADJUDICATION: [Stage.VOTE],
    Stage.AUDIT: [Stage.VOTE, Stage.SPAN],
}

_INSTRUCTIONS = {
    Stage.VOTE: (_KEEP_RULE, _DELETE_RULE, "Vote alone. Do not compare your votes with anybody's."),
    Stage.SPAN: (_SPAN_RULE, _REWRITE_RULE, "If no span fits, the turn is deleted: read later questions without it."),
    Stage.ADJUDICATION: (_KEEP_RULE, _DELETE_RULE, "Your ruling overrides the votes."),
    Stage.AUDIT: (
        "Accept work that is right. Fix it if it is wrong (to fix a vote is to reverse it), or reject it to have it "
        "done again. Both count as errors. Your feedback goes to the annotator.",
        _KEEP_RULE,
        _SPAN_RULE,
        _REWRITE_RULE,
    ),
}


def instructions_for(project: Project, stage: Stage) -> tuple[str, ...]:
    """The manager's rules replace ours, for each stage that has any, and their examples follow."""
    stored = project.rows("SELECT rules, examples FROM guidelines ORDER BY version DESC LIMIT 1")
    rules, examples = map(json.loads, stored[0] if stored else ("{}", "{}"))
    lines: list[str] = []
    for ours in _ours(project, stage):
        lines += [line for line in rules.get(_SUBJECT_OF_RULE.get(ours), [ours]) if line not in lines]
    return (*lines, *(example for subject in _SUBJECTS[stage] for example in examples.get(subject.label, [])))


def example_passages(project: Project) -> set[str]:
    """The texts whose right answers any version of the guidelines has shown."""
    versions = (json.loads(examples) for (examples,) in project.rows("SELECT examples FROM guidelines"))
    return {text for examples in versions for text in examples.get(PASSAGES, [])}


def _ours(project: Project, stage: Stage) -> tuple[str, ...]:
    """The audit of a dataset has its own wording, since no annotator redoes the work or reads the feedback."""
    if stage == Stage.AUDIT and project.is_certification():
        return (_FINAL_AUDIT, *_INSTRUCTIONS[stage][1:])
    if stage == Stage.AUDIT and project.rows("SELECT 1 FROM batches WHERE stage = ?", Stage.RULES):
        return (_AUDIT_OF_RULES, *_INSTRUCTIONS[stage][1:])
    return _INSTRUCTIONS[stage]
