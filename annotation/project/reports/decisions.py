"""The decision that an export gives each turn, and who is credited with it."""

from dataclasses import replace

import pandas as pd

from annotation.core.arrays import NONE
from annotation.core.people import credited
from annotation.project.state.aggregation import DELETE, KEEP, UNDECIDED
from annotation.project.state.records import Answer, Stage
from annotation.project.state.snapshot import State
from annotation.project.state.store import Project
from sqg_data.records import RULES, Decision, is_automatic


class Decider:
    """Overrides the rules' decisions with people's. `decided_by` reads like `vote:a1+a2+a3 span:a2`."""

    def __init__(self, project: Project, state: State) -> None:
        self._project = project
        self._names = state.names
        self._in_review = state.in_review.tolist()
        self._outcomes = state.outcomes.tolist()
        self._ballots, self._voters = state.ballots.tolist(), state.voters.tolist()
        self._rulings = self._by_turn(state.rulings, "ruling")
        self._spans = self._by_turn(pd.concat([state.spans, state.fixes(Stage.RULES)]), "span")

    def decide(self, turn: int, rules: Decision) -> Decision:
        outcome = self._outcomes[turn]
        voted, confidence = self._vote(turn) if self._in_review[turn] and outcome != UNDECIDED else ("", 1.0)
        if turn in self._spans:
            answer, credit = self._spans[turn]
            decision = _with_answer(rules, self._project.answer(answer))
            return replace(decision, confidence=confidence, decided_by=f"{voted} {credit}".strip())
        if voted and outcome == DELETE:
            return replace(_with_answer(rules, Answer(keep=False)), confidence=confidence, decided_by=voted)
        if voted and outcome == KEEP and rules.keep:  # otherwise it has no span until a person marks one
            span_by = rules.decided_by if is_automatic(rules.decided_by) else RULES
            return replace(rules, confidence=min(confidence, rules.confidence), decided_by=f"{voted} span:{span_by}")
        return rules

    def _vote(self, turn: int) -> tuple[str, float]:
        """Who decided the outcome, and the share of them who voted for it."""
        if turn in self._rulings:
            return self._rulings[turn][1], 1.0
        voters = sorted(self._names[voter] for voter in self._voters[turn] if voter != NONE)
        return f"vote:{'+'.join(voters)}", round(self._ballots[turn].count(self._outcomes[turn]) / len(voters), 3)

    def _by_turn(self, answers: pd.DataFrame, role: str) -> dict[int, tuple[int, str]]:
        rows = answers[["turn", "answer", "stage", "person"]].to_numpy().tolist()
        return {
            turn: (answer, f"{'fix' if stage == Stage.AUDIT else role}:{self._names[person]}")
            for turn, answer, stage, person in rows
        }


def _with_answer(rules: Decision, answer: Answer) -> Decision:
    question = answer.question or rules.original_question
    return replace(
        rules,
        keep=bool(answer.keep),
        reason=None if answer.keep else rules.reason or "not_a_span",
        start=answer.start,
        end=answer.end,
        question=question,
        needs_rewrite=question != rules.original_question,
    )


def labelled(decision: Decision) -> Decision:
    """If no person had a hand in it, it is credited to `model:NAME` alone, and so counts as automatic everywhere."""
    names = credited([decision])
    if is_automatic(decision.decided_by) or not all(map(is_automatic, names)):
        return decision
    return replace(decision, decided_by="+".join(sorted(names - {RULES})) or RULES)
